"""Measures the thread checker against its targets. Each part writes results/threads/PART.md.

scripts/targets/threads faults    whether check finds each planted fault, on 20 seeds (4 minutes)
scripts/targets/threads engines   how soon each engine finds each (3 minutes)
scripts/targets/threads clean     a million schedules of each twin and strategy (7 minutes)
scripts/targets/threads speed     schedules a second, for the same (half a minute)
scripts/targets/threads stress    how many of the faults real threads find (2 minutes)

Exits with 1 if a target is missed.
"""

import argparse
import contextlib
import io
import json
import os
import re
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from handlebench.base import files, paths, processes
from handlebench.checking import summaries, threads
from handlebench.fuzzing import afl, libfuzzer
from handlebench.fuzzing.threads import Threaded
from handlebench.plugins import implementations
from handlebench.plugins.implementations import Implementation

FOLDER = paths.ROOT / "fuzz" / "threads" / "faults"
FAULTS = [line.split() for line in (FOLDER / "faults.txt").read_text().splitlines()[1:]]
TWINS = [(source, "") for source in dict.fromkeys(row[0] for row in FAULTS)]
TWINS += [("tagged_list.c", "-DFENCES"), ("tagged_list.c", "-DPLAIN_LINKS")]
SEEDS, CHECK_SECONDS, ENGINE_SECONDS, LEAST_SPEED = 20, 10, 60, 20_000
Report = Iterator[str]


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"


def options_for(source: str, flag: str) -> argparse.Namespace:
    return argparse.Namespace(impl=[str(FOLDER / source)], cflags=[flag] if flag else [])


def load(source: str, flag: str) -> Implementation:
    return implementations.resolve(options_for(source, flag), "timed")[0]


def correct_pools() -> Iterator[tuple[str, threads.Subject]]:
    for source, flag in TWINS:
        yield f"{source} {flag}".strip(), threads.subject_of(load(source, flag))
    for each in implementations.describe([]):
        if each.declaration.overlaps:
            yield each.name, threads.subject_of(each)


