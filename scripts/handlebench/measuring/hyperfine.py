"""Times whole processes with hyperfine."""

import functools
import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from handlebench.base import paths, processes
from handlebench.base.errors import Finding


@functools.cache
def can_skip_the_shell() -> bool:
    """From version 1.13 on. Before that it runs a shell, and subtracts what an empty one takes."""
    return not processes.capture([paths.tool("hyperfine"), "-N", "--runs", "1", "true"]).returncode


def time_once(
    commands: Sequence[Sequence[str]], export: Path, timeout: float, env: Mapping[str, str]
) -> list[float]:
    """Each command's seconds. One run each: hyperfine's own repeats come one after the other, so
    they would blame the machine's drift on a command."""
    words = [
        paths.tool("hyperfine"),
        *["-N"] * can_skip_the_shell(),
        "--runs",
        "1",
        "--style",
        "none",
    ]
    done = processes.capture(
        [*words, "--export-json", export, *map(shlex.join, commands)], timeout=timeout, env=env
    )
    if done.returncode:
        raise Finding(f"hyperfine: {processes.why_it_failed(done)}")
    return [result["mean"] for result in json.loads(export.read_bytes())["results"]]
