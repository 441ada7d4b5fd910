"""The rounds: those planned for every cell, then more where the answer is not clear yet."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from handlebench.base import catalog, terminal
from handlebench.base.errors import Finding
from handlebench.measuring import bench
from handlebench.measuring.google_benchmark import Slice
from handlebench.measuring.session import Session, stage_title
from handlebench.runs import analysis, gate, intervals, metrics
from handlebench.runs.results import FLOOR, MEAN, TIME, Contender, Key, Plan, Stage

# A gate has few open cells, whose rounds are quick.
_EXTRA_LOOKS, _GATE_LOOKS = 3, 5
_LARGE, _HUGE = 1 << 18, 1 << 22
# Up to this size, checking every object costs so little that every round does it.
_ALWAYS_AUDITED = 1 << 12


def _mean_cost(slices: Sequence[Slice], typical: float) -> float:
    """With every pause of the pool's own. The wait for a processor is known only roughly, so
    taking it out never makes a slice cheaper than a typical one."""
    total = sum(
        max(each.nanoseconds - each.preempted, min(each.nanoseconds, typical * each.operations))
        for each in slices
    )
    return total / sum(each.operations for each in slices)


def _record(session: Session, job: bench.Job, output: bench.Output, round_number: int) -> None:
    results = session.results
    bench.disqualify_the_wrong(session, job, output)
    cells = {
        key for each in job.contenders if each.usable for key in session.cells(each, job.stage)
    }
    for cell, name, value in output.notes:
        key = job.key(cell, TIME)
        if name == "verified":
            job.contenders[cell.subject].verified += value
        elif key in cells and name == "skipped":
            session.skip(key, value)
        elif key in cells and name.removeprefix(metrics.ESTIMATED) in metrics.METRICS:
            results.facts[key._replace(metric=name)] = round(value, 3)
    side_by_side = defaultdict[tuple[str, str], dict[Key, list[Slice]]](dict)
    for cell, slices in output.slices.items():
        if (key := job.key(cell, TIME)) in cells and key not in results.skipped:
            side_by_side[cell.workload, cell.mode][key] = slices
    for rows in side_by_side.values():
        costs = [[each.nanoseconds / each.operations for each in row] for row in rows.values()]
        for (key, slices), cost in zip(rows.items(), intervals.typical_costs(costs), strict=True):
            results.record(key, round_number, cost)
            # A cold slice is too short to hold a rare pause.
            if catalog.workload(key.workload).group != "cold":
                results.record(key._replace(metric=MEAN), round_number, _mean_cost(slices, cost))


def _attempt(session: Session, job: bench.Job, name: str | None = None) -> bench.Output:
    with tempfile.TemporaryDirectory(dir=session.folder, prefix=".round-") as scratch:
        output = bench.run(session, job, Path(scratch))
        if name:
            session.keep_raw(Path(scratch, "benchmark.json"), "benchmark", f"{name}.json")
            session.keep_raw(Path(scratch, "notes.json"), "benchmark", f"{name}.notes.json")
        return output


def _culprit(session: Session, job: bench.Job, death: bench.Died) -> Contender:
    """A process that died in the harness's own code was probably damaged earlier, by someone."""
    if death.suspect:
        return death.suspect
    for each in job.contenders:
        try:
            _attempt(session, replace(job, contenders=[each]))
        except bench.Died:
            return each
    raise Finding(f"hnd-bench {death} at {stage_title(job.stage)}, in no implementation's code")


