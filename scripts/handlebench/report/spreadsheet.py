"""results.csv: a row for each figure."""

import csv
import io
from collections.abc import Iterable

from handlebench.report.content import wording
from handlebench.runs.analysis import Figure
from handlebench.runs.intervals import Interval

COLUMNS = (
    *("impl", "workload", "mode", "size", "metric", "value", "low", "high"),
    *("ratio", "ratio_low", "ratio_high", "verdict", "threads"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def _text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the field as a formula."""
    text = wording.printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _numbers(interval: Interval | None) -> list[str]:
    if interval is None:
        return ["", "", ""]
    fields = [f"{value:.0f}" if value >= 1e6 else f"{value:.6g}" for value in interval]
    return fields if wording.bounded(interval) else [fields[0], "", ""]


def render(figures: Iterable[Figure]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for figure in figures:
        key = [_text(part) if isinstance(part, str) else part for part in figure.key[:5]]
        numbers = [*_numbers(figure.value), *_numbers(figure.ratio)]
        writer.writerow([*key, *numbers, figure.verdict, figure.key.threads])
    return out.getvalue()
