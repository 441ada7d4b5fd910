"""The rounds: those planned for every cell, then more where the answer is not clear yet."""

import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from handlebench.base import terminal
from handlebench.base.errors import Finding
from handlebench.measuring import bench
from handlebench.measuring.session import Session, stage_title
from handlebench.runs import analysis, gate, intervals, metrics
from handlebench.runs.results import FLOOR, TIME, Contender, Key, Stage

_EXTRA_LOOKS = 3
_HUGE = 1 << 22


def _record(session: Session, job: bench.Job, output: bench.Output, round_number: int) -> None:
    results = session.results
    for cell, name, value in output.notes:
        key = job.key(cell, TIME)
        if name == "wrong":
            session.fail(f"{key.impl} on {key.workload} at {key.size:,} objects: {value}.")
        if name in ("wrong", "skipped"):
            session.skip(key, value)
        elif name in metrics.METRICS:
            results.facts[key._replace(metric=name)] = round(value, 3)
    side_by_side = defaultdict[tuple[str, str], dict[Key, list[float]]](dict)
    for cell, slices in output.slices.items():
        if (key := job.key(cell, TIME)) not in results.skipped:
            costs = [each.nanoseconds / each.operations for each in slices]
            side_by_side[cell.workload, cell.mode][key] = costs
    for rows in side_by_side.values():
        for key, cost in zip(rows, intervals.typical_costs(list(rows.values())), strict=True):
            results.record(key, round_number, cost)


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


def _run_round(session: Session, stage: Stage, workloads: list[str], round_number: int) -> None:
    name = session.job_name(stage, f"round{round_number}")
    if session.is_done(name):
        return
    chosen, started = replace(stage, workloads=workloads), time.monotonic()
    while contenders := session.taking_part(chosen):
        job = bench.Job(chosen, contenders, session.seed(name))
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


def run_planned_rounds(session: Session) -> None:
    """Sizes take turns, to spread each cell's rounds over time. A huge one needs no help with that,
    and its rounds are quicker in a row: a virtual machine's host takes idle memory away."""
    plan = session.plan
    groups = [("", [stage for stage in plan.stages if stage.size < _HUGE])]
    groups += [(f" at {stage_title(each)}", [each]) for each in plan.stages if each.size >= _HUGE]
    for where, stages in groups:
        for number in range(plan.rounds if stages else 0):
            message = f"round {number + 1} of {plan.rounds}{where}"
            terminal.progress(message, number + 1, plan.rounds)
            for stage in stages:
                _run_round(session, stage, stage.workloads, number)


def _open_cells(session: Session) -> list[Key]:
    if judgement := gate.judge(session.results):
        return [] if judgement.slower else list(judgement.undecided)
    return [
        figure.key
        for figure in analysis.figures(session.results)
        if figure.key.metric == TIME
        and figure.key.impl != FLOOR
        and figure.ratio
        and figure.verdict == "unclear"
    ]


def _extend(session: Session, stage: Stage, workloads: list[str], numbers: range) -> None:
    """Stops early only for lack of time, never because of what the rounds show."""
    for number in numbers:
        last_took = session.round_seconds.get(session.job_name(stage), 0)
        if session.elapsed() + last_took >= session.plan.budget_seconds:
            return
        _run_round(session, stage, workloads, number)


def run_extra_rounds(session: Session) -> None:
    """Doubles the rounds of unclear cells; intervals.risk_at pays for each further look."""
    plan = session.plan
    for look in range(_EXTRA_LOOKS):
        if session.elapsed() >= plan.budget_seconds or not (cells := _open_cells(session)):
            return
        numbers = range(plan.rounds << look, plan.rounds << look + 1)
        message = f"up to {numbers.stop} rounds for {len(cells)} unclear cells"
        terminal.progress(message, 1, 1)
        unclear = {(key.workload, key.size) for key in cells}
        for stage in sorted(plan.stages, key=lambda each: each.size):
            if workloads := [w for w in stage.workloads if (w, stage.size) in unclear]:
                _extend(session, stage, workloads, numbers)
