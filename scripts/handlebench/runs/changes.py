"""What changed between two runs, and whether they can be compared at all."""

from dataclasses import dataclass
from typing import Any

from handlebench.runs import intervals
from handlebench.runs.intervals import Interval
from handlebench.runs.results import CONTROLS, FLOOR, TIME, Key, Results


@dataclass(frozen=True)
class Change:
    key: Key
    old: float
    new: float
    ratio: Interval
    verdict: str


def _conditions(results: Results) -> dict[str, Any]:
    compiler = results.toolchain.get("c") or {}
    return {
        "processors": results.machine.cpu,
        "caches": [cache.bytes for cache in results.machine.caches],
        "compilers": f"{compiler.get('id')} {compiler.get('version')}",
        "compiler flags": compiler.get("flags"),
        "build types": results.toolchain.get("build_type"),
        "versions of handlebench": results.toolchain.get("version"),
        "huge-page settings": results.plan.huge_pages,
        "frame settings": results.plan.frame,
    }


def obstacles(old: Results, new: Results) -> list[str]:
    """Why a difference between these runs' times need not come from the implementations."""
    before, after = _conditions(old), _conditions(new)
    for name in old.traces.keys() & new.traces.keys():
        for conditions, results in ((before, old), (after, new)):
            counts = map(results.traces[name].get, ("creates", "destroys", "resolves"))
            conditions[f"events in {name}"] = list(counts)
    return [
        f"different {what}: {before[what]} and {after[what]}"
        for what in before
        if before[what] != after[what]
    ]


def reference(old: Results, new: Results) -> str | None:
    """An implementation that is unchanged between the runs: it shows how the machine drifted."""
    before, after = ({(c.name, c.digest) for c in run.contenders if c.usable} for run in (old, new))
    names = {name for name, _ in before & after}
    candidates = [old.plan.baseline, *sorted(names - set(CONTROLS)), FLOOR]
    return next((name for name in candidates if name in names), None)


def _over(results: Results, key: Key, name: str) -> list[float | None]:
    pairs = zip(results.rounds[key], results.rounds.get(key._replace(impl=name), []), strict=False)
    return [top / bottom for top, bottom in pairs if top and bottom]


def _verdict(old: Results, new: Results, key: Key, margin: float, cells: int) -> str:
    """A run's own intervals know nothing of the drift between runs, so a change must also show
    against the reference."""
    plain = intervals.verdict(
        intervals.unpaired_ratio(new.rounds[key], old.rounds[key], cells), margin
    )
    name = reference(old, new)
    before, after = (_over(results, key, name) if name else [] for results in (old, new))
    if not before or not after:
        return plain if plain == "same" else "unclear"
    corrected = intervals.verdict(intervals.unpaired_ratio(after, before, cells), margin)
    return corrected if corrected in ("same", plain) else "unclear"


def _timed(results: Results) -> list[Key]:
    return [key for key in results.rounds if key.metric == TIME and key.impl not in CONTROLS]


def timings(old: Results, new: Results, margin: float) -> list[Change]:
    """New over old, for each time that both have. The verdicts allow for the number of cells."""
    keys = [key for key in _timed(new) if key in old.rounds]
    comparable = not obstacles(old, new)
    return [
        Change(
            key,
            intervals.geometric(old.rounds[key], old.plan.rounds).value,
            intervals.geometric(new.rounds[key], new.plan.rounds).value,
            intervals.unpaired_ratio(new.rounds[key], old.rounds[key]),
            _verdict(old, new, key, margin, len(keys)) if comparable else "not comparable",
        )
        for key in sorted(keys)
    ]


def facts(old: Results, new: Results, margin: float) -> dict[Key, tuple[float, float]]:
    """Bytes and instruction counts that moved by more than the margin: old and new."""
    return {
        key: (old.facts[key], value)
        for key, value in sorted(new.facts.items())
        if key in old.facts
        and key.impl not in CONTROLS
        and ("bytes" in key.metric or key.metric == "simulated_instructions")
        and abs(value - old.facts[key]) > margin * min(value, old.facts[key])
    }


def only_in(first: Results, second: Results) -> list[Key]:
    return [key for key in _timed(first) if key not in second.rounds]
