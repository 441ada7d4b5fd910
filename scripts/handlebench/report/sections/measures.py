"""Everything measured besides time per operation: misses, memory, tail latency, locality."""

from collections import defaultdict
from collections.abc import Callable

from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Charts, Choice, Section, Table, Text
from handlebench.report.content.run import Case, Run, case_of, spread
from handlebench.report.sections import cells, charts, standings
from handlebench.report.sections.cells import Column
from handlebench.runs import metrics
from handlebench.runs.results import MEAN

Place = Callable[[Case, metrics.Metric], tuple[str, str, str]]
"""Puts a column in a table: gives the table's label, the column's group and its own heading."""

_RANKS = {name: rank for rank, name in enumerate(metrics.METRICS)}
_CHARTED_WORKLOAD = "resolve-random"
_MOST_SIZES = 4


def _columns(run: Run, group: str) -> list[Column]:
    """An estimate shares the column of the figure that it stands in for."""
    keys = (figure.key for figure in run.group(group))
    return list(dict.fromkeys((case_of(k), k.metric.removeprefix(metrics.ESTIMATED)) for k in keys))


def _rank(column: Column) -> int:
    return _RANKS.get(column[1], len(_RANKS))


def _tables(run: Run, columns: list[Column], place: Place) -> dict[str, Table]:
    placed: dict[str, list[tuple[str, str, Column]]] = defaultdict(list)
    for case, metric in columns:
        label, group, heading = place(case, metrics.describe(metric))
        placed[label].append((group, heading, (case, metric)))
    return {
        label: Table(
            label,
            ["", *(heading for _, heading, _ in entries)],
            cells.rows(run, [column for _, _, column in entries], bars=True),
            groups=["", *(group for group, _, _ in entries)],
        )
        for label, entries in placed.items()
    }


def _by_size(run: Run, group: str, place: Place) -> list[Block]:
    """A table for each size. The default is the largest of those with the most figures."""
    columns = sorted(_columns(run, group), key=lambda c: (c[0].size, c[0].workload, _rank(c)))
    if not (tables := _tables(run, columns, place)):
        return []

    def filled(label: str) -> int:
        return sum(cell.tone != "quiet" for row in tables[label].rows for cell in row.cells)

    for label, table in tables.items():
        table.title = f"At {label} objects"
    return [Choice("Objects", tables, max(reversed(tables), key=filled))]


def _by_workload(run: Run, group: str) -> list[Block]:
    def place(case: Case, metric: metrics.Metric) -> tuple[str, str, str]:
        label = ", ".join(filter(None, case[:2]))
        label += f", {wording.counted(case.threads, 'thread')}" if case.is_threaded else ""
        return label, f"{metric.title}, {metric.unit}".strip(", "), metrics.size_text(case.size)

    columns = _columns(run, group)
    sizes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for case in dict.fromkeys(case for case, _ in columns):
        sizes[case[:2]].append(case.size)
    shown = [c for c in columns if c[0].size in spread(sizes[c[0][:2]], _MOST_SIZES)]
    order = list(sizes)
    shown.sort(key=lambda column: (order.index(column[0][:2]), _rank(column), column[1]))
    if not (tables := _tables(run, shown, place)):
        return []
    if len(shown) < len(columns):
        for table in tables.values():
            table.note = f"At most {_MOST_SIZES} sizes are shown; results.csv has them all."
    default = min(tables, key=lambda label: not label.startswith(f"{_CHARTED_WORKLOAD},"))
    return [Choice("Workload", tables, default)]


