"""Time for each workload, and the cells that have none."""

import re
from collections import defaultdict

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
from handlebench.report.content.run import Case, Run, spread
from handlebench.report.sections import cells, charts
from handlebench.runs import metrics
from handlebench.runs.results import CONTROLS, TIME, Key

TITLE = "Time against size"
_BRIEF_SIZES = 4
_SIMD = "packed-simd"
_MODES = {"single": "single: a call per operation", "batch": "batch: 256 handles a call"}


def how_to_read(run: Run) -> str:
    margin = wording.percent(run.results.plan.margin)
    return (
        f"Times are nanoseconds per operation, with the ratio to {run.baseline}. Faster or "
        f"slower means that the ratio's whole interval is more than {margin} from 1, same that "
        "all of it is within that, and unclear that the rounds do not settle it."
    )


def batch_kernels(run: Run) -> list[str]:
    """Those whose batch calls are not plain loops, under whatever label they run."""
    contenders = run.results.contenders
    return [
        c.name for c in contenders if c.declaration.declared_name == _SIMD and c.name in run.rivals
    ]


def like_with_like(run: Run) -> list[Block]:
    if not (kernels := batch_kernels(run)):
        return []
    note = (
        f"In batch mode {wording.listed(kernels)} runs a SIMD batch kernel, while the other "
        "strategies and the peer libraries run plain loops. Single mode compares like with like."
    )
    return [Text(note, "note")]


def _by_size(run: Run, workload: str, mode: str, sizes: list[int]) -> Table:
    rows = cells.rows(run, [(Case(workload, mode, size), TIME) for size in sizes])
    return Table(f"{workload}, {mode} (ns/op)", ["", *map(metrics.size_text, sizes)], rows)


def brief_tables(run: Run, workload: str) -> list[Block]:
    tables: list[Block] = []
    for mode in run.modes(workload):
        sizes = run.sizes(workload, mode)
        table = _by_size(run, workload, mode, spread(sizes, _BRIEF_SIZES))
        if len(sizes) > _BRIEF_SIZES:
            table.title += f", {_BRIEF_SIZES} of {len(sizes)} sizes"
        tables.append(table)
    return tables


def by_implementation(run: Run, workload: str) -> Table:
    """A column for each implementation: the shorter form, when there are few."""
    rows = []
    for case in (case for case in run.cases if case.workload == workload):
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
        drawn.append(charts.against_size(run, _MODES.get(mode, mode), cases))
        if mode == "batch" and (kernels := batch_kernels(run)):
            drawn[-1].note += f" In batch mode {wording.listed(kernels)} is a SIMD kernel; "
            drawn[-1].note += "the others run plain loops."
        tables.append(_by_size(run, workload, mode, sizes))
    file = f"plots/{re.sub(r'[^A-Za-z0-9-]', '_', workload)[:100]}.svg"
    blocks: list[Block] = [
        Charts(drawn, file),
        Detail("Figures and verdicts", tables, brief_tables(run, workload)),
    ]
    return Section(workload, blocks, metrics.WORKLOADS.get(workload, ""), parent=TITLE)


def sections(run: Run) -> list[Section]:
    if not run.workloads():
        return []
    intro = "Both axes are logarithmic, and lower is better. Whiskers are intervals across rounds."
    head = Section(TITLE, [Text(charts.cache_note(run), "note"), *like_with_like(run)], intro)
    return [head, *(_workload(run, workload) for workload in run.workloads())]


def _where(keys: list[Key]) -> str:
    workloads = wording.listed(list(dict.fromkeys(key.workload for key in keys)), most=3)
    modes = {key.mode for key in keys}
    sizes = [metrics.size_text(size) for size in sorted({key.size for key in keys})]
    span = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 2 else wording.listed(sizes)
    return ", ".join([workloads, *(modes - {""} if len(modes) == 1 else ()), span])


def skipped(run: Run) -> Section:
    reasons: dict[str, dict[str, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key, reason in run.results.skipped.items():
        reasons[reason][key.impl].append(key)
    blocks: list[Block] = []
    for reason, by_impl in reasons.items():
        alike: dict[str, list[str]] = defaultdict(list)
        for impl, keys in by_impl.items():
            alike[f"{wording.counted(len(keys), 'cell')} in {_where(keys)}"].append(impl)
        lines = [f"{wording.listed(impls)}: {where}" for where, impls in alike.items()]
        blocks.append(Items(reason, lines))
    return Section("Skipped cells", blocks)
