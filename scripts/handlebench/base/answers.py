"""Runs one of this project's C programs for its JSON answer (see impls/host/answer.h)."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handlebench.base import processes
from handlebench.base.errors import FAILURES, Finding


def answer_of(
    command: processes.Command,
    *,
    timeout: float | None = None,
    env: Mapping[str, str] | None = None,
) -> Any:
    """Raises the failure that the program named. Any other bad end is the plug-in's: a Finding."""
    with tempfile.TemporaryDirectory(prefix="handlebench-") as folder:
        answer, cause = Path(folder, "answer"), Path(folder, "answer.cause")
        try:
            done = processes.capture(
                [command[0], "--answer", answer, *command[1:]], timeout=timeout, env=env
            )
        except subprocess.TimeoutExpired:
            raise Finding(f"hung for {timeout:g} s") from None
        if done.returncode and cause.exists():
            failure = FAILURES.get(done.returncode, Finding)
            raise failure(cause.read_text(encoding="utf-8", errors="replace"))
        if done.returncode or not answer.exists():
            raise Finding(processes.why_it_failed(done))
        return json.loads(answer.read_bytes())
