"""Running the checker, for the commands that check, replay, fuzz, compare and advise."""

import argparse
import contextlib
import hashlib
import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from handlebench.base import files, paths, terminal
from handlebench.base.errors import BadInput
from handlebench.checking import launch, threads
from handlebench.plugins import implementations, ldd
from handlebench.plugins.implementations import Implementation

Verdict = dict[str, Any]
"""One implementation's entry in the checker's JSON, as docs/limits.md lists it."""

_GROWTH_TITLE = "handlebench growth"
# Advice checks a dozen candidates, so each gets a few seconds.
_ADVICE_LIVE, _ADVICE_REUSES, _ADVICE_WALK_SECONDS = 1 << 22, 1 << 29, 4


def flavour(*, sanitize: bool) -> str:
    """The one that plug-ins are built in: plain, where this build has no sanitizers."""
    return "sanitize" if sanitize and launch.has_sanitizers() else "timed"


def run(
    arguments: argparse.Namespace,
    options: launch.Options,
    *,
    sanitize: bool = True,
    earlier: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Runs the checker in front of the user, on their --impl or else on every built-in form."""
    if sanitize and not launch.has_sanitizers():
        launch.warn_of_no_sanitizers()
        sanitize = False
    chosen = implementations.resolve(arguments, flavour(sanitize=sanitize))
    specs = [word for each in chosen for word in ("--impl", each.spec)] if arguments.impl else []
    identical = ["--identical"] if getattr(arguments, "identical", False) else []
    after = [*implementations.repeat_options(arguments), *identical]
    commands = [
        *("--check-command", implementations.command_line(arguments, "check", *identical)),
        *("--replay-before", shlex.join([paths.command(), "replay"])),
        *("--replay-after", shlex.join(after if sanitize else [*after, "--no-sanitizers"])),
    ]
    program = "hnd-check-sanitize" if sanitize else "hnd-check"
    report = launch.run(
        program, [*specs, *identical, *commands, *options], show=True, earlier=earlier
    )
    unseen = {each.name: each.unsanitized for each in chosen if sanitize and not earlier}
    for verdict in report["verdicts"]:
        if code := unseen.get(verdict["name"]):
            text = f"the sanitizers cannot see into {', '.join(code)}"
            verdict["notes"].append({"label": "warning", "text": text})
    return report


def can_run_plain(arguments: argparse.Namespace) -> bool:
    """False, with a warning, if a module was built with sanitizers and has no source here."""
    try:
        implementations.resolve(arguments, "timed")
    except BadInput as refusal:
        terminal.warn(f"{refusal}; the long walks run with sanitizers, and may be cut short")
        return False
    return True


def passed(verdicts: Sequence[Verdict], arguments: argparse.Namespace) -> bool:
    return all(each["passed"] for each in verdicts) and not implementations.load_findings(arguments)


def _titled(path: Path, title: str) -> list[Path]:
    """The path itself, or the files under it, that start with these words."""
    found = []
    for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
        with file.open("rb") as stream:
            found += [file] if stream.read(len(title)) == title.encode() else []
    return found


def replay(
    path: Path, arguments: argparse.Namespace, out: Path | None, *, sanitize: bool = True
) -> list[Verdict]:
    """Runs a file, or all under a folder. With `out`, what fails is shrunk and saved there."""
    growth = _titled(path, _GROWTH_TITLE)
    threaded = _titled(path, threads.TITLE)
    verdicts = threads.replay(threaded, arguments, out)
    if path not in growth + threaded:
        options: launch.Options = ["--shrink", path, "--out", out] if out else ["--replay", path]
        verdicts += run(arguments, options, sanitize=sanitize)["verdicts"]
    if growth:
        # Each of them asks for the same counts.
        verdicts += run(arguments, ["--replay", growth[0]], sanitize=False)["verdicts"]
    return verdicts


def report_crash(file: Path, arguments: argparse.Namespace, out: Path) -> list[Verdict]:
    """Shrinks an engine's crash file, saves it in `out` as text, and prints the finding.

    Every verdict has passed if the file does not fail outside the engine."""
    return replay(file, arguments, out)


def _recalled(remembered: Path, implementation: Implementation) -> Verdict:
    """Each run has its own copy of a module, so the commands must name today's."""
    spec, verdict = json.loads(remembered.read_text("utf-8"))
    for gap in (each for each in verdict["gaps"] if each["command"]):
        gap["command"] = gap["command"].replace(shlex.quote(spec), shlex.quote(implementation.spec))
    return {**verdict, "name": implementation.name}


def _verify(
    implementation: Implementation, distances: Sequence[str], earlier: Verdict | None = None
) -> Verdict:
    name = implementation.declaration.declared_name
    module = Path(implementation.file)
    again = shlex.join([paths.command(), "check", "--impl", implementation.spec])
    code = (paths.program("hnd-check"), module, *ldd.libraries(module).values())
    code += tuple(paths.PROGRAMS.glob("hnd-threads")) if implementation.declaration.overlaps else ()
    parts = (*map(files.digest, code), name, *distances)
    key = hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
    remembered = paths.cache("checked") / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        return _recalled(remembered, implementation)

    # By file, or a built-in would be the checker's own copy; and relabelled, or it would clash.
    options = ["--impl", f"timed={module}:{name}", "--out", str(paths.cache("findings"))]
    options += ["--quick", "--check-command", again, *distances]
    # Gaps are worked out afresh, from all that has run.
    carried: dict[str, Any] | None = {"verdicts": [{**earlier, "gaps": []}]} if earlier else None
    verdict: Verdict = launch.run("hnd-check", options, show=False, earlier=carried)["verdicts"][0]
    if not earlier:
        threads.verify(implementation, verdict)
    if verdict["passed"]:
        files.write_atomically(remembered, json.dumps([implementation.spec, verdict]))
    else:
        label = f"FAILED: {implementation.name} breaks"
        verdict["finding"] = label + verdict["finding"].partition(" breaks")[2]
    return {**verdict, "name": implementation.name}


def verify(implementation: Implementation) -> Verdict:
    """`check --quick` of the very module that is timed. A pass is remembered."""
    return _verify(implementation, [])


def verify_at(implementation: Implementation, live: int, reuses: int) -> Verdict:
    """As `verify`, and with this many live objects and reuses of one slot, where it declares room.

    It stops at 2^22 objects and 2^29 reuses: most_live and held_reuses say how far it got."""
    quick = verify(implementation)
    live, reuses = min(live, _ADVICE_LIVE), min(reuses, _ADVICE_REUSES)
    distances = ["--live", str(live)] if live > quick["most_live"] else []
    distances += ["--reuses", str(reuses)] if reuses > quick["held_reuses"] else []
    if not quick["passed"] or not distances:
        return quick
    return _verify(implementation, [*distances, "--walk-seconds", str(_ADVICE_WALK_SECONDS)], quick)
