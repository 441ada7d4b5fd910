"""The run in a few sentences, each claiming only what its intervals support."""

from handlebench.report.content import wording
from handlebench.report.content.blocks import Items, Section, Text
from handlebench.report.content.run import Case, Run
from handlebench.report.sections import overview, timing
from handlebench.runs import analysis, gate, intervals, metrics
from handlebench.runs.analysis import Figure
from handlebench.runs.results import CONTROLS

_NAMED = 3


def banners(run: Run) -> list[Items]:
    """What must be read before any figure."""
    cautions = analysis.cautions(run.results, run.figures)
    return [Items("Read this first", cautions, "warning")] if cautions else []


def gate_banner(run: Run) -> list[Items]:
    if not (judgement := gate.judge(run.results)):
        return []
    headline, *lines = gate.explain(judgement)
    doubtful = judgement.undecided or judgement.lost or not judgement.cells
    tone = "bad" if judgement.slower else "warning" if doubtful else "good"
    return [Items(headline, [line.strip() for line in lines], tone)]


def noise_floor(run: Run) -> Section:
    if not (noise := analysis.noise(run.figures)):
        return Section("Noise floor", [Text("Unknown: the baseline's twin has no timings.")])
    said = (
        f"Identical code (twin against {run.baseline}) differed by "
        f"{wording.percent(noise.typical_gap)} in a typical cell and by "
        f"{wording.percent(noise.worst_gap)} at worst. Of {wording.counted(noise.cells, 'cell')}, "
        f"it was wrongly called faster or slower in {noise.different}, and unclear in "
        f"{noise.unclear}."
    )
    return Section("Noise floor", [Text(said)])


def _unguarded(run: Run) -> list[str]:
    return [n for n in run.rivals if run.results.contender(n).declaration.stale_horizon <= 1]


def _ranked(run: Run) -> list[str]:
    """A bare index wins by doing less, so it is ranked only when there is little else."""
    guarded = [impl for impl in run.rivals if impl not in _unguarded(run)]
    return guarded if len(guarded) > 1 else run.rivals


def _with_caveat(run: Run, impl: str, case: Case) -> str:
    if impl in _unguarded(run):
        return f"{impl} (no guard against dead handles)"
    if case.mode == "batch" and impl in timing.batch_kernels(run):
        return f"{impl} (a SIMD kernel)"
    return impl


def standing(run: Run, case: Case) -> str | None:
    """Who leads one case. The risk is shared between all pairs, since the data picks the pair."""
    timed = list(filter(None, (run.figure(case.key(impl)) for impl in _ranked(run))))
    if len(timed) < 2:
        return None
    first, *others = sorted(timed, key=lambda figure: figure.value.value)
    pairs = len(timed) * len(others) // 2
    behind, close = {}, {}
    for other in others:
        ratio = analysis.ratio(run.results, other.key, first.key.impl, pairs)
        verdict = intervals.verdict(ratio, run.results.plan.margin) if ratio else "unclear"
        if ratio and verdict == "slower":
            behind[other.key.impl] = ratio
        else:
            close[other.key.impl] = verdict
    leader = _with_caveat(run, first.key.impl, case)
    time = f"{wording.number(first.value.value)} ns/op"
    if not close:
        impl, ratio = next(iter(behind.items()))
        return (
            f"{leader} is fastest, at {time}; the next, {impl}, takes "
            f"{wording.times(ratio.value)} as long ({wording.span(ratio)})"
        )
    tied = wording.listed([_with_caveat(run, impl, case) for impl in close], _NAMED)
    if set(close.values()) == {"same"}:
        sentence = f"{leader}, at {time}, is level with {tied}"
    else:
        sentence = f"this run cannot separate {leader}, at {time}, from {tied}"
    if behind:
        impl, ratio = list(behind.items())[-1]
        sentence += (
            f"; {impl} takes {wording.times(ratio.value)} as long as {first.key.impl} "
            f"({wording.span(ratio)})"
        )
    return sentence


def _speed(run: Run, workload: str, mode: str) -> str | None:
    """At both ends of the sizes."""
    sizes = run.sizes(workload, mode)
    cases = [Case(workload, mode, size) for size in dict.fromkeys((sizes[0], sizes[-1]))]
    said = [
        f"At {metrics.size_text(case.size)} objects, {sentence}."
        for case in cases
        if (sentence := standing(run, case))
    ]
    return f"{workload}, {mode} calls. {' '.join(said)}" if said else None


