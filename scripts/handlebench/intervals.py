"""Intervals across rounds, and the verdicts that they support."""

import functools
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

RISK = 0.05

Rounds = Sequence[float | None]


class Interval(NamedTuple):
    """With fewer than two rounds, low is 0 and high is infinite."""

    value: float
    low: float
    high: float


@functools.cache
def _t_quantile(tail: float, freedom: int) -> float:
    from scipy.special import stdtrit

    return float(-stdtrit(freedom, tail))


def risk_at(rounds: int, planned: int) -> float:
    """The share of RISK that a cell may spend once it has had this many rounds.

    Unclear cells get more rounds, and are looked at again each time their number has doubled. Each
    look spends half of what is left, so all looks together stay within RISK.
    """
    look = max(0, math.ceil(math.log2(max(rounds, 1) / planned)))
    return RISK / 2.0 ** (look + 1)


def log_spread(values: Rounds) -> tuple[float, float, int]:
    """The mean of the logarithms, its standard error, and how many values there are."""
    logs = [math.log(value) for value in values if value is not None]
    mean = statistics.fmean(logs)
    if len(logs) < 2:
        return mean, math.inf, len(logs)
    variance = math.fsum((each - mean) ** 2 for each in logs) / (len(logs) - 1)
    return mean, math.sqrt(variance / len(logs)), len(logs)


def _around(mean: float, error: float, freedom: int, risk: float) -> Interval:
    reach = _t_quantile(risk / 2, freedom) * error if freedom > 0 else math.inf
    if reach > 100:
        return Interval(math.exp(mean), 0, math.inf)
    return Interval(math.exp(mean), math.exp(mean - reach), math.exp(mean + reach))


def geometric(values: Rounds, planned: int, cells: int = 1) -> Interval:
    """The geometric mean with a t interval, which holds for `cells` such intervals at once."""
    mean, error, count = log_spread(values)
    return _around(mean, error, count - 1, risk_at(count, planned) / cells)


def paired_ratio(top: Rounds, bottom: Rounds, planned: int, cells: int = 1) -> Interval | None:
    """Ratios are taken inside a round, so what slows a whole round cancels."""
    ratios = [a / b for a, b in zip(top, bottom, strict=False) if a and b]
    return geometric(ratios, planned, cells) if ratios else None


def unpaired_ratio(top: Rounds, bottom: Rounds, cells: int = 1) -> Interval:
    """Between two runs. The smaller one sets the degrees of freedom, to err on the wide side."""
    top_mean, top_error, top_count = log_spread(top)
    mean, error, count = log_spread(bottom)
    freedom = min(top_count, count) - 1
    return _around(top_mean - mean, math.hypot(top_error, error), freedom, RISK / cells)


def verdict(ratio: Interval, margin: float) -> str:
    if ratio.low > 1 + margin:
        return "slower"
    if ratio.high < 1 / (1 + margin):
        return "faster"
    if ratio.low >= 1 / (1 + margin) and ratio.high <= 1 + margin:
        return "same"
    return "unclear"
