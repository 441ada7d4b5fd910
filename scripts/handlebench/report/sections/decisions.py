"""The advice for a scenario, and wear. Both come as finished tables."""

from handlebench import wear
from handlebench.base import tabular
from handlebench.report.content.blocks import Block, Cell, Items, Row, Section, Table, Text
from handlebench.report.content.run import Run

_PROSE = 40
"""A table with a cell longer than this is read from the left."""


def _table(run: Run, table: tabular.Table) -> Table:
    merged: list[list[str]] = []
    for row in table["rows"]:
        if merged and not row[0] and len(row) == 2:
            # A row without a name continues the one above.
            merged[-1][1] += f"; {row[1]}"
        else:
            merged.append(list(row))
    named = run.names if table["header"][0] == "implementation" else []
    rows = [Row(list(map(Cell, row)), row[0] if row[0] in named else "") for row in merged]
    prose = any(len(text) > _PROSE for row in merged for text in row[1:])
    left = len(table["header"]) if prose else 1
    return Table(table["title"], table["header"], rows, table["note"], left=left)


def recommendation(run: Run, with_tables: bool = True) -> Section:
    blocks: list[Block] = []
    if advised := run.advice:
        verdict, *reasons = advised["recommendation"]
        blocks = [Text(verdict, "lead"), *map(Text, reasons)]
        if with_tables and advised.get("embed"):
            blocks.append(Text("\n".join(advised["embed"]), "code"))
        blocks.append(Items(f"The needs of {advised['scenario']}", advised["needs"]))
        blocks += [_table(run, table) for table in advised["tables"] if with_tables]
    elif run.results.scenario:
        blocks = [Text("There is no advice yet: the run stopped before it had measured wear.")]
    return Section("Recommendation", blocks)


def wear_section(run: Run) -> Section:
    tables = wear.tables(run.results.wear) if run.results.wear else []
    return Section("Wear", [_table(run, table) for table in tables])
