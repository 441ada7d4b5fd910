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


def draw(all_results: Sequence[Results], with_plots: bool = True) -> dict[str, str]:
    """The text of each file, by name. Several runs are called A, B and so on, each with a CSV."""
    runs = [Run(results) for results in all_results]
    report = document.assemble(runs)
    drawn = {}
    for run, label in zip(runs, report.labels, strict=True):
        name = "results.csv" if len(runs) == 1 else f"results-{label.letter}.csv"
        drawn[name] = spreadsheet.render(run.figures)
    drawn["summary.md"] = markdown.render(report, with_plots)
    try:
        drawn[PAGE] = page.render(report)
        drawn.update(plots.render(report) if with_plots else ())
    except ModuleNotFoundError as error:
        raise MissingTool(
            f"the Python module {error.name} is not installed: scripts/run installs it"
        ) from None
    return drawn


def save(drawn: dict[str, str], folder: Path) -> None:
    for name, content in drawn.items():
        (folder / name).parent.mkdir(exist_ok=True)
        files.write_atomically(folder / name, content)


def write(results: Results, folder: Path) -> None:
    """A gate should answer quickly, so it leaves the plots to the report command."""
    save(draw([results], with_plots=not results.plan.gated), folder)


def terminal_text(results: Results, folder: Path | None = None) -> str:
    """Ends with the answer, the gate's outcome and where the report is."""
    return text.render(document.for_terminal(Run(results), folder and folder / PAGE))
