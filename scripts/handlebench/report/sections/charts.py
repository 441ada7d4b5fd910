"""A metric against size, with the cache levels."""

from handlebench.base import quantities
from handlebench.report.content import wording
from handlebench.report.content.blocks import Chart, Point
from handlebench.report.content.run import Case, Run
from handlebench.runs import metrics
from handlebench.runs.intervals import Interval
from handlebench.runs.results import FLOOR, TIME

SMALLEST = 0.001
"""Smaller values are left out: a logarithmic axis has no zero."""


def _bounds(interval: Interval) -> tuple[float, float | None, float | None]:
    return interval if wording.bounded(interval) else (interval.value, None, None)


def _points(run: Run, impl: str, cases: list[Case], metric: str) -> list[Point]:
    figures = filter(None, (run.figure(case.key(impl, metric)) for case in cases))
    return [
        Point(
            figure.key.size,
            _bounds(figure.value),
            _bounds(figure.ratio) if figure.ratio else None,
            "" if impl in (FLOOR, run.baseline) else figure.verdict,
        )
        for figure in figures
        if figure.value.value >= SMALLEST and figure.key.size > 0
    ]


def cache_note(run: Run) -> str:
    if not run.results.machine.caches:
        return "This machine's cache sizes are unknown."
    if len({case.size for case in run.cases if not case.is_trace}) == 1:
        return "With one size, the points are spread sideways and no cache levels are marked."
    per_object, measured = run.bytes_per_object()
    whose = f"as measured for {run.baseline}" if measured else "an assumed figure"
    return (
        f"Dashed verticals mark where a pool fills each cache at {wording.exact(per_object)} B an "
        f"object, {whose}. Leaner pools cross later; handles and bodies take room too."
    )


def against_size(run: Run, title: str, cases: list[Case], metric: str = TIME) -> Chart:
    per_object, _ = run.bytes_per_object()
    caches = [
        (f"L{cache.level} {quantities.size(cache.bytes)}", cache.bytes / per_object)
        for cache in run.results.machine.caches
        if cache.bytes > 0
    ]
    series = {impl: _points(run, impl, cases, metric) for impl in run.names}
    return Chart(
        title,
        metrics.describe(metric).unit,
        "objects at the peak" if cases[0].workload == "list-sparse" else "live objects",
        {impl: points for impl, points in series.items() if points},
        caches,
        cache_note(run),
        run.baseline,
    )