def _run_round(session: Session, stage: Stage, round_number: int, only: Sequence[Key] = ()) -> None:
    """All of the stage, or `only` the workloads and modes of these cells."""
    name = session.job_name(stage, f"round{round_number}")
    if session.is_done(name):
        return
    workloads = [w for w in stage.workloads if not only or w in {key.workload for key in only}]
    modes = sorted({key.mode for key in only})
    audited = round_number > 0 and (stage.size > _ALWAYS_AUDITED or bool(stage.trace))
    chosen, started = replace(stage, workloads=workloads), time.monotonic()
    while contenders := session.taking_part(chosen):
        job = bench.Job(chosen, contenders, session.seed(name), modes, audited)
        try:
            _record(session, job, _attempt(session, job, name), round_number)
            break
        except bench.Died as death:
            culprit = _culprit(session, job, death)
            session.fail(f"{culprit.name} {death} at {stage_title(stage)}.")
            for key in session.cells(culprit, stage):
                session.skip(key, f"it {death}")
    session.round_seconds[session.job_name(stage)] = time.monotonic() - started
    session.save(name)


def _certain_rounds(plan: Plan, stage: Stage) -> int:
    """A large pool's rounds take seconds each, so the second half waits until all else is done."""
    return plan.rounds // 2 if plan.budget_seconds and stage.size >= _LARGE else plan.rounds


def run_planned_rounds(session: Session) -> None:
    """Sizes take turns, to spread each cell's rounds over time. A huge one needs no help with that,
    and its rounds are quicker in a row: a virtual machine's host takes idle memory away."""
    plan = session.plan
    groups = [("", [stage for stage in plan.stages if stage.size < _HUGE])]
    groups += [(f" at {stage_title(each)}", [each]) for each in plan.stages if each.size >= _HUGE]
    for where, stages in groups:
        count = max((_certain_rounds(plan, stage) for stage in stages), default=0)
        for number in range(count):
            terminal.progress(f"round {number + 1} of {count}{where}", number + 1, count)
            for stage in stages:
                if number < _certain_rounds(plan, stage):
                    _run_round(session, stage, number)


def _open_cells(session: Session) -> list[Key]:
    if judgement := gate.judge(session.results):
        return judgement.open_cells
    return [
        figure.key
        for figure in analysis.figures(session.results)
        if figure.key.metric == TIME
        and figure.key.impl != FLOOR
        and figure.ratio
        and figure.verdict == "unclear"
    ]


def _extend(session: Session, stage: Stage, cells: list[Key], numbers: range) -> None:
    """Stops early only for lack of time, never because of what the rounds show."""
    for number in numbers:
        last_took = session.round_seconds.get(session.job_name(stage), 0)
        if session.elapsed() + last_took >= session.plan.budget_seconds:
            return
        _run_round(session, stage, number, cells)


def _finish_large_stages(session: Session) -> None:
    plan = session.plan
    for stage in sorted(plan.stages, key=lambda each: each.size):
        numbers = range(_certain_rounds(plan, stage), plan.rounds)
        if numbers and session.elapsed() < plan.budget_seconds:
            terminal.progress(f"more rounds at {stage_title(stage)}", 1, 1)
        _extend(session, stage, [], numbers)
        missing = sum(not session.is_done(session.job_name(stage, f"round{n}")) for n in numbers)
        if missing:
            session.note(
                f"{stage_title(stage)} had {plan.rounds - missing} of the {plan.rounds} planned "
                "rounds, to stay within --budget."
            )


def run_extra_rounds(session: Session) -> None:
    """Doubles the rounds of unclear cells; intervals.risk_at pays for each further look."""
    plan = session.plan
    _finish_large_stages(session)
    for look in range(_GATE_LOOKS if plan.gated else _EXTRA_LOOKS):
        if session.elapsed() >= plan.budget_seconds or not (cells := _open_cells(session)):
            return
        numbers = range(plan.rounds << look, plan.rounds << look + 1)
        message = f"up to {numbers.stop} rounds for {len(cells)} unclear cells"
        terminal.progress(message, 1, 1)
        for stage in sorted(plan.stages, key=lambda each: each.size):
            here = (stage.size, stage.threads or 1)
            if own := [
                k for k in cells if (k.size, k.threads) == here and k.workload in stage.workloads
            ]:
                _extend(session, stage, own, numbers)
