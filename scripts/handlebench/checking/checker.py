"""Running the checker, for the commands that check, replay, fuzz and compare."""

import argparse
import contextlib
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from handlebench.base import files, paths, processes, terminal
from handlebench.base.errors import BadInput, Failure, Finding, MissingTool
from handlebench.plugins import implementations, ldd
from handlebench.plugins.implementations import Implementation

Verdict = dict[str, Any]
"""One implementation's entry in the checker's JSON, as docs/checking.md lists it."""

SEEDS = paths.CORPUS / "seeds-v1"
"""The seed corpus, named after the version of the byte encoding."""

_FAILURES: dict[int, type[Failure]] = {2: BadInput, 3: MissingTool}


def _run(program: Path, options: Sequence[str | Path], *, show: bool) -> dict[str, Any]:
    """The checker's JSON. With `show`, what it prints goes to the user as it comes."""
    sys.stdout.flush()
    with tempfile.TemporaryDirectory(dir=paths.cache("scratch")) as scratch:
        answer, cause = Path(scratch, "answer"), Path(scratch, "answer.cause")
        output = None if show else subprocess.DEVNULL
        code = subprocess.call(
            [program, "--answer", answer, *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={k: v for k, v in os.environ.items() if k not in processes.SANITIZER_SETTINGS},
        )
        if code not in (0, 1) or not answer.exists():
            why = cause.read_text("utf-8", errors="replace") if cause.exists() else ""
            raise _FAILURES.get(code, Finding)(why or f"{program.name} ended with code {code}")
        report: dict[str, Any] = json.loads(answer.read_bytes())
        return report | {"seed": int(report["seed"])}


def flavour(*, sanitize: bool) -> str:
    """The one that plug-ins are built in: plain, where this build has no sanitizers."""
    return "sanitize" if sanitize and (paths.PROGRAMS / "hnd-check-sanitize").is_file() else "timed"


def run(
    arguments: argparse.Namespace, options: Sequence[str | Path], *, sanitize: bool = True
) -> dict[str, Any]:
    """Runs the checker in front of the user, on their --impl or else on every built-in form."""
    if sanitize and flavour(sanitize=True) == "timed":
        terminal.warn("this build has no sanitizers, so fewer memory faults will show")
        sanitize = False
    chosen = implementations.resolve(arguments, flavour(sanitize=sanitize))
    specs = [word for each in chosen for word in ("--impl", each.spec)] if arguments.impl else []
    replay = [
        *("--replay-before", shlex.join([paths.command(), "replay"])),
        *("--replay-after", shlex.join(implementations.repeat_options(arguments))),
    ]
    program = paths.program("hnd-check-sanitize" if sanitize else "hnd-check")
    return _run(program, [*specs, *replay, *options], show=True)


def passed(verdicts: Sequence[Verdict], arguments: argparse.Namespace) -> bool:
    return all(each["passed"] for each in verdicts) and not implementations.load_findings(arguments)


def report_crash(file: Path, arguments: argparse.Namespace, out: Path) -> list[Verdict]:
    """Shrinks an engine's crash file, saves it in `out` as text, and prints the finding.

    Every verdict has passed if the file does not fail outside the engine."""
    return list(run(arguments, ["--shrink", file, "--out", out])["verdicts"])


def verify(implementation: Implementation) -> Verdict:
    """The default check of the very module that is timed. A pass is remembered."""
    checker = paths.program("hnd-check")
    name = implementation.declaration.declared_name
    module = Path(implementation.file)
    parts = (*map(files.digest, (checker, module, *ldd.libraries(module).values())), name)
    key = hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
    remembered = paths.cache("checked") / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        return {**json.loads(remembered.read_text("utf-8")), "name": implementation.name}

    # By file, or a built-in would be the checker's own copy; and relabelled, or it would clash.
    spec = f"timed={implementation.file}:{name}"
    options = ["--impl", spec, "--out", str(paths.cache("findings"))]
    verdict: Verdict = _run(checker, options, show=False)["verdicts"][0]
    if verdict["passed"]:
        files.write_atomically(remembered, json.dumps(verdict))
    else:
        label = f"FAILED: {implementation.name} breaks"
        verdict["finding"] = label + verdict["finding"].partition(" breaks")[2]
    return {**verdict, "name": implementation.name}
