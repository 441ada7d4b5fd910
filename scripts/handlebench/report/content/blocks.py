"""What a report is made of. Every string is plain text: each renderer escapes it its own way."""

from dataclasses import dataclass, field

from handlebench.report.content.styles import Style


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    tone: str = ""
    """A verdict, or good, bad or quiet. It only colours what the words already say."""
    hint: str = ""
    """An interval or a reason. Only the page has it, and shows it on request."""
    bar: float | None = None
    """From 0 to 1."""


@dataclass
class Row:
    cells: list[Cell]
    impl: str = ""
    """The implementation that the first cell names."""


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    groups: list[str] = field(default_factory=list)
    """A heading above each column's own; equal neighbours share one."""
    left: int = 1
    """How many columns hold words rather than figures."""

    @property
    def has_hints(self) -> bool:
        return any(cell.hint for row in self.rows for cell in row.cells)

    def flat_header(self) -> list[str]:
        groups = self.groups or [""] * len(self.header)
        return [f"{group} {name}".strip() for group, name in zip(groups, self.header, strict=True)]


@dataclass
class Text:
    text: str
    tone: str = ""
    """note, lead or code."""


@dataclass
class Items:
    title: str
    items: list[str]
    tone: str = ""
    """good, warning or bad makes it a banner."""


@dataclass(frozen=True)
class Point:
    x: int
    value: tuple[float, float | None, float | None]
    """With its interval, which is None where it has no bounds."""
    ratio: tuple[float, float | None, float | None] | None
    cell: Cell
    """The table's cell for the same figure. A readout prints its words, and rounds nothing."""
    spans: tuple[str, str]
    """The intervals of the value and of the ratio, in words."""


@dataclass
class Chart:
    title: str
    unit: str
    x_title: str
    series: dict[str, list[Point]]
    caches: list[tuple[str, float]]
    """Each level's label, and the number of objects that fill it."""
    note: str
    """What a reader must know who sees the chart alone."""
    baseline: str


@dataclass
class Charts:
    """Charts on one scale. With a `file`, they are also drawn as an SVG of that name."""

    charts: list[Chart]
    file: str = ""


@dataclass
class Choice:
    """The page lets the reader pick an option; the other forms show the default."""

    title: str
    options: dict[str, Table]
    default: str


@dataclass
class Detail:
    """Folded away in the page, which shows `blocks`; the other forms show `brief`."""

    title: str
    blocks: list["Block"]
    brief: list["Block"]


Block = Table | Text | Items | Charts | Choice | Detail


@dataclass
class Section:
    title: str
    blocks: list[Block]
    intro: str = ""
    parent: str = ""


@dataclass
class Part:
    """A section of each run, side by side. A part about all the runs has one column."""

    title: str
    intro: str
    parent: str
    columns: list[list[Block]]


@dataclass(frozen=True)
class Label:
    letter: str
    machine: str

    def __str__(self) -> str:
        return f"Run {self.letter}: {self.machine}"


@dataclass
class Report:
    title: str
    subtitle: str
    labels: list[Label]
    styles: dict[str, Style]
    banners: list[Items]
    parts: list[Part]
