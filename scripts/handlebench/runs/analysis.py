"""From a run's rounds to figures with intervals and verdicts, and how far to trust them."""

import statistics
from dataclasses import dataclass

from handlebench.runs import intervals, metrics
from handlebench.runs.intervals import Interval
from handlebench.runs.results import TIME, TWIN, Key, Results

_NOISE_ALARM = 0.05


@dataclass(frozen=True)
class Figure:
    """A row of results.csv. A fact has no rounds, no verdict, and intervals of no width."""

    key: Key
    value: Interval
    ratio: Interval | None
    """Over the baseline's figure, where it has one."""
    verdict: str
    rounds: int


@dataclass(frozen=True)
class Noise:
    """How the twin, a second copy of the baseline, compares with it."""

    cells: int
    different: int
    unclear: int
    typical_gap: float
    worst_gap: float
    alarming: bool
    """Twins disagree more often than chance allows."""


def ratio(results: Results, key: Key, against: str, cells: int = 1) -> Interval | None:
    """One timing over another implementation's in the same cell."""
    top, bottom = results.rounds.get(key, []), results.rounds.get(key._replace(impl=against), [])
    return intervals.paired_ratio(top, bottom, results.plan.rounds, cells)


def _clock_resolution(results: Results, key: Key) -> float:
    """The smallest difference in latency that can be believed, taken as the clock's own cost.
    A coarse clock gives the same reading in every round, which would look like certainty."""
    baseline = results.plan.baseline
    clock = results.rounds.get(key._replace(impl=baseline, metric=metrics.CLOCK))
    if not clock or not key.metric.startswith("latency_") or key.impl == baseline:
        return 0
    return intervals.geometric(clock, results.plan.rounds).value


def _timing(results: Results, key: Key) -> Figure:
    values = results.rounds[key]
    over = ratio(results, key, results.plan.baseline)
    count = sum(value is not None for value in values)
    own = intervals.geometric(values, results.plan.rounds)
    if over:
        # Trimming drops different rounds from each series. The paired ratio is the better estimate,
        # so the value follows it, and a table never contradicts its own ratios.
        base_rounds = results.rounds[key._replace(impl=results.plan.baseline)]
        base = intervals.geometric(base_rounds, results.plan.rounds).value
        value = over.value * base
        own = Interval(value, min(own.low, value), max(own.high, value))
        step = _clock_resolution(results, key) / base
        over = Interval(over.value, max(over.low - step, 0), over.high + step)
    verdict = intervals.verdict(over, results.plan.margin) if over else "unclear"
    return Figure(key, own, over, verdict, count)


def _fact(results: Results, key: Key) -> Figure:
    value = results.facts[key]
    exact = key._replace(
        impl=results.plan.baseline, metric=key.metric.removeprefix(metrics.ESTIMATED)
    )
    base = results.facts.get(exact) or results.facts.get(exact._replace(metric=key.metric))
    over = Interval(value / base, value / base, value / base) if base else None
    return Figure(key, Interval(value, value, value), over, "", 0)


def figures(results: Results) -> list[Figure]:
    """Every figure, by workload, mode, size, metric and implementation."""
    workloads = {name: index for index, name in enumerate(metrics.WORKLOADS)}
    names = {each.name: index for index, each in enumerate(results.contenders)}

    def order(figure: Figure) -> tuple[int, str, bool, int, str, int]:
        key = figure.key
        rank = workloads.get(key.workload, len(workloads))
        return rank, key.workload, key.mode == "batch", key.size, key.metric, names[key.impl]

    timings = [_timing(results, key) for key in results.rounds]
    return sorted(timings + [_fact(results, key) for key in results.facts], key=order)


def noise(all_figures: list[Figure]) -> Noise | None:
    """None when the twin has no timings yet."""
    from scipy.special import bdtrc

    twins = [f for f in all_figures if f.key.impl == TWIN and f.key.metric == TIME and f.ratio]
    if not twins:
        return None
    gaps = [max(f.ratio.value, 1 / f.ratio.value) - 1 for f in twins if f.ratio]
    different = sum(f.verdict in ("faster", "slower") for f in twins)
    chance = float(bdtrc(different - 1, len(twins), intervals.RISK)) if different else 1.0
    unclear = sum(f.verdict == "unclear" for f in twins)
    return Noise(
        len(twins), different, unclear, statistics.median(gaps), max(gaps), chance <= _NOISE_ALARM
    )


def cautions(results: Results, all_figures: list[Figure]) -> list[str]:
    """What a reader must see before any figure."""
    found = []
    twins = noise(all_figures)
    if twins and twins.alarming:
        found.append(
            f"Identical code was called different in {twins.different} of {twins.cells} cells, "
            "more than chance allows: do not trust this run's verdicts."
        )
    if not results.complete:
        found.append("This run is unfinished; compare --resume continues it.")
    return found + results.failures + results.warnings
