"""Measures the long walks and infer against their targets. Each part writes results/limits/PART.md.

scripts/targets/limits faults      whether check finds the far faults, and spares their honest twins
scripts/targets/limits check       the verdict and time of check on each strategy and peer
scripts/targets/limits exhaustive  the same for the exhaustive search
scripts/targets/limits infer       what infer finds for each, against its declaration, and its time
scripts/targets/limits clock:NAME  all three commands by the clock, for an idle machine

PART:NAME,NAME measures only those implementations. The soaked fault is measured only when named.
"""

import json
import os
import re
import resource
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from handlebench.base import files, paths, processes
from handlebench.checking import summaries
from handlebench.plugins import implementations, peers
from handlebench.plugins.implementations import Declaration

CHECK_SECONDS, EXHAUSTIVE_SECONDS, INFER_SECONDS = 15, 30, 60
USUAL_CYCLES, USUAL_LIVE = 1 << 27, 1 << 22
FAR = paths.PROGRAMS / "tests" / "far.so"
Report = Iterator[str]


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"


def command(*words: str | Path) -> tuple[processes.Completed, float]:
    """The command's outcome, and the CPU seconds that it and its children took."""
    print(*words, file=sys.stderr)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = processes.capture([sys.executable, paths.ROOT / "scripts" / "launch.py", *words])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check(scratch: Path, *words: str) -> tuple[dict[str, Any], float]:
    out = Path(tempfile.mkdtemp(dir=scratch), "out")
    _, seconds = command("check", *words, "--out", out)
    return json.loads((out / "check.json").read_text())["verdicts"][0], seconds


def shipped(names: Sequence[str]) -> list[Declaration]:
    found = implementations.describe(names)
    if not names and peers.built():
        found += implementations.describe(peers.built())
    return [each.declaration for each in found]


def faults(scratch: Path, names: Sequence[str]) -> Report:
    rows, wrong = [["Pool", "Must say", "Says", "Steps", "Replays"]], 0
    for each in implementations.describe([str(FAR)]):
        expected, *options = each.declaration.summary.split()
        if each.name not in names if names else "--soak" in options:
            continue
        verdict, _ = check(scratch, "--impl", each.spec, *options)
        replay = re.search(r"Replay: \S+ (.*)", verdict["finding"] or "")
        replays = bool(replay and command(*shlex.split(replay[1]))[0].returncode == 1)
        said = verdict["broken"] or "honest"
        wrong += said != expected or replays != (said != "honest")
        steps = str(verdict["steps"] or "")
        rows.append([each.name, each.declaration.summary, said, steps, "yes" * replays])
    yield f"{len(rows) - 1 - wrong} of {len(rows) - 1} verdicts are right: {met(not wrong)}."
    yield summaries.table(rows)


def notes(verdict: dict[str, Any], *labels: str) -> str:
    return "; ".join(note["text"] for note in verdict["notes"] if note["label"] in labels)


def check_shipped(scratch: Path, names: Sequence[str]) -> Report:
    rows = [["Implementation", "CPU s", "Passed", "Not reached", "Cut short, and weaknesses"]]
    worst, accused = 0.0, 0
    for declared in shipped(names):
        verdict, seconds = check(scratch, "--impl", declared.name)
        worst, accused = max(worst, seconds), accused + (not verdict["passed"])
        gaps = "; ".join(gap["what"] for gap in verdict["gaps"])
        remarks = notes(verdict, "cut short", "weakness")
        rows.append([declared.name, f"{seconds:.1f}", verdict["broken"] or "yes", gaps, remarks])
    yield (
        f"None is accused: {met(not accused)}. At most {CHECK_SECONDS} CPU seconds each, for the "
        f"whole command: {met(worst <= CHECK_SECONDS)}."
    )
    yield summaries.table(rows)


def exhaustive(scratch: Path, names: Sequence[str]) -> Report:
    rows, worst, complete = [["Implementation", "CPU s", "Passed", "Searches"]], 0.0, True
    # The search alone, after programs that are said to have run.
    (earlier := scratch / "earlier.json").write_text('{"verdicts": [{}]}')
    for declared in shipped(names):
        spec = implementations.describe([declared.name])[0].spec
        search: list[str | Path] = ["--impl", spec, "--earlier", earlier, "--quick", "--exhaustive"]
        processes.capture([paths.program("hnd-check"), *search, "--json", scratch / "search.json"])
        (verdict,) = json.loads((scratch / "search.json").read_text())["verdicts"]
        worst = max(worst, verdict["seconds"])
        complete &= verdict["passed"] and "exhaustive" not in json.dumps(verdict["gaps"])
        searches = notes(verdict, "exhaustive", "cut short")
        seconds = f"{verdict['seconds']:.1f}"
        rows.append([declared.name, seconds, verdict["broken"] or "yes", searches])
    yield (
        f"Every search ends, and passes: {met(complete)}. At most {EXHAUSTIVE_SECONDS} CPU seconds "
        f"each: {met(worst <= EXHAUSTIVE_SECONDS)}."
    )
    yield summaries.table(rows)


