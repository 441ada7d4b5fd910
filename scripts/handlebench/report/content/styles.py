"""One look for each implementation. Colour is never the only cue: marker and dash differ too."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from handlebench.runs.results import CONTROLS, FLOOR, TWIN

Outline = tuple[tuple[float, float], ...]

# The first six are Okabe and Ito's, and most of the rest Paul Tol's. All show on white and black.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999933", "#aa4499"),
    *("#ee6677", "#44aa99", "#7f6fe0", "#a6611a", "#228833", "#ee3377", "#6699cc", "#cc3311"),
)
_DASHES = ((), (6.0, 2.5), (7.0, 2.0, 1.5, 2.0))
_PER_DASH = 6


def _polygon(radii: tuple[float, ...], corners: int, turn: float) -> Outline:
    angles = (math.tau * (corner / corners + turn) for corner in range(corners))
    return tuple(
        (round(radius * math.sin(angle), 2), round(radius * math.cos(angle), 2))
        for angle, radius in zip(angles, radii * corners, strict=False)
    )


_MARKERS = (
    _polygon((1,), 12, 0),
    _polygon((1.2,), 4, 1 / 8),
    _polygon((1.3,), 3, 0),
    _polygon((1.25,), 4, 0),
    _polygon((1.3,), 3, 1 / 2),
    _polygon((1.45, 0.65), 10, 0),
    _polygon((1.3,), 3, 1 / 4),
    _polygon((1.5, 0.55), 8, 1 / 8),
)


@dataclass(frozen=True)
class Style:
    index: int
    colour: str
    dash: tuple[float, ...]
    marker: Outline
    """Around the origin, with y upwards."""
    hollow: bool
    control: bool = False


def _contender(index: int) -> Style:
    lap, place = divmod(index, len(_COLOURS))
    return Style(
        index,
        _COLOURS[place],
        _DASHES[(place // _PER_DASH + lap) % len(_DASHES)],
        _MARKERS[(place + lap) % len(_MARKERS)],
        hollow=place >= len(_MARKERS),
    )


def assign(names: Iterable[str]) -> dict[str, Style]:
    """In order of first appearance, with the controls last, in grey."""
    unique = list(dict.fromkeys(names))
    contenders = [name for name in unique if name not in CONTROLS]
    styles = {name: _contender(index) for index, name in enumerate(contenders)}
    for name, grey, marker in ((TWIN, "#9a9fa6", _MARKERS[0]), (FLOOR, "#6e7781", _MARKERS[1])):
        if name in unique:
            styles[name] = Style(len(styles), grey, (1.5, 2.5), marker, hollow=True, control=True)
    return styles
