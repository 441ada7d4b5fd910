"""Campaigns in which an engine's input is a threaded program and its schedule."""

import argparse
import hashlib
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from handlebench.base import paths
from handlebench.checking import threads
from handlebench.fuzzing.campaigns import Campaign, Outcome
from handlebench.plugins.implementations import Implementation

_PROGRAM = "hnd-threads"
_LEAST_SECONDS = 1
_SEEDS = 32


class Threaded:
    """An implementation that declares overlaps spends half of its share of the time on them."""

    def __init__(self, arguments: argparse.Namespace, chosen: Sequence[Implementation]) -> None:
        self._arguments = arguments
        self._chosen = [each for each in chosen if each.declaration.overlaps]
        self._share: float = arguments.time / len(chosen) / 2
        self.notes: dict[str, str] = {}
        """By implementation, what was done."""
        if self._chosen and self._share < _LEAST_SECONDS and not arguments.impl:
            needed = 2 * _LEAST_SECONDS * len(chosen)
            skipped = f"threads were not fuzzed: that needs --time {needed}, or an --impl"
            self.notes = {each.name: skipped for each in self._chosen}
            self._chosen = []
            print(skipped)
        self.seconds = self._share * len(self._chosen)

    def findings(
        self, engine: Callable[[Campaign], Outcome], seed: int, out: Path
    ) -> dict[str, str]:
        """By implementation. It stops at the first."""
        for each in self._chosen:
            answer = self._fuzz(threads.subject_of(each), engine, seed, out)
            verdict = threads.verdict_of(each.name, answer, self._arguments, out)
            if verdict["finding"]:
                return {each.name: verdict["finding"]}
            self.notes[each.name] = f"threads: {threads.summary(answer)}"
        return {}

    def _fuzz(
        self, subject: threads.Subject, engine: Callable[[Campaign], Outcome], seed: int, out: Path
    ) -> threads.Answer:
        options: threads.Options = [
            "--out",
            out,
            "--seed",
            str(seed),
            *threads.lasting(self._share),
        ]
        if subject.unseen or not (paths.PROGRAMS / f"{_PROGRAM}-{self._arguments.engine}").exists():
            return threads.run(subject, options)
        with tempfile.TemporaryDirectory(dir=out, prefix=".work-") as name:
            folder = Path(name).absolute()
            campaign = Campaign([subject.spec], folder, self._share, _random_inputs(folder, seed))
            campaign = replace(
                campaign, jobs=self._arguments.jobs, seed=seed, show_progress=True, program=_PROGRAM
            )
            try:
                outcome = engine(campaign)
            finally:
                for log in folder.glob("*.log"):
                    log.replace(out / f"threads-{log.name}")
            if not outcome.failures:
                return {"passed": True, "inputs": outcome.executions}
            saved = shutil.copyfile(outcome.failures[0], out / "failing-threaded-input")
        answer = threads.run(subject, options, ["--bytes", saved])
        if not answer["passed"] or "unseen" in answer:
            saved.unlink()
            return answer
        finding = f"FAILED: {saved} failed in the campaign but not alone; its log is beside it\n"
        return {"passed": False, "finding": finding}


def _random_inputs(folder: Path, seed: int) -> list[Path]:
    """Any bytes are a program. What they mean depends on the pool, so none is kept for later."""
    inputs = [folder / f"random-{number}" for number in range(_SEEDS)]
    for file in inputs:
        file.write_bytes(hashlib.sha512(f"{seed} {file.name}".encode()).digest())
    return inputs