def clock(scratch: Path, names: Sequence[str]) -> Report:
    def seconds(*words: str) -> float:
        start = time.monotonic()
        command(*words, "--out", Path(tempfile.mkdtemp(dir=scratch), "out"))[0].check_returncode()
        return time.monotonic() - start

    limits = (CHECK_SECONDS, EXHAUSTIVE_SECONDS, INFER_SECONDS)
    rows = [["Implementation", "check", "--exhaustive, more", "infer"]]
    for declared in shipped(names):
        plain = seconds("check", "--impl", declared.name)
        more = seconds("check", "--impl", declared.name, "--exhaustive") - plain
        taken = zip((plain, more, seconds("infer", "--impl", declared.name)), limits, strict=True)
        rows.append([declared.name, *(f"{s:.1f} of {most}: {met(s <= most)}" for s, most in taken)])
    yield "Seconds by the clock, of one run of each whole command."
    yield summaries.table(rows)


def differences(declared: Declaration, found: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What infer missed or got wrong within its reach, and the promises that only it gives."""
    wrong = [name for name in declared.promises if name not in found["promises"]]
    wrong += [name for name in declared.overlaps if name not in found["overlaps"]]
    turns = declared.spare_slots + 1 if declared.spare_slots > 1 else 1
    within_reach = {
        "stale_horizon": declared.stale_horizon * turns <= USUAL_CYCLES,
        "max_lifetimes": declared.max_lifetimes * turns <= USUAL_CYCLES,
        "max_slots": declared.max_slots <= USUAL_LIVE,
    } | dict.fromkeys(("spare_slots", "only_capacity", "min_capacity", "max_pools"), True)
    for field, near in within_reach.items():
        value = getattr(declared, field)
        if found[field] != value and (near or found[field] > value):
            wrong.append(f"{field} {found[field]:,} for {value:,}")
    more = [name for name in found["promises"] if name not in declared.promises]
    return wrong, more + [name for name in found["overlaps"] if name not in declared.overlaps]


def infer(scratch: Path, names: Sequence[str]) -> Report:
    rows = [["Implementation", "CPU s", "Horizon", "Missed or wrong", "Held, and not declared"]]
    worst, missed = 0.0, 0
    for declared in shipped(names):
        words = ["--impl", declared.name, "--json", "--out", str(scratch / declared.name)]
        done, seconds = command("infer", *words)
        found = json.loads(done.stdout)
        wrong, more = differences(declared, found)
        worst, missed = max(worst, seconds), missed + bool(wrong)
        horizon = found["limits"].get("stale_horizon", {})
        forever = found["stale_horizon"] == implementations.HND_FOREVER
        reuses = "forever" if forever else f"{found['stale_horizon']:,}"
        reuses += "" if horizon.get("found") else " or more"
        rows.append([declared.name, f"{seconds:.1f}", reuses, ", ".join(wrong), ", ".join(more)])
    yield (
        f"Every declaration is recovered, as far as it lies within reach: {met(not missed)}. "
        f"At most {INFER_SECONDS} CPU seconds each: {met(worst <= INFER_SECONDS)}."
    )
    yield summaries.table(rows)


PARTS = {
    "faults": faults,
    "check": check_shipped,
    "exhaustive": exhaustive,
    "infer": infer,
    "clock": clock,
}


def main(wanted: Sequence[str]) -> int:
    if not wanted or any(each.partition(":")[0] not in PARTS for each in wanted):
        print(__doc__, file=sys.stderr)
        return 2
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    for each in wanted:
        part, _, names = each.partition(":")
        with tempfile.TemporaryDirectory() as scratch:
            paragraphs = list(PARTS[part](Path(scratch), names.split(",") if names else []))
        machine = (
            f"`scripts/targets/limits {each}` on {os.cpu_count()} cores of "
            f"{model[1] if model else 'an unknown processor'}, at a load average of "
            f"{os.getloadavg()[1]:.1f}."
        )
        text = "\n\n".join([f"# Limits: {part}", machine, *paragraphs]) + "\n"
        (paths.ROOT / "results" / "limits").mkdir(exist_ok=True)
        files.write_atomically(paths.ROOT / "results" / "limits" / f"{part}.md", text)
        print(text)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
