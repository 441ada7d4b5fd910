"""A metric against size, with the cache levels, or against the number of threads."""

from handlebench.base import quantities
from handlebench.report.content import wording
from handlebench.report.content.blocks import Chart, Point
from handlebench.report.content.run import Case, Run
from handlebench.report.sections import cells
from handlebench.runs import metrics
from handlebench.runs.analysis import Figure
from handlebench.runs.intervals import Interval
from handlebench.runs.results import TIME

SMALLEST = 0.001
"""Smaller values are left out: a logarithmic axis has no zero."""


def _bounds(interval: Interval) -> tuple[float, float | None, float | None]:
    return interval if wording.bounded(interval) else (interval.value, None, None)


def _point(run: Run, figure: Figure, x: int) -> Point:
    value, ratio = figure.value, figure.ratio
    spans = [wording.span(each) if each and figure.rounds else "" for each in (value, ratio)]
    cell = cells.of_figure(run, figure)
    return Point(x, _bounds(value), ratio and _bounds(ratio), cell, (spans[0], spans[1]))


def _series(run: Run, cases: dict[int, Case], metric: str) -> dict[str, list[Point]]:
    series = {
        impl: [
            _point(run, figure, x)
            for x, case in cases.items()
            if (figure := run.figure(case.key(impl, metric)))
            and figure.value.value >= SMALLEST
            and x > 0
        ]
        for impl in run.names
    }
    return {impl: points for impl, points in series.items() if points}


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
    return Chart(
        title,
        metrics.describe(metric).unit,
        "objects at the peak" if cases[0].workload == "list-sparse" else "live objects",
        _series(run, {case.size: case for case in cases}, metric),
        caches,
        cache_note(run),
        run.baseline,
    )


def against_threads(run: Run, title: str, cases: list[Case]) -> Chart:
    series = _series(run, {case.threads: case for case in cases}, TIME)
    note = "A level line is perfect scaling."
    return Chart(title, "ns/op in each thread", "threads", series, [], note, run.baseline)
