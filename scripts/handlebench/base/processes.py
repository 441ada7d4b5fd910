"""Starting programs, and turning their exit codes into failures."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from handlebench.base.errors import BadInput, Failure, Finding, MissingTool

Command = Sequence[str | Path]
Completed = subprocess.CompletedProcess[str]

# Kept from the checker and the engines: a user's own settings could hide findings.
SANITIZER_SETTINGS = ("ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS")

_FAILURES: dict[int, type[Failure]] = {2: BadInput, 3: MissingTool}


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
    lines = done.stderr.strip().splitlines()
    last = lines[-1].removeprefix("handlebench: ") if lines else ""
    if done.returncode < 0:
        return f"crashed ({signal.strsignal(-done.returncode)})" + (f": {last}" if last else "")
    return last or f"exited with code {done.returncode}"


def output_of(command: Command, *, timeout: float | None = None) -> str:
    """The output of one of this project's programs, or the failure that its exit code means."""
    try:
        done = capture(command, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Finding(f"{Path(command[0]).name} hung for {timeout:g} s") from None
    if done.returncode:
        raise _FAILURES.get(done.returncode, Finding)(why_it_failed(done))
    return done.stdout
