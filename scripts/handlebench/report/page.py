"""report.html: one file, which asks nothing of the network."""

import base64
import hashlib
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from handlebench.report.content.blocks import Chart, Choice, Part, Point, Report, Table
from handlebench.report.content.styles import Style
from handlebench.runs import metrics

_ASSETS = Path(__file__).parent / "assets"
_NARROW_COLUMNS = 6
_SCRIPTS = ("chart.js", "readout.js", "tables.js", "page.js")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _marker_path(style: Style) -> str:
    radius = 2.8 if style.control else 3.7
    return "M" + "L".join(f"{x * radius:.1f} {-y * radius:.1f}" for x, y in style.marker) + "Z"


def _coordinates(numbers: Sequence[float | None] | None) -> list[float | None] | None:
    """Only to place a point: what is printed about it comes ready made."""
    return [number and float(f"{number:.4g}") for number in numbers] if numbers else None


def _point_data(point: Point) -> list[Any]:
    place = [point.x, _coordinates(point.value), _coordinates(point.ratio)]
    return [*place, point.cell.text, point.cell.detail, *point.spans]


def _chart_data(chart: Chart, styles: dict[str, Style]) -> dict[str, Any]:
    sizes = sorted({point.x for points in chart.series.values() for point in points})
    return {
        "unit": chart.unit,
        "xTitle": chart.x_title,
        "baseline": chart.baseline,
        "caches": chart.caches,
        "sizes": [(size, metrics.size_text(size)) for size in sizes],
        "series": [
            (styles[impl].index, list(map(_point_data, points)))
            for impl, points in chart.series.items()
        ],
    }


def _spans(groups: list[str]) -> list[tuple[str, int]]:
    return [(group, len(list(columns))) for group, columns in itertools.groupby(groups)]


def _is_wide(part: Part) -> bool:
    """Whether its tables need more than half of an ordinary screen."""
    blocks = (block for column in part.columns for block in column)
    shown = (b.options[b.default] if isinstance(b, Choice) else b for b in blocks)
    return any(isinstance(block, Table) and len(block.header) > _NARROW_COLUMNS for block in shown)


def render(report: Report) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        report=report,
        kind=lambda block: type(block).__name__,
        spans=_spans,
        is_wide=_is_wide,
        marker_path=_marker_path,
        chart_data=lambda chart: _chart_data(chart, report.styles),
    )
    script = "\n".join(map(_asset, _SCRIPTS))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = environment.get_template("report.html.j2")
    return str(template.render(css=_asset("report.css"), script=script, script_hash=script_hash))
