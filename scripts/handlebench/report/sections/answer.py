"""The run on one screen: cautions, the gate, whether the designs agreed, and who wins where."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from handlebench.plugins.implementations import HND_FOREVER, Declaration
from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Items, Section, Text
from handlebench.report.content.run import Run
from handlebench.report.sections import findings, standings
from handlebench.report.sections.standings import Standing
from handlebench.runs import analysis, gate, metrics
from handlebench.runs.results import INLINE

TITLE = "In short"
SCREEN_LINES = 24
_NAMED = 3
_NEAR = 1.25
_MUCH_MORE = 1.5
_FEW_SLOTS = 1 << 25


def cautions(run: Run) -> list[Items]:
    """What must be read before any figure."""
    found = analysis.cautions(run.results, run.figures)
    return [Items("Read this first", found, "warning")] if found else []


def gate_banner(run: Run, most: int | None) -> list[Items]:
    if not (judgement := gate.judge(run.results)):
        return []
    headline, *lines = gate.explain(judgement, most)
    tone = "bad" if judgement.failed else "warning" if judgement.doubtful else "good"
    return [Items(headline, [line.strip() for line in lines], tone)]


def _agreement(run: Run) -> str:
    rivals = [run.results.contender(name) for name in run.rivals]
    checks = {each.name: each.check for each in rivals if each.usable and each.check}
    others: dict[str, list[str]] = defaultdict(list)
    for each in rivals:
        if not each.check:
            others["not checked yet"].append(each.name)
        elif not each.usable:
            what = "wrong answers while timed" if each.wrong else "failed the check"
            others[f"{what}, so no figures"].append(each.name)
    said = [f"{wording.listed(names, _NAMED)}: {what}." for what, names in others.items()]
    if not checks:
        return " ".join(said)
    names = wording.listed(list(checks), _NAMED)
    extent = f"{sum(check['operations'] for check in checks.values()):,} checked operations"
    if cut := sum(check.get("cut_short", 0) for check in checks.values()):
        extent += f" ({wording.counted(cut, 'program')} cut short)"
    if verified := sum(each.verified for each in rivals if each.usable):
        extent += f" and {verified:,} answers at the timed sizes"
    if len(run.results.failures) > sum(bool(c.check and not c.usable) for c in rivals):
        return " ".join([*said, f"{names} passed {extent}, but the run then met failures."])
    if len(checks) == 1:
        return " ".join([*said, f"{names} agreed with the model on resolution, over {extent}."])
    who = names if said else "Both" if len(checks) == 2 else f"All {len(checks)} implementations"
    agreed = f"{who} agreed on resolution, as far as each promises, over {extent}."
    return " ".join([*said, agreed])


def _winners(run: Run, standing: Standing) -> str:
    """In the run's order, so that the same tie reads the same at every size."""
    front = [name for name in run.rivals if name in (standing.leader.key.impl, *standing.close)]
    if not standing.behind and set(standing.close.values()) == {"same"}:
        return "all level"
    # One that is far back, but too noisy to be called slower, must not read as a winner.
    times = {name: run.figure(standing.case.key(name)) for name in (*front, *standing.behind)}
    costs = {name: figure.value.value for name, figure in times.items() if figure}
    reach = min([_NEAR * standing.leader.value.value, *(costs[name] for name in standing.behind)])
    if not standing.behind or len(front) > _NAMED + 1 or any(costs[n] > reach for n in front):
        return "no clear leader"
    return wording.listed([findings.with_caveat(run, name) for name in front], joint="or")


def _fastest(run: Run, subject: str, found: list[Standing]) -> Iterator[str]:
    """A line for each mode: usually one."""
    for mode in dict.fromkeys(standing.case.mode for standing in found):
        places: dict[str, list[str]] = defaultdict(list)
        for standing in (each for each in found if each.case.mode == mode):
            case = standing.case
            if case.is_trace:
                place = "on " + case.workload.removeprefix(metrics.TRACE_PREFIX)
            elif case.is_threaded:
                place = f"on {case.workload}"
            else:
                place = "at " + metrics.size_text(case.size)
            places[_winners(run, standing)].append(place)
        said = "; ".join(
            f"{who} {wording.listed(where[:1] + [each[3:] for each in where[1:]])}"
            for who, where in places.items()
        )
        yield f"Fastest {subject}, {findings.how_called(mode)}: {said}."


def _quoted(run: Run) -> dict[str, list[Standing]]:
    quoted: dict[str, list[Standing]] = defaultdict(list)
    for workload in standings.headline_workloads(run):
        if workload in run.workloads():
            quoted[f"on {workload}"] = standings.leading(run, workload)
    for workload in dict.fromkeys(case.workload for case in run.cases):
        for each in [] if workload in run.workloads() else standings.leading(run, workload):
            threads = f"with {wording.counted(each.case.threads, 'thread')}"
            threads += f" at {metrics.size_text(each.case.size)}"
            quoted["on traces" if each.case.is_trace else threads].append(each)
    return quoted


def _not_inlined(run: Run) -> str | None:
    """With one such implementation, how it fares in a mode that it shares with the baseline."""
    if not (missing := list(run.not_inlined())):
        return None
    said = (
        f"Not inlined everywhere, so compared in another mode: {wording.listed(missing, _NAMED)}."
    )
    tally = Counter(
        figure.verdict
        for figure in run.group("time")
        if [figure.key.impl] == missing != [run.baseline]
        and figure.ratio
        and figure.key.mode == "single"
        and figure.key._replace(mode=INLINE) in run.results.not_inlined
    )
    counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
    return said + (f" Its single cells against {run.baseline}: {counts}." if tally else "")


