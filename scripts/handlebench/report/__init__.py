"""Turns results into results.csv, summary.md, report.html, plots and the terminal's tables.

`sections` says what a report holds, as blocks; markdown, page, plots and text say how it looks.
"""

from collections.abc import Sequence
from pathlib import Path

from handlebench.base import files
from handlebench.base.errors import MissingTool
from handlebench.report import document, markdown, page, plots, spreadsheet, text
from handlebench.report.content.run import Run
from handlebench.runs.results import Results

PAGE = "report.html"


def write(results: Results, folder: Path) -> None:
    write_side_by_side([results], folder)


def write_side_by_side(all_results: Sequence[Results], folder: Path) -> None:
    """Several runs are called A, B and so on, and each gets its own CSV."""
    runs = [Run(results) for results in all_results]
    report = document.assemble(runs)
    for run, label in zip(runs, report.labels, strict=True):
        name = "results.csv" if len(runs) == 1 else f"results-{label.letter}.csv"
        files.write_atomically(folder / name, spreadsheet.render(run.figures))
    files.write_atomically(folder / "summary.md", markdown.render(report))
    try:
        files.write_atomically(folder / PAGE, page.render(report))
        for name, drawing in plots.render(report):
            (folder / name).parent.mkdir(exist_ok=True)
            files.write_atomically(folder / name, drawing)
    except ModuleNotFoundError as error:
        raise MissingTool(
            f"the Python module {error.name} is not installed: scripts/run installs it"
        ) from None


def terminal_text(results: Results, folder: Path | None = None) -> str:
    return text.render(document.for_terminal(Run(results)))
