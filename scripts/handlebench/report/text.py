"""Sections as plain text for a terminal."""

import sys
import textwrap

from handlebench.base import terminal
from handlebench.report.content.blocks import Block, Choice, Items, Section, Table, Text
from handlebench.report.content.wording import WIDTH, printable, wrapped

_SLACK = 4
"""A table this much too wide is better left whole."""
_GAP = "  "
_COLOURS = {"faster": "green", "slower": "red", "warning": "yellow", "bad": "red"}


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    return "\n".join(wrapped(text, first, rest))


def _column(table: Table, index: int) -> tuple[int, list[str], list[str]]:
    """Its width, its heading's lines and its cells, with the figures and their details aligned."""
    cells = [row.cells[index] for row in table.rows]
    texts = [printable(cell.text) for cell in cells]
    longest = max(map(len, texts), default=0)
    if index < table.left:
        texts = [text.ljust(longest) for text in texts]
    else:
        texts = [
            f"{text:>{longest}} {printable(cell.detail).replace(', ', ' ')}".rstrip()
            for text, cell in zip(texts, cells, strict=True)
        ]
    group = table.groups[index] if table.groups else ""
    room = max([8, *map(len, texts)])
    name = printable(table.header[index])
    heading = textwrap.wrap(name, room, break_long_words=False, break_on_hyphens=False)
    heading += [printable(group)] if group else []
    filled = max(map(len, texts), default=0)
    width = max([filled, *map(len, heading)])
    texts = [text.ljust(filled).rjust(width) for text in texts]
    painted = [
        terminal.paint(text, _COLOURS[cell.tone]) if cell.tone in _COLOURS else text
        for text, cell in zip(texts, cells, strict=True)
    ]
    return width, [line.rjust(longest + width - filled) for line in heading], painted


def _grid(columns: list[tuple[int, list[str], list[str]]]) -> str:
    depth = max(len(heading) for _, heading, _ in columns)
    stacks = [
        [line.ljust(width) for line in [""] * (depth - len(heading)) + heading] + cells
        for width, heading, cells in columns
    ]
    return "\n".join(_GAP.join(line).rstrip() for line in zip(*stacks, strict=True))


def _table(table: Table) -> str:
    """Columns that do not fit continue below, with the first one repeated."""
    first, *others = (_column(table, index) for index in range(len(table.header)))
    grids = [[first]]
    for column in others:
        taken = sum(width + len(_GAP) for width, _, _ in grids[-1])
        if len(grids[-1]) > 1 and taken + column[0] > WIDTH + _SLACK * (column is others[-1]):
            grids.append([first])
        grids[-1].append(column)
    return "\n".join(filter(None, [_wrapped(table.title), *map(_grid, grids)]))


def _block(block: Block) -> str:
    match block:
        case Table():
            return _table(block)
        case Choice():
            return _table(block.options[block.default])
        case Text():
            return _wrapped(block.text)
        case Items():
            lines = [_wrapped(block.title), *(_wrapped(item, "- ", "  ") for item in block.items)]
            text = "\n".join(filter(None, lines))
            return terminal.paint(text, _COLOURS[block.tone]) if block.tone in _COLOURS else text
    return ""


def _section(section: Section) -> str:
    title = section.title and terminal.paint(section.title, "bold") + "\n"
    return title + "\n\n".join(
        filter(None, [_wrapped(section.intro), *map(_block, section.blocks)])
    )


def render(sections: list[Section]) -> str:
    """Holds only what standard output can encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    text = "\n\n".join(map(_section, sections))
    if "×".encode(encoding, "replace") == b"?":
        text = text.replace("×", "x")
    return text.encode(encoding, "replace").decode(encoding)
