"""The threaded workloads: time and throughput against the number of threads."""

from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Cell, Charts, Detail, Row, Section, Table, Text
from handlebench.report.content.run import Case, Run, case_of
from handlebench.report.sections import cells, charts, timing
from handlebench.runs import metrics
from handlebench.runs.results import TIME

TITLE = "Scaling with threads"
INTRO = (
    "Times are nanoseconds per operation in each thread, so a design that scales perfectly keeps "
    "the same time as threads are added."
)


def _series(run: Run) -> dict[Case, list[Case]]:
    """For each workload, mode and size, its cases by rising threads, the skipped ones too."""
    skipped = {case_of(key) for key in run.results.skipped}
    known = sorted({*run.cases, *skipped}, key=lambda case: case.threads)
    firsts = dict.fromkeys(case._replace(threads=1) for case in run.cases if case.is_threaded)
    return {first: [case for case in known if case[:3] == first[:3]] for first in firsts}


def _title(case: Case) -> str:
    return f"{case.workload}, {case.mode}, {metrics.size_text(case.size)} objects"


def _header(cases: list[Case]) -> list[str]:
    return ["", *(wording.counted(case.threads, "thread") for case in cases)]


def _times(run: Run, cases: list[Case]) -> Table:
    rows = cells.rows(run, [(case, TIME) for case in cases])
    return Table(f"{_title(cases[0])} (ns/op in each thread)", _header(cases), rows)


def _throughput(run: Run, cases: list[Case]) -> Table:
    def cell(impl: str, case: Case) -> Cell:
        if figure := run.figure(case.key(impl)):
            return Cell(wording.timing(case.threads * 1000 / figure.value.value))
        return cells.at(run, impl, case)

    rows = [
        Row([cells.name(run, impl), *shown], impl)
        for impl in run.names
        if set(shown := [cell(impl, case) for case in cases]) != {cells.NOTHING}
    ]
    title = f"{_title(cases[0])} (millions of operations a second, all threads together)"
    return Table(title, _header(cases), rows)


def leading_tables(run: Run) -> list[Block]:
    series = _series(run).items()
    return [_times(run, cases) for c, cases in series if c.mode in run.leading_modes(c.workload)]


def sections(run: Run) -> list[Section]:
    series = _series(run)
    found = []
    for workload in dict.fromkeys(first.workload for first in series):
        own = [cases for first, cases in series.items() if first.workload == workload]
        drawn = [charts.against_threads(run, _title(cases[0]), cases) for cases in own]
        tables: list[Block] = [make(run, cases) for cases in own for make in (_times, _throughput)]
        blocks: list[Block] = [
            Charts(drawn, timing.plot_file(workload)),
            Detail("Figures and verdicts", tables, tables),
        ]
        found.append(Section(workload, blocks, timing.summary_of(workload), parent=TITLE))
    return [Section(TITLE, [Text(INTRO, "note")]), *found] if found else []
