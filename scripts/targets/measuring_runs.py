"""What the parts of measuring.py share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from handlebench.runs import results
from handlebench.runs.results import Results

Rows = Iterator[Sequence[str]]
"""A table's heading, then its rows. A last cell of MISSED makes the script exit with 1."""


class Outcome(NamedTuple):
    run: Results
    exit_code: int
    seconds: float
    peak_bytes: int


def compare(*options: str, command: Sequence[str] = (), cache: str | None = None) -> Outcome:
    """`command` starts another handlebench than this one; `cache` replaces the user's own."""
    environment = {**os.environ, **({"XDG_CACHE_HOME": cache} if cache else {})}
    if command:
        del environment["PYTHONPATH"]
    with tempfile.TemporaryDirectory() as folder:
        words = [*(command or [sys.executable, "-m", "handlebench"]), "compare", *options]
        started = time.monotonic()
        child = subprocess.Popen(
            [*words, "--out", folder],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
        )
        said = child.stderr.read().decode(errors="replace") if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - started
        if child.returncode not in (0, 1) or "FAILED" in said:
            sys.exit(said)
        return Outcome(results.load(Path(folder)), child.returncode, seconds, usage.ru_maxrss << 10)


def repeated(flag: str, values: Iterable[object]) -> list[str]:
    return [word for value in values for word in (flag, str(value))]


def was_busy(run: Results) -> bool:
    return any("busy" in warning for warning in run.warnings)


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"
