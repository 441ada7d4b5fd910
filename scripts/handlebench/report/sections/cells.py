"""Figures as table cells and rows."""

from collections.abc import Sequence
from dataclasses import replace

from handlebench.report.content import wording
from handlebench.report.content.blocks import Cell, Row
from handlebench.report.content.run import Case, Run
from handlebench.runs import metrics
from handlebench.runs.analysis import Figure
from handlebench.runs.results import CONTROLS, FLOOR, MEAN, TIME

Column = tuple[Case, str]
"""A case and a metric."""

NOTHING = Cell("-", tone="quiet")
CALL_BOUND = "call-bound"


def name(run: Run, impl: str) -> Cell:
    role = "control" if impl in CONTROLS else "baseline" if impl == run.baseline else ""
    return Cell(impl, role)


def _timing(run: Run, figure: Figure) -> Cell:
    key, details, tone = figure.key, [], ""
    hint = f"{wording.span(figure.value)}, {wording.counted(figure.rounds, 'round')}"
    if figure.ratio and key.impl != run.baseline and key.metric != metrics.CLOCK:
        hint += f"; ratio {wording.span(figure.ratio)}"
        details.append(wording.times(figure.ratio.value))
        details += [] if key.impl == FLOOR else [figure.verdict]
        tone = "" if key.impl in CONTROLS else figure.verdict
    if key in run.call_bound:
        details.append(CALL_BOUND)
    return Cell(wording.timing(figure.value.value), ", ".join(details), tone, hint)


def of_figure(run: Run, figure: Figure) -> Cell:
    if figure.rounds:
        return _timing(run, figure)
    estimate = figure.key.metric.startswith(metrics.ESTIMATED)
    return Cell(wording.exact(figure.value.value), "estimate" if estimate else "")


def at(run: Run, impl: str, case: Case, metric: str = TIME) -> Cell:
    key = case.key(impl, metric)
    if figure := run.figure(key):
        return of_figure(run, figure)
    if reason := run.results.skipped.get(case.key(impl) if metric == MEAN else key):
        return Cell("skipped", tone="quiet", hint=reason)
    if reason := run.results.not_inlined.get(key._replace(metric=TIME)):
        return Cell("not inlined", tone="quiet", hint=reason)
    return NOTHING


def _column(run: Run, column: Column, bars: bool) -> dict[str, Cell]:
    case, metric = column
    found = {impl: at(run, impl, case, metric) for impl in run.names}
    figures = filter(None, (run.figure(case.key(impl, metric)) for impl in run.names))
    values = {figure.key.impl: figure.value.value for figure in figures}
    longest = max(values.values(), default=0)
    if bars and longest > 0:
        for impl, value in values.items():
            found[impl] = replace(found[impl], bar=max(value, 0) / longest)
    return found


def rows(run: Run, columns: Sequence[Column], bars: bool = False) -> list[Row]:
    """A row for each implementation with anything to show."""
    filled = [_column(run, column, bars) for column in columns]
    return [
        Row([name(run, impl), *(column[impl] for column in filled)], impl)
        for impl in run.names
        if any(column[impl] != NOTHING for column in filled)
    ]