def _cost_of_size(run: Run, workload: str) -> str | None:
    mode = run.modes(workload)[0]
    sizes = run.sizes(workload, mode)
    small, large = (
        run.results.rounds.get(Case(workload, mode, size).key(run.baseline))
        for size in (sizes[0], sizes[-1])
    )
    if len(sizes) < 2 or not small or not large:
        return None
    ratio = intervals.unpaired_ratio(large, small)
    if intervals.verdict(ratio, run.results.plan.margin) != "slower":
        return None
    return (
        f"Size alone. {run.baseline} takes {wording.times(ratio.value)} as long "
        f"({wording.span(ratio)}) on {workload} at {metrics.size_text(sizes[-1])} objects as at "
        f"{metrics.size_text(sizes[0])}."
    )


def _at_fullest_size(run: Run, group: str, metric: str) -> list[Figure]:
    """In rising order, at the largest of the sizes that most implementations reached."""
    either = (metric, metrics.ESTIMATED + metric)
    found = [f for f in run.group(group) if f.key.metric in either and f.key.impl not in CONTROLS]
    sizes = [figure.key.size for figure in found]
    size = max(sizes, key=lambda each: (sizes.count(each), each), default=0)
    return sorted((f for f in found if f.key.size == size), key=lambda f: f.value.value)


def _amount(figure: Figure) -> str:
    estimated = figure.key.metric.startswith(metrics.ESTIMATED)
    return f"{'an estimated ' if estimated else ''}{wording.exact(figure.value.value)} B"


def _memory(run: Run) -> str | None:
    figures = _at_fullest_size(run, "memory", "bytes_per_object")
    if not figures:
        return None
    ends = []
    for amount in dict.fromkeys(map(_amount, (figures[0], figures[-1]))):
        impls = [figure.key.impl for figure in figures if _amount(figure) == amount]
        ends.append(f"{amount} ({wording.listed(impls, _NAMED)})")
    extent = f"from {ends[0]} to {ends[1]}" if len(ends) > 1 else ends[0]
    return f"Memory. At {metrics.size_text(figures[0].key.size)} objects, each costs {extent}."


def _pauses(run: Run) -> str | None:
    """Said only when the longest pause is clearly longer than the shortest."""
    figures = _at_fullest_size(run, "latency", "latency_worst_ns")
    figures = [figure for figure in figures if figure.key.workload == "create"]
    if len(figures) < 2:
        return None
    least, most = figures[0], figures[-1]
    pairs = len(figures) * (len(figures) - 1) // 2
    ratio = analysis.ratio(run.results, most.key, least.key.impl, pairs)
    if not ratio or intervals.verdict(ratio, run.results.plan.margin) != "slower":
        return None
    return (
        f"Pauses. At {metrics.size_text(most.key.size)} objects, the worst single create takes "
        f"about {wording.pause(most.value.value)} in {most.key.impl} and "
        f"{wording.pause(least.value.value)} in {least.key.impl}."
    )


def sentences(run: Run) -> list[str]:
    headlines = overview.headline_workloads(run.cases)
    if not run.cases:
        found: list[str | None] = ["Nothing has been timed."]
    elif all(figure.rounds < 2 for figure in run.group("time")):
        found = ["One round gives no intervals, so no difference in time can be claimed."]
    else:
        # Batches are compared on the first workload only, which keeps this to a few sentences.
        pairs = [(headlines[0], mode) for mode in run.modes(headlines[0])]
        pairs += [(workload, run.modes(workload)[0]) for workload in headlines[1:]]
        found = [*(_speed(run, *pair) for pair in pairs), _cost_of_size(run, headlines[0])]
        if unranked := [impl for impl in run.rivals if impl not in _ranked(run)]:
            found.append(
                f"Not ranked: {wording.listed(unranked)}, with no guard against dead handles."
            )
    if failed := [each.name for each in run.results.contenders if not each.usable]:
        found.append(f"{wording.listed(failed)} failed the check, and got no figures.")
    return list(filter(None, [*found, _memory(run), _pauses(run)]))


def section(run: Run) -> Section:
    said = sentences(run)
    return Section("Findings", [Items("", said)] if said else [])
