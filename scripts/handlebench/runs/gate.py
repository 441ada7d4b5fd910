"""--fail-if-slower: is anything slower than the baseline by more than the user allows?"""

from dataclasses import dataclass

from handlebench.runs import analysis, metrics
from handlebench.runs.intervals import Interval
from handlebench.runs.results import CONTROLS, TIME, Key, Results


@dataclass(frozen=True)
class Judgement:
    limit: float
    cells: int
    slower: dict[Key, Interval]
    undecided: dict[Key, Interval]
    lost: list[Key]
    """Cells that only one of the two could run."""
    failures: int

    @property
    def failed(self) -> bool:
        return bool(self.slower or self.failures)

    @property
    def open_cells(self) -> list[Key]:
        return [] if self.failed else list(self.undecided)


def judge(results: Results) -> Judgement | None:
    """None for a run without a gate."""
    plan = results.plan
    if plan.gate is None:
        return None

    def judged(key: Key) -> bool:
        return (
            key.metric == TIME
            and key.impl not in (*CONTROLS, plan.baseline)
            and key._replace(impl=plan.baseline) in results.rounds
        )

    keys = list(filter(judged, results.rounds))
    slower, undecided = {}, {}
    for key in keys:
        # One false alarm anywhere fails the run, so the risk is shared between all the cells.
        strict = analysis.ratio(results, key, plan.baseline, cells=len(keys))
        plain = analysis.ratio(results, key, plan.baseline)
        if strict and strict.low > 1 + plan.gate:
            slower[key] = strict
        elif plain and plain.high > 1 + plan.gate:
            undecided[key] = plain
    lost = list(filter(judged, results.skipped))
    lost += [
        key
        for key in results.rounds
        if key.impl not in CONTROLS and key._replace(impl=plan.baseline) in results.skipped
    ]
    return Judgement(plan.gate, len(keys), slower, undecided, lost, len(results.failures))


def _cell(key: Key) -> str:
    return f"{key.impl} on {key.workload} ({key.mode}, {metrics.size_text(key.size)})"


def _worst_first(cells: dict[Key, Interval]) -> list[str]:
    return [
        f"  {_cell(key)}: {ratio.value:.3f}x, from {ratio.low:.3f} to {ratio.high:.3f}"
        for key, ratio in sorted(cells.items(), key=lambda item: -item[1].value)
    ]


def explain(judgement: Judgement) -> list[str]:
    """A headline, then a line for each cell that is not fine."""
    limit, cells = f"{judgement.limit * 100:g}%", judgement.cells
    if judgement.slower:
        headline = f"Gate failed: {len(judgement.slower)} of {cells} cells are over {limit} slower."
        return [headline, *_worst_first(judgement.slower)]
    if judgement.failures:
        return ["Gate failed: an implementation failed the checker, crashed or hung."]
    if not cells:
        return ["Gate could not run: the baseline shares no measured cell with another."]
    if judgement.undecided or judgement.lost:
        open_cells = len(judgement.undecided) + len(judgement.lost)
        return [
            f"Gate passed with a warning: cannot tell whether {open_cells} of "
            f"{cells + len(judgement.lost)} cells are over {limit} slower.",
            *_worst_first(judgement.undecided),
            *(f"  {_cell(key)}: skipped" for key in judgement.lost),
        ]
    return [f"Gate passed: none of {cells} cells is over {limit} slower."]