def _miss_charts(run: Run) -> list[Block]:
    drawn = []
    for metric in ("simulated_l1_misses", "simulated_ll_misses"):
        cases = [
            case
            for case, name in _columns(run, "simulated")
            if name == metric and case.workload == _CHARTED_WORKLOAD
        ]
        cases = [case for case in cases if case.mode == cases[0].mode]
        if len(cases) > 2:
            title = f"{_CHARTED_WORKLOAD}, {cases[0].mode}: {metrics.describe(metric).title}"
            drawn.append(charts.against_size(run, title, cases, metric))
    drawn = [chart for chart in drawn if chart.series]
    note = f"The charts are logarithmic, and leave out counts below {charts.SMALLEST}."
    return [Charts(drawn), Text(note, "note")] if drawn else []


def misses(run: Run) -> Section:
    blocks: list[Block] = []
    if simulated := _by_workload(run, "simulated"):
        note = (
            "Simulated by callgrind with this machine's cache geometry. The simulator has no "
            "prefetcher and no level between the first and the last: these are counts, not time."
        )
        blocks += [Text(note, "note"), *_miss_charts(run), *simulated]
    blocks += _by_workload(run, "counted")
    if simulated and not run.group("counted"):
        blocks.append(Text("This run has no figures from hardware counters.", "note"))
    if not blocks and run.cases:
        blocks.append(Text("This run has no counts of instructions or misses.", "note"))
    return Section("Instructions and cache misses", blocks)


def memory(run: Run) -> Section:
    def place(case: Case, metric: metrics.Metric) -> tuple[str, str, str]:
        return metrics.size_text(case.size), metric.unit, metric.title

    intro = (
        "Bytes that the pool holds, counted at its allocator, without the caller's arrays. Each "
        "heading says when. Each column divides by the same number of objects, dead ones included, "
        "so a smaller figure after a drain is memory that came back."
    )
    blocks = _by_size(run, "memory", place)
    estimated = [f.key for f in run.group("memory") if f.key.metric.startswith(metrics.ESTIMATED)]
    if impls := list(dict.fromkeys(key.impl for key in estimated)):
        note = f"Estimates, since they may bypass the allocator: {wording.listed(impls)}."
        blocks.append(Text(note, "note"))
    return Section("Memory", blocks, intro)


def latency(run: Run) -> Section:
    def place(case: Case, metric: metrics.Metric) -> tuple[str, str, str]:
        return metrics.size_text(case.size), f"{case.workload} ({metric.unit})", metric.title

    intro = (
        "Single calls, timed one by one, which shows growth pauses and hidden linear steps. Each "
        "figure is a mean over rounds, the worst too. A worst case may be the system's pause and "
        "not the pool's. A difference within the clock's own cost is unclear."
    )
    return Section("Tail latency", _by_size(run, "latency", place), intro)


def means(run: Run) -> Section:
    """In the leading modes, and wherever a sentence or the gate may point."""
    paused = standings.most_paused(run)
    notable = {case_of(paused[1].key)[:2]} if paused else set()
    columns = [
        (case, MEAN)
        for case in run.cases
        if any(run.figure(case.key(impl, MEAN)) for impl in run.names)
        and (
            run.results.plan.gated
            or case[:2] in notable
            or case.mode in run.leading_modes(case.workload)
        )
    ]

    def place(case: Case, _: metrics.Metric) -> tuple[str, str, str]:
        threads = wording.counted(case.threads, "thread") if case.is_threaded else ""
        return f"{case.workload}, {case.mode}", threads, metrics.size_text(case.size)

    tables = _tables(run, columns, place)
    for table in tables.values():
        table.title += " (mean ns/op)"
    default = ", ".join(notable.pop()) if notable else next(iter(tables), "")
    intro = (
        "The other times are typical ones, which leave out a pause that comes rarely. These are "
        "the whole time over all the operations, so they count such pauses, and are noisier."
    )
    return Section("Mean time", [Choice("Workload", tables, default)] if tables else [], intro)


def locality(run: Run) -> Section:
    intro = "What the order of slot reuse does to the data that the caller keeps by slot."
    return Section("Locality of your data", _by_workload(run, "locality"), intro)


def others(run: Run) -> Section:
    return Section("Other measures", _by_workload(run, "other"))
