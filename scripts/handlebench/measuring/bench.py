"""Starts hnd-bench, and reads what it leaves."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handlebench.base import paths, processes
from handlebench.base.errors import BadInput, MissingTool
from handlebench.measuring import google_benchmark
from handlebench.measuring.google_benchmark import Cell, Slice
from handlebench.measuring.session import Session, cause_of_death
from handlebench.runs import metrics
from handlebench.runs.results import Contender, Key, Stage


class Died(Exception):
    def __init__(self, suspect: Contender | None, cause: str) -> None:
        super().__init__(cause)
        self.suspect = suspect


@dataclass(frozen=True)
class Job:
    stage: Stage
    contenders: Sequence[Contender]
    seed: int

    def key(self, cell: Cell, metric: str) -> Key:
        workload = self.stage.workloads[0] if self.stage.trace else cell.workload
        return Key(self.contenders[cell.subject].name, workload, cell.mode, self.stage.size, metric)


@dataclass(frozen=True)
class Output:
    slices: dict[Cell, list[Slice]]
    notes: list[tuple[Cell, str, Any]]
    """Each is a cell, and a name with its value: skipped, wrong, checksum or a metric."""


def _arguments(session: Session, job: Job) -> list[str]:
    options = [("impl", session.spec(each)) for each in job.contenders]
    if job.stage.trace:
        options.append(("trace", str(session.folder / job.stage.trace)))
    else:
        options += [("size", str(job.stage.size)), *(("workload", w) for w in job.stage.workloads)]
    modes = {mode for w in job.stage.workloads for mode in metrics.modes_of(w, session.plan.modes)}
    options += [("mode", mode) for mode in sorted(modes)]
    options += [(name, str(value)) for name, value in session.plan.frame.items()]
    return [word for name, value in options for word in (f"--{name}", value)]


def _suspect(job: Job, scratch: Path) -> Contender | None:
    file = scratch / "suspect"
    number = int.from_bytes(file.read_bytes(), sys.byteorder) if file.exists() else 0
    return job.contenders[number - 1] if 0 < number <= len(job.contenders) else None


def run(
    session: Session, job: Job, scratch: Path, before: Sequence[str] = (), after: Sequence[str] = ()
) -> Output:
    """`scratch` is an empty folder. `before` is a tool to run under; `after` are more options."""
    own = ["--out", str(scratch), "--seed", str(job.seed), *_arguments(session, job), *after]
    command = [*before, paths.program("hnd-bench"), "--answer", scratch / "notes.json", *own]
    done = processes.capture(command, env=session.environment())
    if (cause := scratch / "notes.json.cause").exists():
        failure = MissingTool if done.returncode == MissingTool.exit_code else BadInput
        raise failure(cause.read_text(encoding="utf-8", errors="replace"))
    if not (scratch / "notes.json").exists():
        raise Died(_suspect(job, scratch), cause_of_death(done))
    notes = []
    for note in json.loads((scratch / "notes.json").read_bytes()):
        cell = Cell(note.pop("subject"), note.pop("workload"), note.pop("mode"))
        name, value = note.popitem()
        notes.append((cell, name, value))
    return Output(google_benchmark.slices(scratch / "benchmark.json"), notes)
