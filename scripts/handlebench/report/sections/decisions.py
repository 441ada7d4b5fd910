"""The advice for a scenario, and wear. Both come as finished tables."""

from handlebench import advice, tabular, wear
from handlebench.report.blocks import Block, Cell, Items, Row, Section, Table, Text
from handlebench.report.run import Run

_PROSE = 40
"""A table with a cell longer than this is read from the left."""


def _table(run: Run, table: tabular.Table) -> Table:
    rows, impl = [], ""
    for row in table["rows"]:
        # A row without a name continues the one above.
        impl = row[0] or impl
        named = table["header"][0] == "implementation" and impl in run.names
        rows.append(Row([Cell(text) for text in row], impl if named else ""))
    prose = any(len(text) > _PROSE for row in table["rows"] for text in row[1:])
    left = len(table["header"]) if prose else 1
    return Table(table["title"], table["header"], rows, table["note"], left=left)


def recommendation(run: Run, with_tables: bool = True) -> Section:
    blocks: list[Block] = []
    if run.results.scenario and run.results.wear:
        advised = advice.advise(run.results)
        verdict, *reasons = advised["recommendation"]
        blocks = [Text(verdict, "lead"), *map(Text, reasons)]
        blocks.append(Items(f"The needs of {advised['scenario']}", advised["needs"]))
        blocks += [_table(run, table) for table in advised["tables"] if with_tables]
    elif run.results.scenario:
        blocks = [Text("There is no advice yet: the run stopped before it had measured wear.")]
    return Section("Recommendation", blocks)


def wear_section(run: Run) -> Section:
    tables = wear.tables(run.results.wear) if run.results.wear else []
    return Section("Wear", [_table(run, table) for table in tables])