def _smallest(run: Run) -> str | None:
    def winner(metric: str) -> tuple[str, str, int] | None:
        figures = standings.at_fullest_size(run, "memory", metric, "memory")
        if len(figures) < 2:
            return None
        first = figures[0]
        return findings.with_the_amount_of(first, figures), findings.amount(first), first.key.size

    if not (fresh := winner("bytes_per_object")):
        return None
    names, amount, size = fresh
    said = f"Smallest, freshly grown to {metrics.size_text(size)}: {names}, {amount} an object"
    aged = winner("bytes_after_churn")
    if aged and aged[0] != names and aged[2] == size:
        said += f"; after each is replaced 10 times: {aged[0]}, {aged[1]}"
    return said + "."


def _grave_losses(declared: Declaration) -> Iterator[str]:
    horizon = declared.stale_horizon
    if horizon != HND_FOREVER:
        if horizon > 1:
            yield f"dead handles return at reuse {wording.large_count(horizon)}"
        elif declared.create_horizon > 1:
            creates = wording.large_count(declared.create_horizon)
            yield f"dead handles return after {creates} creates"
        else:
            yield "no guard against dead handles"
    if "fixed-capacity" in declared.promises:
        yield "fixed capacity"
    elif "reuses-slots" not in declared.promises:
        yield "no promise to reuse slots"
    if 0 < declared.max_slots <= _FEW_SLOTS:
        yield f"at most {wording.large_count(declared.max_slots)} slots"


def _losses(run: Run, impl: str, quoted: list[Standing]) -> list[str]:
    """The gravest first."""
    declared = run.results.contender(impl).declaration
    losses = list(_grave_losses(declared))
    if skipped := [each.case for each in quoted if each.case.key(impl) in run.results.skipped]:
        case = skipped[0]
        size = wording.counted(case.threads, "thread") if case.is_threaded else ""
        losses.append(f"cannot run {case.workload} at {size or metrics.size_text(case.size)}")
    if behind := [standing for standing in quoted if impl in standing.behind]:
        worst = max(behind, key=lambda standing: standing.behind[impl].value)
        times, size = wording.times(worst.behind[impl].value), metrics.size_text(worst.case.size)
        losses.append(f"{times} the best time on {worst.case.workload} at {size}")
    memory = standings.at_fullest_size(run, "memory", "bytes_per_object", "memory")
    for figure in memory[len(memory) // 2 :]:
        if figure.key.impl == impl and figure.value.value > _MUCH_MORE * memory[0].value.value:
            losses.append(f"{findings.amount(figure)} an object, fresh")
    unchecked = {"foreign": "checks-owner", "forged": "rejects-forged"}
    if kinds := [kind for kind, promise in unchecked.items() if promise not in declared.promises]:
        partly = "foreign" in kinds and "checks-open-owner" in declared.promises
        kinds[0] = "closed pools'" if partly else kinds[0]
        losses.append(f"may accept {wording.listed(kinds, joint='or')} handles")
    if declared.handle_bytes > 8:
        losses.append(f"{declared.handle_bytes}-byte handles")
    return losses or ["nothing that this run shows"]


def _height(blocks: list[Block]) -> int:
    """In a terminal, with the section's title and a blank line between blocks."""
    lines = len(blocks)
    for block in blocks:
        if isinstance(block, Items):
            lines += len(wording.wrapped(block.title))
            lines += sum(len(wording.wrapped(item, "- ", "  ")) for item in block.items)
        elif isinstance(block, Text):
            lines += len(wording.wrapped(block.text))
    return lines


def _trade_offs(run: Run, quoted: list[Standing]) -> Iterator[list[Block]]:
    """What each gives up, in ever shorter forms. The leaders stay longest."""
    led = [standing.leader.key.impl for standing in quoted if not standing.close]
    impls = sorted(standings.ranked(run), key=lambda impl: -led.count(impl))
    losses = {impl: _losses(run, impl, quoted) for impl in impls}
    forms = [
        ("What each gives up", len(impls), None),
        ("The most that each gives up", len(impls), 3),
    ]
    for count in range(len(impls) - 1, 0, -1):
        forms.append((f"The most that {count} of the {len(impls)} give up", count, 3))
    for title, count, most in forms if impls else []:
        yield [
            Items(title, [f"{impl}: {'; '.join(losses[impl][:most])}." for impl in impls[:count]])
        ]


def section(run: Run, above: list[Block], the_rest: str) -> Section:
    """`above` shares the screen, and is part of the section."""
    quoted = _quoted(run)
    recommended = " ".join(run.advice["recommendation"][:2]) if run.advice else None
    said = [
        recommended,
        _agreement(run),
        findings.no_claim_on_time(run),
        *(line for on, found in quoted.items() for line in _fastest(run, on, found)),
        findings.rare_pauses(run),
        _smallest(run),
        _not_inlined(run),
        findings.not_ranked(run),
        "Only the designs that meet the needs are ranked." if standings.ruled_out(run) else None,
    ]
    head, tail = [*above, Items("", list(filter(None, said)))], [Text(the_rest, "note")]
    if run.results.plan.gated or run.advice:
        # The gate's lines, or the recommendation, say what matters there.
        return Section(TITLE, [*head, *tail])
    forms = _trade_offs(run, [standing for found in quoted.values() for standing in found])
    fitting = (form for form in forms if _height([*head, *form, *tail]) <= SCREEN_LINES)
    return Section(TITLE, [*head, *next(fitting, []), *tail])
