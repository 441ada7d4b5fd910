"""Promises beside speed and memory: a fast figure means little without what it buys."""

from collections import Counter
from dataclasses import replace

from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Cell, Choice, Row, Section, Table, Text
from handlebench.report.content.run import Case, Run
from handlebench.report.sections import cells, promises, standings, timing
from handlebench.runs import metrics
from handlebench.runs.results import FLOOR, TWIN

_VERDICTS = ("faster", "same", "unclear", "slower")
_MOST_TIMES = 5


def headline_cases(run: Run) -> list[Case]:
    """At each size, the leading modes, and then as many batch cells as fit in a table."""
    workloads = standings.headline_workloads(run)
    leading = [(w, mode) for w in workloads for mode in run.leading_modes(w)]
    batches = [(w, "batch") for w in workloads if (w, "batch") not in leading]
    shown = leading + batches[: max(0, _MOST_TIMES - len(leading))]
    cases = [case for case in run.cases if case[:2] in shown and not case.is_threaded]
    return sorted(cases, key=lambda case: workloads.index(case.workload))


def _row(run: Run, impl: str, cases: list[Case], size: int) -> Row:
    contender = run.results.contender(impl)
    memory = cells.NOTHING
    if figure := run.memory(impl, "bytes_per_object", size):
        memory = cells.of_figure(run, figure)
        if figure.key.size != size:
            where = f"{memory.detail} at {metrics.size_text(figure.key.size)}"
            memory = replace(memory, detail=where.strip())
    name = replace(cells.name(run, impl), hint=contender.declaration.summary)
    speeds = [cells.at(run, impl, case) for case in cases]
    handle = Cell(str(contender.declaration.handle_bytes))
    return Row([name, *promises.main_cells(contender), *speeds, handle, memory], impl)


def _table(run: Run, headlines: list[Case], size: int) -> Table:
    cases = [case for case in headlines if case.size == size or case.is_trace]
    columns = [
        ("", ""),
        *promises.HEADER,
        *((f"{case.workload} (ns/op)", case.mode) for case in cases),
        ("bytes per", "handle"),
        ("bytes per", "object, freshly grown"),
    ]
    return Table(
        f"At {metrics.size_text(size)} live objects" if size else "",
        [name for _, name in columns],
        [_row(run, impl, cases, size) for impl in run.names],
        groups=[group for group, _ in columns],
        left=len(promises.HEADER) + 1,
    )


def _by_size(run: Run) -> Block:
    """Every size that has a time or memory, so that each one that a sentence quotes is there."""
    headlines = headline_cases(run)
    seen = Counter(case.size for case in headlines if not case.is_trace)
    if not seen:
        return _table(run, headlines, 0)
    fullest = sorted(size for size, count in seen.items() if count == max(seen.values()))
    sizes = sorted({*seen, *(figure.key.size for figure in run.group("memory"))})
    options = {metrics.size_text(size): _table(run, headlines, size) for size in sizes}
    return Choice("Live objects", options, metrics.size_text(fullest[len(fullest) // 2]))


def designs(run: Run) -> Table:
    """Each one's own summary, and its verdicts over the whole run."""
    tally = Counter((f.key.impl, f.verdict) for f in run.group("time") if f.ratio)
    rows = []
    for impl in run.rivals:
        counts = [
            Cell(str(tally[impl, verdict]), tone=verdict)
            if tally[impl, verdict] and impl != run.baseline
            else cells.NOTHING
            for verdict in _VERDICTS
        ]
        summary = Cell(run.results.contender(impl).declaration.summary)
        rows.append(Row([cells.name(run, impl), summary, *counts], impl))
    groups = ["", "", *[f"cells against {run.baseline}"] * len(_VERDICTS)]
    return Table("The designs", ["", "in its own words", *_VERDICTS], rows, groups=groups, left=2)


def section(run: Run) -> Section:
    controls = {
        TWIN: "twin is a second copy of the baseline",
        FLOOR: "floor is the same loop with an unchecked load",
    }
    intro = (
        "A dead handle's object was destroyed, a foreign one comes from another pool, and a forged "
        "one is arbitrary bits. Checked means that the checker tested the promise and it held; "
        "declared only, that the check did not reach it."
    )
    if present := [text for name, text in controls.items() if name in run.names]:
        intro += f" Controls are never ranked: {wording.listed(present)}."
    blocks = [
        _by_size(run),
        Text(timing.how_to_read(run), "note"),
        *timing.modes_note(run),
        *promises.in_an_engine(run),
        designs(run),
    ]
    return Section("Promises, speed and memory", blocks, intro)
