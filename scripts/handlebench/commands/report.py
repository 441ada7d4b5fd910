"""handlebench report"""

import argparse
from pathlib import Path

from handlebench import report
from handlebench.base import files
from handlebench.base.errors import EXIT_OK, BadInput
from handlebench.report.document import MOST_RUNS
from handlebench.runs import results

SUMMARY = "Draw a saved run's report again, or several runs side by side."
EXAMPLE = "handlebench report results/laptop results/server --out results/both"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder, or its results.json")
    default = "the run's own, or a new one for several runs"
    add("--out", type=Path, metavar="DIR", help=f"a new or empty folder (default: {default})")


def _folder(runs: list[Path], requested: Path | None) -> Path:
    own = runs[0].parent if runs[0].name == results.FILE_NAME else runs[0]
    if len(runs) == 1 and own.is_dir() and (not requested or requested.resolve() == own.resolve()):
        return own
    return files.new_output_folder(requested, "report")


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.runs) > MOST_RUNS:
        raise BadInput(f"at most {MOST_RUNS} runs fit side by side")
    loaded = [results.load(path) for path in arguments.runs]
    # Nothing is written, nor any folder made, until all of it has been drawn.
    try:
        drawn = report.draw(loaded)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        # Loading checks each part's type, but not that every value makes sense.
        names = " or ".join(map(str, arguments.runs))
        raise BadInput(f"cannot draw {names}, whose results look damaged: {error!r}") from None
    folder = _folder(arguments.runs, arguments.out)
    report.save(drawn, folder)
    several = f"Report: {folder / report.PAGE}"
    print(report.terminal_text(loaded[0], folder) if len(loaded) == 1 else several)
    return EXIT_OK
