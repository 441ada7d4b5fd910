"""Starting programs, and turning their exit codes into failures."""

import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from handlebench.base.errors import FAILURES, Finding

Command = Sequence[str | Path]
Completed = subprocess.CompletedProcess[str]
Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_MOST_AT_ONCE = 4

# Kept from the checker and the engines: a user's own settings could hide findings.
SANITIZER_SETTINGS = ("ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS")


def capture(
    command: Command, *, timeout: float | None = None, env: Mapping[str, str] | None = None
) -> Completed:
    """Runs to the end, without a shell. `env` adds to the environment."""
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        env={**os.environ, **(env or {})},
        check=False,
    )


def why_it_failed(done: Completed) -> str:
    if done.returncode == -signal.SIGINT:
        raise KeyboardInterrupt
    if done.returncode == -signal.SIGALRM:
        return "hung, or was too slow to wait for"
    lines = done.stderr.strip().splitlines()
    last = lines[-1].removeprefix("handlebench: ") if lines else ""
    if done.returncode < 0:
        return f"crashed ({signal.strsignal(-done.returncode)})" + (f": {last}" if last else "")
    return last or f"exited with code {done.returncode}"


def output_of(command: Command) -> str:
    """For a program that loads no plug-in, and so has standard output to itself."""
    done = capture(command)
    if done.returncode:
        raise FAILURES.get(done.returncode, Finding)(why_it_failed(done))
    return done.stdout


def side_by_side(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    """For programs whose results are counted, never for those that are timed."""
    pool = ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_AT_ONCE))
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
