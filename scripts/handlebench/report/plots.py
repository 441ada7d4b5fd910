"""Time against size as SVG files. The same results always give the same bytes."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

from handlebench.report.content import wording
from handlebench.report.content.blocks import Chart, Charts, Point, Report
from handlebench.report.content.run import spread
from handlebench.report.content.styles import Style
from handlebench.runs import metrics

_PAPER, _INK, _FAINT, _GRID = "#ffffff", "#1f2328", "#656d76", "#e4e7eb"
_DARK = {_PAPER: "#0d1117", _INK: "#e6edf3", _FAINT: "#9198a1", _GRID: "#272d36"}
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "handlebench",
    "font.size": 9,
    "text.color": _INK,
    "axes.labelcolor": _FAINT,
    "axes.edgecolor": _GRID,
    "axes.facecolor": "none",
    "xtick.color": _FAINT,
    "ytick.color": _FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
# In inches.
_WIDTH, _LEFT, _RIGHT, _GUTTER, _HEAD = 10.0, 0.7, 0.2, 0.6, 0.4
_PANEL, _ABOVE, _BELOW, _LEGEND_ROW = 3.3, 0.35, 0.9, 0.21
_LONGEST_LABEL = 60
_TICK_STEPS = (1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_WHISKER_REACH = 2
"""A wider interval runs off the plot rather than flatten every line."""


def _plain(text: str) -> str:
    """Keeps matplotlib from reading $...$ as mathematics."""
    return wording.printable(text).replace("$", r"\$")


def _line_style(style: Style) -> dict[str, Any]:
    width = 1.0 if style.control else 1.4
    reach = max(abs(offset) for corner in style.marker for offset in corner)
    return {
        "color": style.colour,
        "linewidth": width,
        "linestyle": (0, style.dash) if style.dash else "-",
        "marker": [*style.marker, style.marker[0]],
        "markersize": (3.4 if style.control else 4.6) * reach,
        "markeredgewidth": 0.9,
        "markerfacecolor": _PAPER if style.hollow else style.colour,
    }


def _value_ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in _TICK_STEPS:
        ticks = [step * 10.0**decade for decade in decades for step in steps]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) >= 4:
            break
    return ticks


def _extent(points: list[Point]) -> tuple[float, float]:
    values = [point.value for point in points]
    low = min(max(low or value, value / _WHISKER_REACH) for value, low, _ in values)
    high = max(min(high or value, value * _WHISKER_REACH) for value, _, high in values)
    return low / 1.2, high * 1.3


def _draw_axes(axes: Any, chart: Chart, everything: list[Point]) -> None:
    """Logarithms are plotted on linear axes, which matplotlib lays out several times faster."""
    sizes = sorted({point.x for point in everything})
    left, right = math.log2(sizes[0]) - 0.5, math.log2(sizes[-1]) + 0.5
    low, high = _extent(everything)
    marked, ticks = spread(sizes, 8), _value_ticks(low, high)
    axes.set_xticks([math.log2(size) for size in marked], list(map(metrics.size_text, marked)))
    axes.set_yticks([math.log2(tick) for tick in ticks], list(map(wording.exact, ticks)))
    axes.set(xlim=(left, right), ylim=(math.log2(low), math.log2(high)))
    axes.set_xlabel(f"{chart.x_title} (log scale)")
    axes.set_ylabel(f"{chart.unit} (log scale)")
    axes.grid(axis="y", color=_GRID, linewidth=0.7)
    axes.set_axisbelow(True)
    for label, objects in chart.caches:
        if len(sizes) > 1 and left < (x := math.log2(objects)) < right:
            axes.axvline(x, color=_FAINT, linewidth=0.7, linestyle=(0, (4, 4)), zorder=1)
            place = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
            axes.text(x, 1.005, label, color=_FAINT, fontsize=7.5, **place)


def _draw_series(axes: Any, chart: Chart, styles: dict[str, Style], one_size: bool) -> None:
    """Series stand a little apart so that each whisker shows, and well apart with only one size."""
    left, right = axes.get_xlim()
    step = (0.6 if one_size else 0.03) * (right - left) / max(len(chart.series), 6)
    for index, (impl, points) in enumerate(chart.series.items()):
        style = styles[impl]
        shift = step * (index - (len(chart.series) - 1) / 2)
        xs = [math.log2(point.x) + shift for point in points]
        whiskers = [
            corner
            for x, (_, low, high) in zip(xs, (point.value for point in points), strict=True)
            if low and high
            for corner in ((x, math.log2(low)), (x, math.log2(high)), (math.nan, math.nan))
        ]
        if whiskers:
            axes.plot(*zip(*whiskers, strict=True), color=style.colour, linewidth=1.1, alpha=0.7)
        ys = [math.log2(point.value[0]) for point in points]
        axes.plot(xs, ys, zorder=2 if style.control else 3, **_line_style(style))


def _draw_legend(figure: Any, styles: dict[str, Style], labels: list[str], columns: int) -> None:
    from matplotlib.lines import Line2D

    samples = [Line2D([], [], **_line_style(style)) for style in styles.values()]
    legend = figure.legend(
        samples, ["-"] * len(samples), loc="lower center", ncol=columns, frameon=False,
        handlelength=3.2,
    )  # fmt: skip
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(_plain(label))


def _figure(title: str, rows: dict[str, list[Chart]], all_styles: dict[str, Style]) -> Any:
    from matplotlib.figure import Figure

    charts = [chart for row in rows.values() for chart in row]
    everything = [point for chart in charts for points in chart.series.values() for point in points]
    styles = {n: style for n, style in all_styles.items() if any(n in c.series for c in charts)}
    labels = [f"{n} (control)" if s.control else n[:_LONGEST_LABEL] for n, s in styles.items()]
    legend_rows = math.ceil(len(labels) / max(1, 150 // (max(map(len, labels)) + 9)))
    row_height = _ABOVE + _PANEL + _BELOW
    height = _HEAD + len(rows) * row_height + legend_rows * _LEGEND_ROW + 0.15
    figure = Figure(figsize=(_WIDTH, height), facecolor=_PAPER)

    def write(y: float, text: str, **look: Any) -> None:
        figure.text(_LEFT / _WIDTH, y / height, text, va="top", **look)

    write(height - 0.12, _plain(title), fontsize=12, fontweight="bold")
    for index, (run, row) in enumerate(rows.items()):
        bottom = height - _HEAD - (index + 1) * row_height + _BELOW
        width = (_WIDTH - _LEFT - _RIGHT + _GUTTER) / len(row) - _GUTTER
        for place, chart in enumerate(row):
            left = _LEFT + place * (width + _GUTTER)
            axes = figure.add_axes(
                (left / _WIDTH, bottom / height, width / _WIDTH, _PANEL / height)
            )
            axes.set_title(_plain(chart.title), loc="left", fontsize=9.5, y=1, pad=14)
            _draw_axes(axes, chart, everything)
            _draw_series(axes, chart, styles, len({point.x for point in everything}) == 1)
        note = textwrap.wrap(
            f"{run}. Whiskers are intervals across rounds. {row[-1].note}", 165, max_lines=3
        )
        write(bottom - 0.48, "\n".join(map(_plain, note)), fontsize=7.5, color=_FAINT)
    _draw_legend(figure, styles, labels, math.ceil(len(labels) / legend_rows))
    return figure


def _compact(tag: re.Match[str]) -> str:
    """Text between tags is left alone: it may be a name."""
    return re.sub(r"(\.\d\d)\d+", r"\1", re.sub(r"\s+", " ", tag[0]))


def _svg(figure: Any) -> str:
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = out.getvalue()
    svg = re.sub(r"<[^>]*>", _compact, re.sub(r">\s*\n\s*<", "><", svg[svg.index("<svg") :]))
    # The background is opaque, so the plot still reads if a page's theme is not the system's.
    rules = "".join(
        f'[style*="{part}: {light}"]{{{part}:{dark}!important}}'
        for light, dark in _DARK.items()
        for part in ("fill", "stroke")
    )
    return svg.replace("</style>", f"@media(prefers-color-scheme:dark){{{rules}}}</style>", 1)


def render(report: Report) -> Iterator[tuple[str, str]]:
    """Each plot's file name and text, with a row of panels for each run."""
    for part in report.parts:
        drawn = [
            (str(label) if len(report.labels) > 1 else label.machine, block)
            for label, blocks in zip(report.labels, part.columns, strict=False)
            for block in blocks
            if isinstance(block, Charts) and block.file and any(c.series for c in block.charts)
        ]
        if not drawn:
            continue
        import matplotlib

        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_SETTINGS)
            # Text stays text in the SVG, so the viewer's fonts supply what matplotlib's lack.
            warnings.filterwarnings("ignore", message=".*(Glyph|does not support)")
            rows = {run: block.charts for run, block in drawn}
            svg = _svg(_figure(f"{part.title}: time per operation", rows, report.styles))
        yield drawn[0][1].file, svg
