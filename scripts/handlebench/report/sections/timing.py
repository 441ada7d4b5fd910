"""Time for each workload, and the cells that have none."""

import re
from collections import defaultdict

from handlebench.base import catalog
from handlebench.report.content import wording
from handlebench.report.content.blocks import (
    Block,
    Cell,
    Charts,
    Detail,
    Items,
    Row,
    Section,
    Table,
    Text,
)
from handlebench.report.content.run import BRIEF_SIZES, Case, Run, spread
from handlebench.report.sections import cells, charts
from handlebench.runs import metrics
from handlebench.runs.results import CONTROLS, INLINE, TIME, Key

TITLE = "Time against size"
_SNAPSHOT_BYTES = "snapshot_bytes"


def how_to_read(run: Run) -> str:
    margin = wording.percent(run.results.plan.margin)
    marked = (
        f" A {cells.CALL_BOUND} time is hardly more than floor's, where the call through a pointer "
        "and the loop hide the work: equal times there do not mean equal code."
    )
    return (
        f"Times are nanoseconds per operation, with the ratio to {run.baseline}, taken before "
        f"rounding. Faster or slower means that the ratio's whole interval is more than {margin} "
        "from 1, same that all of it is within that, and unclear that the rounds do not settle it."
        + (marked if run.call_bound else "")
    )


def modes_note(run: Run) -> list[Block]:
    meanings = {
        INLINE: "Inline times are what a program that includes the header pays.",
        "single": "Single times are what a caller behind a function pointer pays.",
        "batch": "Batch times are for 256 handles a call, through any vector code a design has.",
    }
    said = [text for mode, text in meanings.items() if any(c.mode == mode for c in run.cases)]
    return [Text(" ".join(said), "note")] if said else []


def summary_of(workload: str) -> str:
    known = catalog.workloads().get(workload)
    return known.summary if known else ""


def plot_file(workload: str) -> str:
    return f"plots/{re.sub(r'[^A-Za-z0-9-]', '_', workload)[:100]}.svg"


def snapshots(run: Run, workload: str) -> list[Block]:
    """A snapshot's size does not depend on the mode, so each size is shown once."""
    found: dict[tuple[str, int], Cell] = {
        (figure.key.impl, figure.key.size): cells.of_figure(run, figure)
        for figure in run.figures
        if figure.key.workload == workload and figure.key.metric.endswith(_SNAPSHOT_BYTES)
    }
    sizes = sorted({size for _, size in found})
    rows = [
        Row([cells.name(run, impl), *(found.get((impl, n), cells.NOTHING) for n in sizes)], impl)
        for impl in run.rivals
        if any((impl, size) in found for size in sizes)
    ]
    header = ["", *map(metrics.size_text, sizes)]
    return [Table(f"{workload}: bytes a snapshot", header, rows)] if rows else []


def _by_size(run: Run, workload: str, mode: str, sizes: list[int]) -> Table:
    rows = cells.rows(run, [(Case(workload, mode, size), TIME) for size in sizes])
    return Table(f"{workload}, {mode} (ns/op)", ["", *map(metrics.size_text, sizes)], rows)


def brief_tables(run: Run, workload: str, modes: list[str]) -> list[Block]:
    tables: list[Block] = []
    for mode in modes:
        sizes = run.sizes(workload, mode)
        table = _by_size(run, workload, mode, spread(sizes, BRIEF_SIZES))
        if len(sizes) > BRIEF_SIZES:
            table.title += f", {BRIEF_SIZES} of {len(sizes)} sizes"
        tables.append(table)
    return tables


def by_implementation(run: Run, workload: str, modes: list[str]) -> Table:
    """A column for each implementation: the shorter form, when there are few."""
    rows = []
    for case in (case for case in run.cases if case.workload == workload and case.mode in modes):
        found = {impl: cells.at(run, impl, case) for impl in run.names}
        # The controls' ratios would not fit, and the noise floor sums up the twin's.
        shown = [Cell(cell.text) if impl in CONTROLS else cell for impl, cell in found.items()]
        rows.append(Row([Cell(f"{case.mode:6} {metrics.size_text(case.size):>4}"), *shown]))
    return Table(workload, ["", *run.names], rows)


def _workload(run: Run, workload: str) -> Section:
    drawn = []
    tables: list[Block] = []
    for mode in run.modes(workload):
        sizes = run.sizes(workload, mode)
        cases = [Case(workload, mode, size) for size in sizes]
        drawn.append(charts.against_size(run, f"{workload}, {mode}", cases))
        tables.append(_by_size(run, workload, mode, sizes))
    notes = []
    if missing := run.not_inlined(workload):
        notes.append(f"Not inlined, so without an inline time: {wording.listed(list(missing))}.")
        drawn[-1].note = f"{notes[0]} {drawn[-1].note}"
    blocks: list[Block] = [
        Charts(drawn, plot_file(workload)),
        *(Text(note, "note") for note in notes),
        Detail("Figures and verdicts", tables, brief_tables(run, workload, run.modes(workload))),
        *snapshots(run, workload),
    ]
    return Section(workload, blocks, summary_of(workload), parent=TITLE)


def sections(run: Run) -> list[Section]:
    if not run.workloads():
        return []
    intro = "Both axes are logarithmic, and lower is better. Whiskers are intervals across rounds."
    head = Section(TITLE, [Text(charts.cache_note(run), "note"), *modes_note(run)], intro)
    return [head, *(_workload(run, workload) for workload in run.workloads())]


def _where(keys: list[Key]) -> str:
    workloads = wording.listed(list(dict.fromkeys(key.workload for key in keys)), most=3)
    modes = {key.mode for key in keys}
    sizes = [metrics.size_text(size) for size in sorted({key.size for key in keys})]
    span = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 2 else wording.listed(sizes)
    counts = sorted({key.threads for key in keys})
    threads = [f"{wording.listed(list(map(str, counts)))} threads"] if counts != [1] else []
    return ", ".join([workloads, *(modes - {""} if len(modes) == 1 else ()), span, *threads])


def skipped(run: Run) -> Section:
    reasons: dict[str, dict[str, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key, reason in run.results.skipped.items():
        reasons[reason][key.impl].append(key)
    for key, reason in run.results.not_inlined.items():
        reasons[f"not inlined: {reason}"][key.impl].append(key)
    blocks: list[Block] = []
    for reason, by_impl in reasons.items():
        alike: dict[str, list[str]] = defaultdict(list)
        for impl, keys in by_impl.items():
            alike[f"{wording.counted(len(keys), 'cell')} in {_where(keys)}"].append(impl)
        lines = [f"{wording.listed(impls)}: {where}" for where, impls in alike.items()]
        blocks.append(Items(reason, lines))
    return Section("Skipped cells", blocks)
