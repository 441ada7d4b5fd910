"""Promises beside speed and memory: a fast figure means little without what it buys."""

from collections import Counter
from dataclasses import replace

from handlebench.plugins.implementations import HND_FOREVER, Declaration
from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Cell, Choice, Row, Section, Table, Text
from handlebench.report.content.run import Case, Run, spread
from handlebench.report.sections import cells, timing
from handlebench.runs import metrics
from handlebench.runs.results import CONTROLS, TIME, Contender

_HEADLINES = ("resolve-random", "churn", "frame")
_PROMISES = {"checks-owner": "foreign", "rejects-forged": "forged"}
_VERDICTS = ("faster", "same", "unclear", "slower")
_MOST_SIZES = 6
_MOST_TIMES = 5


def headline_workloads(cases: list[Case]) -> list[str]:
    """Lookup, turnover and the mix of both; in their absence, whatever was timed."""
    timed = list(dict.fromkeys(case.workload for case in cases))
    return list(dict.fromkeys([*(w for w in _HEADLINES if w in timed), *timed]))[: len(_HEADLINES)]


def headline_cases(cases: list[Case]) -> list[Case]:
    """At each size, as many as fit in a table."""
    ordered = [c for workload in headline_workloads(cases) for c in cases if c.workload == workload]
    return [
        case
        for size in sorted({case.size for case in ordered})
        for case in [case for case in ordered if case.size == size][:_MOST_TIMES]
    ]


def _dead_handles(declared: Declaration) -> Cell:
    horizon = declared.stale_horizon
    if horizon == HND_FOREVER:
        limit = wording.large_count(declared.max_lifetimes)
        return Cell("always", f"retires at {limit}" if declared.max_lifetimes else "", "good")
    if horizon > 1:
        return Cell("for a time", f"until reuse {wording.large_count(horizon)}", "unclear")
    return Cell("no", "not once reused" if horizon else "", "bad")


def _promises(contender: Contender) -> list[Cell]:
    declared = contender.declaration
    if contender.name in CONTROLS:
        return [cells.NOTHING] * (len(_PROMISES) + 2)
    fixed = Cell("fixed" if "fixed-capacity" in declared.promises else "grows")
    if not contender.usable:
        return [Cell("failed its check", tone="bad"), *[cells.NOTHING] * len(_PROMISES), fixed]
    kept = [
        Cell("yes", tone="good") if promise in declared.promises else Cell("no", tone="quiet")
        for promise in _PROMISES
    ]
    return [_dead_handles(declared), *kept, fixed]


def _row(run: Run, impl: str, cases: list[Case], size: int) -> Row:
    contender = run.results.contender(impl)
    memory = cells.NOTHING
    if figure := run.memory(impl, "bytes_per_object", size):
        memory = cells.of_figure(run, figure)
        if figure.key.size != size:
            where = f"{memory.detail} at {metrics.size_text(figure.key.size)}"
            memory = replace(memory, detail=where.strip())
    name = replace(cells.name(run, impl), hint=contender.declaration.summary)
    if impl in timing.batch_kernels(run):
        name = replace(name, detail=f"{name.detail} SIMD batches".strip())
    speeds = [cells.at(run, impl, case) for case in cases]
    handle = Cell(str(contender.declaration.handle_bytes))
    return Row([name, *_promises(contender), *speeds, handle, memory], impl)


def _table(run: Run, size: int) -> Table:
    cases = [case for case in headline_cases(run.cases) if case.size == size or case.is_trace]
    columns = [
        ("", ""),
        *(("rejects handles", kind) for kind in ("dead", *_PROMISES.values())),
        ("", "capacity"),
        *((f"{case.workload} (ns/op)", case.mode) for case in cases),
        ("bytes per", "handle"),
        ("bytes per", "object"),
    ]
    return Table(
        f"At {metrics.size_text(size)} live objects" if size else "",
        [name for _, name in columns],
        [_row(run, impl, cases, size) for impl in run.names],
        groups=[group for group, _ in columns],
        left=len(_PROMISES) + 3,
    )


def _by_size(run: Run) -> Block:
    headlines = headline_workloads(run.cases)
    seen = Counter(c.size for c in run.cases if c.workload in headlines and not c.is_trace)
    if not seen:
        return _table(run, 0)
    fullest = sorted(size for size, count in seen.items() if count == max(seen.values()))
    middle = fullest[len(fullest) // 2]
    sizes = spread(sorted(seen), _MOST_SIZES)
    default = min(sizes, key=lambda size: (-seen[size], abs(size - middle)))
    options = {metrics.size_text(size): _table(run, size) for size in sizes}
    return Choice("Live objects", options, metrics.size_text(default))


def designs(run: Run) -> Table:
    """Each one's own summary, and its verdicts over the whole run."""
    tally = Counter((f.key.impl, f.verdict) for f in run.figures if f.key.metric == TIME)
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
    intro = (
        "A dead handle's object was destroyed, a foreign one comes from another pool, and a forged "
        "one is arbitrary bits. Two controls run beside the rest and are never ranked: twin is a "
        "second copy of the baseline, and floor is the same loop with an unchecked load."
    )
    blocks = [
        _by_size(run),
        Text(timing.how_to_read(run), "note"),
        *timing.like_with_like(run),
        designs(run),
    ]
    return Section("Promises, speed and memory", blocks, intro)