def whole_check(source: str, flag: str, scratch: Path) -> tuple[str, float]:
    """The rule that the command finds broken, and its CPU seconds with nothing in the cache."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    words = ["check", "--impl", str(FOLDER / source), "--cflags", flag, "--out", f"{folder}/out"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, str(paths.ROOT / "scripts" / "launch.py"), *words]
    processes.capture(command, env={"XDG_CACHE_HOME": str(folder)})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    (verdict,) = json.loads((folder / "out" / "check.json").read_text())["verdicts"]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return verdict["broken"] if "threads" in verdict else "", seconds


def faults(scratch: Path) -> Report:
    rows = [["Source", "Fault", "Seeds", "Schedules", "Stage, s", "check, s", "Shrunk to"]]
    slowest, missed = 0.0, 0
    for source, fault, *rules in FAULTS:
        flag = f"-DFAULT={fault}"
        subject = threads.subject_of(load(source, flag))
        runs = [
            threads.run(subject, ["--seed", str(seed), "--out", scratch])
            for seed in range(1, SEEDS + 1)
        ]
        found = [run for run in runs if not run["passed"] and "unseen" not in run]
        broken, seconds = whole_check(source, flag, scratch)
        stage = max(run["seconds"] for run in runs)
        slowest = max(slowest, seconds - runs[0]["seconds"] + stage)
        missed += len(found) < SEEDS or broken not in rules
        most = [
            str(max((run.get(key, 0) for run in found), default=0))
            for key in ("threads", "steps", "preemptions")
        ]
        rows.append([source, fault, str(len(found)), f"{max(r['schedules'] for r in runs):,}"])
        rows[-1] += [f"{stage:.2f}", f"{seconds:.1f}", ", ".join(most)]
    yield (
        f"{len(FAULTS) - missed} of {len(FAULTS)} faults are found on all {SEEDS} seeds, the "
        f"slowest in {slowest:.1f} s against {CHECK_SECONDS}: "
        f"{met(not missed and slowest <= CHECK_SECONDS)}."
    )
    yield (
        "The threaded stage of `check` runs on each seed, shrinking included, and the table has "
        "the worst seed's schedules, CPU seconds, and threads, calls and preemptions after "
        "shrinking. The whole command runs once, on seed 1 and with an empty cache, so it compiles "
        "three times and runs the programs for one thread first. The figure above is its CPU time "
        "with the slowest seed's stage in place of its own."
    )
    yield summaries.table(rows)


def engines(scratch: Path) -> Report:
    rows, times = [["Source", "Fault", "libFuzzer, s", "AFL++, s"]], []
    for source, fault, *_ in FAULTS:
        rows.append([source, fault])
        for engine in (libfuzzer, afl):
            arguments = options_for(source, f"-DFAULT={fault}")
            vars(arguments).update(time=ENGINE_SECONDS, jobs=1, engine=engine.FLAVOUR)
            campaign = Threaded(arguments, implementations.resolve(arguments, "timed"))
            start = time.monotonic()
            with contextlib.redirect_stdout(io.StringIO()):
                findings = campaign.findings(engine.run, 1, scratch)
            found = any("Found by the fuzzer" in text for text in findings.values())
            times.append(time.monotonic() - start if found else None)
            rows[-1].append(f"{times[-1]:.1f}" if found else "not found")
    seconds = [each for each in times if each is not None]
    yield (
        f"{len(seconds)} of {len(times)} campaigns find their fault, in a median of "
        f"{statistics.median(seconds):.1f} s and at most {max(seconds):.1f} s: "
        f"{met(len(seconds) == len(times))}."
    )
    yield (
        f"Each is the threaded campaign of `fuzz --time {ENGINE_SECONDS} --seed 1`, which has the "
        "second half of that time and starts from 32 random inputs, some of which already fail. "
        "The times are by the wall clock, with compiling and shrinking."
    )
    yield summaries.table(rows)


def clean(_: Path) -> Report:
    rows, failed = [["Pool", "Schedules", "Programs", "Result"]], 0
    for name, subject in correct_pools():
        run = threads.run(subject, ["--schedules", "1000000", "--time", "3600"])
        failed += not run["passed"] or "unseen" in run or bool(run["untested"])
        result = run.get("broken") or (
            "clean, with a race as a weakness" if "race" in run else "clean"
        )
        rows.append([name, f"{run['schedules']:,}", f"{run['programs']:,}", result])
    yield f"{len(rows) - 1 - failed} of {len(rows) - 1} correct pools are clean: {met(not failed)}."
    yield summaries.table(rows)


def speed(_: Path) -> Report:
    rates = {}
    for name, subject in correct_pools():
        run = threads.run(subject, ["--schedules", "50000", "--time", "3600"])
        rates[name] = run["schedules"] / run["seconds"]
    slow = [name for name, rate in rates.items() if rate < LEAST_SPEED]
    yield (
        f"The median pool runs {statistics.median(rates.values()):,.0f} schedules in a CPU second "
        f"of one core, and the slowest {min(rates.values()):,.0f}, against {LEAST_SPEED:,}: "
        f"{met(not slow)}{' by ' if slow else ''}{', '.join(slow)}. Each runs 50,000 schedules."
    )
    rows = [[name, f"{rate:,.0f}"] for name, rate in rates.items()]
    yield summaries.table([["Pool", "Schedules a second"], *rows])


def stress(_: Path) -> Report:
    rows = [["Source", "Fault", "Runs", "Breaks"]]
    for source, fault, *_rules in FAULTS:
        plain = replace(load(source, f"-DFAULT={fault}"), recipe=None)
        run = threads.run(threads.subject_of(plain), [])
        rows.append([source, fault, f"{run['schedules']:,}", run.get("broken", "")])
    yield (
        f"Real threads find {sum(bool(row[3]) for row in rows[1:])} of {len(FAULTS)} faults, in "
        "one run of `check`'s threaded stage on each as a prebuilt module. There is no target."
    )
    yield summaries.table(rows)


PARTS = {part.__name__: part for part in (faults, engines, clean, speed, stress)}


def main(wanted: Sequence[str]) -> int:
    if not wanted or not set(wanted) <= set(PARTS):
        print(__doc__, file=sys.stderr)
        return 2
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    missed = False
    for part in wanted:
        with tempfile.TemporaryDirectory() as scratch:
            paragraphs = list(PARTS[part](Path(scratch)))
        machine = (
            f"`scripts/targets/threads {part}` on {os.cpu_count()} cores of "
            f"{model[1] if model else 'an unknown processor'}, at a load average of "
            f"{os.getloadavg()[1]:.1f}."
        )
        text = "\n\n".join([f"# Threads: {part}", machine, *paragraphs]) + "\n"
        (paths.ROOT / "results" / "threads").mkdir(exist_ok=True)
        files.write_atomically(paths.ROOT / "results" / "threads" / f"{part}.md", text)
        print(text)
        missed |= "MISSED" in text
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
