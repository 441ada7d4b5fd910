"""Argument types that several commands share."""

import argparse
import re
from collections.abc import Callable

_SUFFIXES = {"": 1, "k": 1 << 10, "m": 1 << 20}


def whole(least: int, most: int) -> Callable[[str], int]:
    """A whole number in a range; K and M mean 1,024 and 1,048,576."""

    def parse(text: str) -> int:
        match = re.fullmatch(r"([0-9]{1,30})([km]?)", text.lower().replace("_", ""))
        if not match or not least <= (value := int(match[1]) * _SUFFIXES[match[2]]) <= most:
            raise argparse.ArgumentTypeError(
                f"'{text}' is not a whole number from {least:,} to {most:,}"
            )
        return value

    return parse


def real(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if least <= float(text) <= most:
                return float(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from {least:g} to {most:g}")

    return parse


seed = whole(0, (1 << 64) - 1)
seconds = real(0.001, 1e7)
