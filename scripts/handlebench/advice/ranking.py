"""Which implementation fits a run's scenario: rules some out, and ranks the rest by their cost."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handlebench.advice import needs
from handlebench.base import quantities
from handlebench.base.errors import BadInput
from handlebench.base.quantities import number
from handlebench.base.tabular import Table
from handlebench.loads import scenario, traces
from handlebench.runs import intervals, metrics
from handlebench.runs.intervals import Interval
from handlebench.runs.results import CONTROLS, FLOOR, TIME, Contender, Key, Results
from handlebench.wear.text import moment_text

VERSION = 1
NEGLIGIBLE_SHARE = 0.01
"""A difference that is surely below this share of the frame budget does not matter."""

_VERDICTS = {"slower": "slower", "same": "as fast"}


@dataclass(frozen=True)
class _Ranked:
    name: str
    milliseconds: Interval
    ratio: Interval | None
    """Over the cheapest; None for that one itself."""
    verdict: str
    matters: bool


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _interval_text(interval: Interval, scale: float = 1, unit: str = "") -> str:
    value, low, high = (number(part * scale) for part in interval)
    return f"{value}{unit} ({low} to {high})"


class _Adviser:
    def __init__(self, results: Results) -> None:
        if not results.scenario or not results.wear:
            raise BadInput("the run has no scenario with wear to advise on: use compare --scenario")
        self.results = results
        self.scenario = scenario.from_dict(results.scenario)
        self.wear = {entry["name"]: entry for entry in results.wear["implementations"]}
        self.budget = self.scenario.frame_budget_ms

    def key(self, name: str) -> Key:
        trace = self.scenario.trace
        workload = metrics.TRACE_PREFIX + traces.name_of(Path(trace)) if trace else "frame"
        return Key(name, workload, "single", self.scenario.live, TIME)

    def timings(self, name: str) -> list[float | None]:
        """The planned rounds. Only some take part in later ones, which would skew the order."""
        return self.results.rounds.get(self.key(name), [])[: self.results.plan.rounds]

    def milliseconds(self, name: str) -> Interval | None:
        values = self.timings(name)
        if not any(values):
            return None
        # `frame` counts a spawn and its death as one operation; a trace counts them as two.
        spawns = self.scenario.spawns_per_second * (2 if self.scenario.trace else 1)
        per_frame = (spawns + self.scenario.lookups_per_second) / self.scenario.frame_rate
        nanoseconds = intervals.geometric(values, self.results.plan.rounds)
        return Interval(*(part * per_frame / 1e6 for part in nanoseconds))

    def estimated_bytes(self, name: str) -> float | None:
        metric, live = metrics.ESTIMATED + "bytes_per_object", self.scenario.live
        each = self.results.facts.get(Key(name, "memory", "", live, metric))
        return None if each is None else each * live

    def reasons_against(self, contender: Contender) -> list[str]:
        name = contender.name
        if not contender.usable:
            return ["it failed the checker, so its promises cannot be trusted"]
        if name not in self.wear:
            return ["its wear was not measured"]
        reasons = needs.unmet(
            contender.declaration, self.wear[name], self.scenario, self.estimated_bytes(name)
        )
        if not reasons and not self.milliseconds(name):
            why = self.results.skipped.get(self.key(name))
            return ["it has no timing" + (f": {why}" if why else "")]
        return reasons

    def rank(self, names: list[str]) -> list[_Ranked]:
        costs = {name: cost for name in names if (cost := self.milliseconds(name))}
        order = sorted(costs, key=lambda name: costs[name].value)
        ranking = [_Ranked(name, costs[name], None, "cheapest", False) for name in order[:1]]
        # The cheapest is picked after the fact, so the intervals must hold for every pair at once.
        pairs = len(order) * (len(order) - 1) // 2
        for name in order[1:]:
            ratio = intervals.paired_ratio(
                self.timings(name), self.timings(order[0]), self.results.plan.rounds, pairs
            )
            ratio = ratio or Interval(costs[name].value / costs[order[0]].value, 0, float("inf"))
            verdict = intervals.verdict(ratio, self.results.plan.margin)
            widest_gap = costs[order[0]].high * max(ratio.high - 1, 1 - ratio.low)
            matters = widest_gap >= NEGLIGIBLE_SHARE * self.budget
            verdict = _VERDICTS.get(verdict, "cannot tell")
            ranking.append(_Ranked(name, costs[name], ratio, verdict, matters))
        return ranking

    def share(self, milliseconds: Interval) -> str:
        return _interval_text(milliseconds, 100 / self.budget, "%")

    def comparisons(self, best: _Ranked, others: list[_Ranked]) -> list[str]:
        sentences = []
        for verdict, why in (
            ("as fast", f"the difference is within {self.results.plan.margin:.0%}"),
            ("cannot tell", "the intervals are too wide, which more --rounds would narrow"),
        ):
            if close := [each.name for each in others if each.verdict == verdict]:
                sentences.append(f"The data cannot separate it from {_listed(close)}: {why}.")
        if trivial := [each.name for each in others if not each.matters]:
            sentences.append(
                f"The difference from {_listed(trivial)} does not matter: it is under "
                f"{NEGLIGIBLE_SHARE:.0%} of the budget, so choose by promises, memory or "
                "simplicity."
            )
        if dearer := [each for each in others if each.matters and each.verdict == "slower"]:
            gap = dearer[0].milliseconds.value - best.milliseconds.value
            sentences.append(
                f"The next that is clearly slower is {dearer[0].name}, at "
                f"{number(gap)} ms more a frame ({number(100 * gap / self.budget)}% of the budget)."
            )
        return sentences

    def recommendation(self, ranking: list[_Ranked]) -> list[str]:
        if not ranking:
            return ["No implementation in this run meets the needs; the reasons follow."]
        best, *others = ranking
        standing = (
            f"has the lowest measured cost of the {len(ranking)} that meet the needs"
            if others
            else "is the only one that meets the needs"
        )
        sentences = [
            f"{best.name} {standing}: {_interval_text(best.milliseconds, unit=' ms')} a frame, "
            f"{self.share(best.milliseconds)} of the {number(self.budget)} ms budget."
        ]
        if best.milliseconds.high > self.budget:
            certain = best.milliseconds.low > self.budget
            sentences.append(f"Even that {'is' if certain else 'may be'} over the budget.")
        sentences += self.comparisons(best, others)
        if tested := needs.evidence(self.results.contender(best.name).check or {}, self.scenario):
            sentences.append(f"In the checker, for {best.name}: {'; '.join(tested)}.")
        risks = needs.risks(self.wear[best.name], self.scenario)
        return sentences + [f"With {best.name}, note that {risk}." for risk in risks]

    def ranking_row(self, each: _Ranked) -> list[str]:
        wear = self.wear[each.name]
        memory = wear["expected"]["bytes_at_uptime"] or self.estimated_bytes(each.name)
        exact = memory == wear["expected"]["readings"]["peak_bytes"]
        return [
            each.name,
            _interval_text(each.milliseconds),
            self.share(each.milliseconds),
            _interval_text(each.ratio, unit="x") if each.ratio else "",
            each.verdict + (", no matter" if each.ratio and not each.matters else ""),
            f"{self.results.contender(each.name).declaration.handle_bytes} B",
            ("" if exact else "~") + quantities.size(memory) if memory else "unknown",
            moment_text(wear["worst"]["alias"]),
        ]

    def ranking_table(self, ranking: list[_Ranked]) -> Table:
        floor = self.milliseconds(FLOOR)
        return {
            "title": "Those that meet the needs, by measured cost",
            "note": "One vtable call per operation; brackets hold 95% intervals. The cost includes "
            "the workload's own loop"
            + (f", {number(floor.value)} ms with a pool that checks nothing" if floor else "")
            + ". Memory is the pool's, by the end of the uptime. ~ marks a projection or estimate.",
            "header": [
                "implementation",
                "ms a frame",
                "share of budget",
                "over the cheapest",
                "verdict",
                "handle",
                "memory",
                "aliases at worst",
            ],
            "rows": [self.ranking_row(each) for each in ranking],
        }


def _exclusions_table(ruled_out: dict[str, list[str]]) -> Table:
    return {
        "title": "Ruled out",
        "note": "",
        "header": ["implementation", "why"],
        "rows": [
            ["" if index else name, reason]
            for name, reasons in ruled_out.items()
            for index, reason in enumerate(reasons)
        ],
    }


def advise(results: Results) -> dict[str, Any]:
    """Needs a run with a scenario and wear."""
    adviser = _Adviser(results)
    against = {
        each.name: adviser.reasons_against(each)
        for each in results.contenders
        if each.name not in CONTROLS
    }
    ruled_out = {name: reasons for name, reasons in against.items() if reasons}
    ranking = adviser.rank([name for name in against if name not in ruled_out])
    tables = [adviser.ranking_table(ranking), _exclusions_table(ruled_out)]
    return {
        "version": VERSION,
        "scenario": adviser.scenario.name,
        "needs": needs.in_words(adviser.scenario),
        "recommended": ranking[0].name if ranking else None,
        "recommendation": adviser.recommendation(ranking),
        "ranking": [
            {
                "name": each.name,
                "ms_per_frame": each.milliseconds.value,
                "low": each.milliseconds.low,
                "high": each.milliseconds.high if each.milliseconds.low else None,
                "share_of_budget": each.milliseconds.value / adviser.budget,
                "verdict": each.verdict,
                "matters": each.matters,
            }
            for each in ranking
        ],
        "ruled_out": ruled_out,
        "tables": [table for table in tables if table["rows"]],
    }
