"""Who leads where: the claims that sentences are made from, each checked against its table."""

from typing import NamedTuple

from handlebench.report.content.run import BRIEF_SIZES, Case, Run, spread
from handlebench.runs import analysis, intervals, metrics
from handlebench.runs.analysis import Figure
from handlebench.runs.intervals import Interval
from handlebench.runs.results import MEAN

_HEADLINES = ("resolve-random", "churn", "frame")
_PAUSED = 1.5


class Standing(NamedTuple):
    case: Case
    leader: Figure
    """The lowest time. It is the fastest only if nobody is close."""
    close: dict[str, str]
    """Those that are not shown to be slower, each with same or unclear."""
    behind: dict[str, Interval]
    """The others, by rising time, each with its time over the leader's."""


def headline_workloads(run: Run) -> list[str]:
    """Lookup, turnover and the mix of both; in their absence, whatever was timed."""
    timed = list(dict.fromkeys(case.workload for case in run.cases if not case.is_threaded))
    return list(dict.fromkeys([*(w for w in _HEADLINES if w in timed), *timed]))[: len(_HEADLINES)]


def unguarded(run: Run) -> list[str]:
    declared = (run.results.contender(name).declaration for name in run.rivals)
    return [each.name for each in declared if max(each.stale_horizon, each.create_horizon) <= 1]


def ruled_out(run: Run) -> list[str]:
    return list(run.advice["ruled_out"]) if run.advice else []


def ranked(run: Run) -> list[str]:
    """A bare index wins by doing less, so it is ranked only when there is little else."""
    out = ruled_out(run)
    fit = [impl for impl in run.rivals if impl not in out and run.results.contender(impl).usable]
    bare = unguarded(run)
    guarded = [impl for impl in fit if impl not in bare]
    return guarded if len(guarded) > 1 else fit


def _in_the_table(run: Run, figure: Figure) -> int | None:
    """Where its cell puts it: ahead of the baseline, level with it, or behind."""
    places = {"faster": -1, "same": 0, "slower": 1}
    return 0 if figure.key.impl == run.baseline else places.get(figure.verdict)


def _by_the_table(run: Run, other: Figure, leader: Figure) -> str | None:
    """What their cells, each against the baseline, already say about the pair."""
    its, leaders = _in_the_table(run, other), _in_the_table(run, leader)
    ahead = leaders in (-1, 0) or (leader.ratio is not None and leader.ratio.value <= 1)
    if (its == 1 and ahead) or (its == 0 and leaders == -1):
        return "slower"
    if its == leaders == 0:
        return "same"
    return "unclear" if run.baseline in (other.key.impl, leader.key.impl) else None


def of(run: Run, case: Case) -> Standing | None:
    """Where the table leaves a pair open, all pairs share the risk: the data picks the leader."""
    timed = list(filter(None, (run.figure(case.key(impl)) for impl in ranked(run))))
    if len(timed) < 2 or all(figure.rounds < 2 for figure in timed):
        return None
    leader, *others = sorted(timed, key=lambda figure: figure.value.value)
    standing, margin = Standing(case, leader, {}, {}), run.results.plan.margin
    for other in others:
        verdict = _by_the_table(run, other, leader)
        pairs = 1 if verdict else len(timed) * len(others) // 2
        ratio = analysis.between(run.results, other, leader, pairs)
        verdict = (verdict or intervals.verdict(ratio, margin)) if ratio else "unclear"
        if ratio and verdict == "slower":
            standing.behind[other.key.impl] = ratio
        else:
            standing.close[other.key.impl] = verdict
    return standing


def in_mode(run: Run, workload: str, mode: str) -> list[Standing]:
    """At the sizes of the short tables, and with the most threads."""
    cases = [case for case in run.cases if case[:2] == (workload, mode)]
    sizes = spread(run.sizes(workload, mode), BRIEF_SIZES)
    threads = max((case.threads for case in cases), default=1)
    quoted = (case for case in cases if case.size in sizes and case.threads == threads)
    return list(filter(None, (of(run, case) for case in quoted)))


def leading(run: Run, workload: str) -> list[Standing]:
    """In the first mode in which any two can be compared."""
    return next(filter(None, (in_mode(run, workload, mode) for mode in run.modes(workload))), [])


def at_fullest_size(run: Run, group: str, metric: str, workload: str) -> list[Figure]:
    """In rising order, at the largest of the sizes that most of the ranked reached."""
    impls = ranked(run)
    found = [
        figure
        for figure in run.group(group)
        if figure.key.metric.removeprefix(metrics.ESTIMATED) == metric
        and figure.key.workload == workload
        and figure.key.impl in impls
    ]
    sizes = [figure.key.size for figure in found]
    size = max(sizes, key=lambda each: (sizes.count(each), each), default=0)
    return sorted((f for f in found if f.key.size == size), key=lambda f: f.value.value)


def most_paused(run: Run) -> tuple[Figure, Figure] | None:
    """The typical time and the mean of the cell where rare pauses surely weigh most, if any."""
    pairs = [
        (typical, mean)
        for typical in run.group("time")
        if typical.key.impl in run.rivals
        and (mean := run.figure(typical.key._replace(metric=MEAN)))
        and mean.value.low > _PAUSED * typical.value.high
    ]
    pairs.sort(key=lambda pair: pair[1].value.low / pair[0].value.value)
    return pairs[-1] if pairs else None
