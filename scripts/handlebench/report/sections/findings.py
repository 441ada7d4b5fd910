"""The run in a few sentences, each claiming only what its intervals support."""

from handlebench.report.content import wording
from handlebench.report.content.blocks import Items, Section, Text
from handlebench.report.content.run import Case, Run
from handlebench.report.sections import standings
from handlebench.report.sections.standings import Standing
from handlebench.runs import analysis, intervals, metrics
from handlebench.runs.analysis import Figure
from handlebench.runs.results import INLINE

_NAMED = 3
_CALLS = {INLINE: "inlined", "single": "single calls", "batch": "batch calls"}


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


def how_called(mode: str) -> str:
    return _CALLS.get(mode, mode)


def with_caveat(run: Run, impl: str) -> str:
    return f"{impl} (no guard against dead handles)" if impl in standings.unguarded(run) else impl


def _in_words(run: Run, standing: Standing) -> str:
    _, first, close, behind = standing
    leader = with_caveat(run, first.key.impl)
    time = f"{wording.timing(first.value.value)} ns/op"
    if not close:
        impl, ratio = next(iter(behind.items()))
        return (
            f"{leader} is fastest, at {time}; the next, {impl}, takes "
            f"{wording.times(ratio.value)} as long ({wording.span(ratio)})"
        )
    tied = wording.listed([with_caveat(run, impl) for impl in close], _NAMED)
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


def _speed(run: Run, found: list[Standing]) -> str | None:
    """At both ends of the sizes."""
    if not found:
        return None
    case = found[0].case
    said = [f"{case.workload}, {how_called(case.mode)}"]
    said[0] += f", {wording.counted(case.threads, 'thread')}." if case.is_threaded else "."
    for standing in found[:1] + found[1:][-1:]:
        size = metrics.size_text(standing.case.size)
        said.append(f"At {size} objects, {_in_words(run, standing)}.")
        if standing.leader.key in run.call_bound:
            said.append("The cost of the call hides the work there.")
    return " ".join(said)


def _cost_of_size(run: Run, workload: str) -> str | None:
    if run.baseline not in standings.ranked(run):
        return None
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


def amount(figure: Figure) -> str:
    estimated = figure.key.metric.startswith(metrics.ESTIMATED)
    return f"{'an estimated ' if estimated else ''}{wording.exact(figure.value.value)} B"


def with_the_amount_of(figure: Figure, figures: list[Figure]) -> str:
    return wording.listed([f.key.impl for f in figures if amount(f) == amount(figure)], _NAMED)


def _memory(run: Run, metric: str, when: str) -> str | None:
    figures = standings.at_fullest_size(run, "memory", metric, "memory")
    if not figures:
        return None
    ends = [f"{amount(f)} ({with_the_amount_of(f, figures)})" for f in (figures[0], figures[-1])]
    extent = f"from {ends[0]} to {ends[1]}" if ends[0] != ends[1] else ends[0]
    size = metrics.size_text(figures[0].key.size)
    return f"Memory, {when}. At {size} objects, the pool holds {extent} for each."


def rare_pauses(run: Run) -> str | None:
    if not (found := standings.most_paused(run)):
        return None
    typical, mean = found
    key = typical.key
    return (
        f"Rare pauses. On {key.workload} ({key.mode}, {metrics.size_text(key.size)}), {key.impl} "
        f"typically takes {wording.timing(typical.value.value)} ns/op, but its mean is "
        f"{wording.timing(mean.value.value)}."
    )


def _pauses(run: Run) -> str | None:
    """Said only when the longest pause is clearly longer than the shortest."""
    figures = standings.at_fullest_size(run, "latency", "latency_worst_ns", "create")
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


def not_ranked(run: Run) -> str | None:
    said = (*standings.ranked(run), *standings.ruled_out(run))
    bare = [impl for impl in standings.unguarded(run) if impl not in said]
    bare = [impl for impl in bare if run.results.contender(impl).usable]
    return (
        f"Not ranked: {wording.listed(bare)}, with no guard against dead handles." if bare else None
    )


def no_claim_on_time(run: Run) -> str | None:
    if not run.cases:
        return "Nothing has been timed."
    if all(figure.rounds < 2 for figure in run.group("time")):
        return "One round gives no intervals, so no difference in time can be claimed."
    return None


def _recommended(run: Run) -> str | None:
    if not run.advice:
        return None
    chosen, out = run.advice["recommended"], standings.ruled_out(run)
    said = f"{chosen} is the recommended design." if chosen else "No design meets the needs."
    return said + (f" These findings leave out the {len(out)} that were ruled out." if out else "")


def _speeds(run: Run) -> list[str | None]:
    headlines = standings.headline_workloads(run)
    threaded = dict.fromkeys(case.workload for case in run.cases if case.is_threaded)
    found = []
    for workload in (*headlines, *threaded):
        leading = standings.leading(run, workload)
        found.append(_speed(run, leading))
        # Batches are compared on the first workload only, which keeps this to a few sentences.
        wanted = {*run.leading_modes(workload), *(["batch"] if [workload] == headlines[:1] else [])}
        for mode in run.modes(workload):
            if leading and mode in wanted - {leading[0].case.mode}:
                found.append(_speed(run, standings.in_mode(run, workload, mode)))
    return found + [_cost_of_size(run, workload) for workload in headlines[:1]]


def sentences(run: Run) -> list[str]:
    untimed = no_claim_on_time(run)
    speeds: list[str | None] = [untimed] if untimed else _speeds(run)
    found = [
        _recommended(run),
        *speeds,
        not_ranked(run),
        _memory(run, "bytes_per_object", "freshly grown"),
        _memory(run, "bytes_after_churn", "after each object has been replaced 10 times"),
        _pauses(run),
        rare_pauses(run),
    ]
    return list(filter(None, found))


def section(run: Run) -> Section:
    said = sentences(run)
    return Section("Findings", [Items("", said)] if said else [])
