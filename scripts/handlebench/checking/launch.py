"""Starts hnd-check and hnd-infer, whose exit code 1 comes with an answer."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from handlebench.base import paths, processes, terminal
from handlebench.base.errors import FAILURES, Finding, MissingTool

Options = Sequence[str | Path]

_START_SECONDS = 20
_ADDRESS_RANDOMISATION = (
    "Older sanitizers fail at random where vm.mmap_rnd_bits is 32: "
    "use clang 17 or later, or `sysctl vm.mmap_rnd_bits=28`"
)


def has_sanitizers() -> bool:
    return (paths.PROGRAMS / "hnd-check-sanitize").is_file()


def warn_of_no_sanitizers() -> None:
    warning = "this build has no sanitizers, so fewer memory faults will show"
    terminal.warn("\n".join(filter(None, (warning, paths.why_unbuilt("sanitize")))))


def _why_it_did_not_start(program: Path) -> str:
    try:
        again = processes.capture([program, "--help"], timeout=_START_SECONDS / 4)
    except subprocess.TimeoutExpired:
        return f"it hangs. {_ADDRESS_RANDOMISATION}"
    if again.returncode and again.stderr.strip() and "DEADLYSIGNAL" not in again.stderr:
        return " ".join(again.stderr.split()[:60])
    return f"it crashed or hung. {_ADDRESS_RANDOMISATION}"


def _environment() -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if k not in processes.SANITIZER_SETTINGS}
    # Huge pages take a quarter off a walk over millions of objects.
    return {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} | kept


def _wait(process: "subprocess.Popen[bytes]", started: Path) -> int:
    try:
        return process.wait(_START_SECONDS)
    except subprocess.TimeoutExpired:
        if not started.exists():
            process.kill()
        return process.wait()


def run(
    name: str, options: Options, *, show: bool, earlier: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Its answer, going on from an `earlier` one. With `show`, what it prints reaches the user."""
    program = paths.program(name)
    with tempfile.TemporaryDirectory(dir=paths.cache("scratch")) as scratch:
        answer, cause, started, carried = (
            Path(scratch, f"answer{suffix}") for suffix in ("", ".cause", ".started", ".earlier")
        )
        if earlier:
            carried.write_text(json.dumps(earlier), encoding="ascii")
            options = ["--earlier", carried, *options]
        output = None if show else subprocess.DEVNULL
        with subprocess.Popen(
            [program, "--answer", answer, *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=_environment(),
        ) as process:
            code = _wait(process, started)
        if cause.exists():
            raise FAILURES.get(code, Finding)(cause.read_text("utf-8", errors="replace"))
        if not started.exists():
            raise MissingTool(f"{name} cannot start: {_why_it_did_not_start(program)}")
        if code not in (0, 1) or not answer.exists():
            raise MissingTool(f"{name} ended with code {code}, and gave no verdict")
        found: dict[str, Any] = json.loads(answer.read_bytes())
        return found
