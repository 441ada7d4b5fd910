"""Measures the checker against its targets. Each part writes results/checker/PART.md.

scripts/targets/checker faults       whether check finds each planted fault, and how it shrinks
scripts/targets/checker libfuzzer    the engine's time to find each, from an empty corpus
scripts/targets/checker afl          the same for AFL++
scripts/targets/checker speed        check's time and speed on each strategy, under sanitizers
scripts/targets/checker fuzz-speed   programs a second under each engine, on the three designs
scripts/targets/checker release-speed, release-coverage    both beside the release's
scripts/targets/checker soak         the soak of bitmap, of a planted wrap, and of slotmap if built
scripts/targets/checker coverage     llvm-cov's view of the strategies as the corpus is replayed
scripts/targets/checker campaign-libfuzzer, campaign-afl    ten minutes on every strategy
scripts/targets/checker seeds        renews corpus/seeds-v2 from all that campaigns have kept
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import checker_release
from checker_release import DESIGNS, met

from handlebench.base import files, paths, processes
from handlebench.checking import summaries
from handlebench.checking.checker import Verdict
from handlebench.fuzzing import afl, campaigns, corpus, libfuzzer
from handlebench.fuzzing.campaigns import Campaign
from handlebench.plugins import implementations

ENGINE_SECONDS = 60
CAMPAIGN_SECONDS = 600
SPEED_SECONDS = 30
LEAST_RATES = {libfuzzer: 3000, afl: 1500}
# Of the faults that need only the calls of ABI 1, the release found so many with each engine.
FOUND_BY_RELEASE = 94
SHORT = 10
# No strategy: the lookup by name, which an embedding program calls and no vtable reaches.
REGISTRY = "registry.c"
Report = Iterator[str]


def planted() -> dict[str, bool]:
    """The faults that need no soak, and whether each is in a pool that has snapshots."""
    found = implementations.describe([str(paths.PROGRAMS / "tests" / "faults.so")])
    return {
        each.name: "snapshot" in each.declaration.calls
        for each in found
        if each.declaration.summary != "SOAK"
    }


def fault_spec(name: str, flavour: str = "") -> str:
    return f"{paths.PROGRAMS}/tests/faults{'-' if flavour else ''}{flavour}.so:{name}"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check(scratch: Path, program: str, *options: str) -> tuple[list[Verdict], float, float]:
    """The verdicts, and the seconds that it all took by the clock and of CPU."""
    answer = scratch / "verdicts.json"
    answer.unlink(missing_ok=True)
    start, cpu = time.monotonic(), children_cpu()
    processes.capture([paths.program(program), "--json", answer, *options])
    verdicts = json.loads(answer.read_text())["verdicts"]
    return verdicts, time.monotonic() - start, children_cpu() - cpu


def faults(scratch: Path) -> Report:
    rows = [["Fault", "Breaks", "Seconds", "CPU seconds", "Shrunk to"]]
    lengths = []
    needs = planted()
    for name in needs:
        spec = fault_spec(name, "sanitize")
        (verdict,), clock, cpu = check(scratch, "hnd-check-sanitize", "--impl", spec, "--quick")
        lengths += [] if verdict["passed"] else [verdict["steps"]]
        broken = verdict["broken"] or "MISSED"
        rows.append([name, broken, f"{clock:.1f}", f"{cpu:.1f}", str(verdict["steps"])])
    yield f"check finds {len(lengths)} of {len(needs)}: {met(len(lengths) == len(needs))}."
    yield f"The longest shrunk program has {max(lengths)} steps: {met(max(lengths) <= SHORT)}."
    yield "Times are of `check --quick` under sanitizers, and include shrinking and the report."
    yield summaries.table(rows)


def engine_row(engine: ModuleType, scratch: Path, name: str) -> list[str]:
    (folder := scratch / name).mkdir()
    spec = fault_spec(name, engine.FLAVOUR)
    outcome = engine.run(Campaign([spec], folder, ENGINE_SECONDS, hang_seconds=2))
    row = [name, "not found", f"{outcome.executions:,}", "", ""]
    if outcome.failures:
        options = ["--impl", fault_spec(name, "sanitize"), "--shrink", str(outcome.failures[0])]
        (verdict,), _, _ = check(scratch, "hnd-check-sanitize", *options)
        if not verdict["passed"] and outcome.seconds <= ENGINE_SECONDS:
            row[1], row[3:] = f"{outcome.seconds:.1f}", [verdict["broken"], str(verdict["steps"])]
    print(*row, file=sys.stderr, flush=True)
    return row


def engine_table(engine: ModuleType, scratch: Path) -> Report:
    names = planted()
    rows = [["Fault", "Seconds to find", "Executions", "Breaks", "Shrunk to"]]
    rows += [engine_row(engine, scratch, name) for name in names]
    lengths = [int(row[-1]) for row in rows[1:] if row[-1]]
    share = len(lengths) / len(names)
    yield f"Found within {ENGINE_SECONDS} s: {len(lengths)} of {len(names)}: {met(share >= 0.9)}."
    older = [bool(row[-1]) for row in rows[1:] if not names[row[0]]]
    yield (
        f"Of the release's {len(older)}, which found {FOUND_BY_RELEASE}: {sum(older)}: "
        f"{met(sum(older) >= FOUND_BY_RELEASE)}."
    )
    yield f"The longest shrunk program has {max(lengths)} steps: {met(max(lengths) <= SHORT)}."
    yield "A fault counts once the checker reproduces the engine's file. Times include start-up."
    yield summaries.table(rows)


def speed(scratch: Path) -> Report:
    verdicts, _, _ = check(scratch, "hnd-check-sanitize", "--quick")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    rows = [["Implementation", "Result", "CPU seconds", "Million operations a second", "Horizon"]]
    rates = [each["operations"] / each["seconds"] / 1e6 for each in verdicts]
    for each, rate in zip(verdicts, rates, strict=True):
        result = "FAILED" if not each["passed"] else "cut short" if each["cut_short"] else "passed"
        rows.append(
            [each["name"], result, f"{each['seconds']:.1f}", f"{rate:.1f}", each["horizon"]]
        )
    slowest = max(each["seconds"] for each in verdicts)
    yield f"The slowest `check --quick` takes {slowest:.1f} CPU seconds: {met(slowest <= 10)}."
    yield f"The lowest rate is {min(rates):.1f}M operations a second: {met(min(rates) >= 1)}."
    yield f"The largest process held {peak} MiB."
    yield summaries.table(rows)


def fuzz_speed(scratch: Path) -> Report:
    rows = [["Engine", "Implementation", "Programs a second", "Operations a second", "Cut short"]]
    for engine, least in LEAST_RATES.items():
        (folder := scratch / engine.FLAVOUR).mkdir()
        outcome = engine.run(Campaign(DESIGNS, folder, SPEED_SECONDS, corpus.seeds()))
        for name, count in outcome.counts.items():
            rates = [
                f"{each / outcome.seconds:,.0f}" for each in (count.programs, count.operations)
            ]
            rows.append([engine.FLAVOUR, name, *rates, str(count.cut_short)])
        rate = min(count.programs for count in outcome.counts.values()) / outcome.seconds
        good = rate >= least and not outcome.failures
        yield f"{engine.FLAVOUR} runs {rate:,.0f} programs a second, of {least:,}: {met(good)}."
    yield (
        f"One process for {SPEED_SECONDS} s by the clock, from the seeds, with its start-up. A "
        "program counts when it has run to its end on all three. Inputs passed over do not."
    )
    yield summaries.table(rows)


def soak(scratch: Path) -> Report:
    specs = ["bitmap", fault_spec("wraps-at-32-bits")]
    specs += ["slotmap"] if (paths.MODULES / "slotmap.so").exists() else []
    rows = [["Implementation", "Result", "Seconds", "CPU seconds", "max-lifetimes", "Horizon"]]
    for spec in specs:
        (verdict,), clock, cpu = check(scratch, "hnd-check", "--soak", "--impl", spec)
        result = "passed" if verdict["passed"] else f"breaks {verdict['broken']}"
        seen = [verdict["promises"]["max-lifetimes"], verdict["horizon"]]
        rows.append([verdict["name"], result, f"{clock:.0f}", f"{cpu:.0f}", *seen])
    yield "The target is 120 s to pass 2^32 reuses. Each time includes the default check."
    yield summaries.table(rows)


def llvm_tool(name: str) -> str:
    return processes.output_of([paths.tool("clang"), f"-print-prog-name={name}"]).strip()


def coverage(scratch: Path) -> Report:
    impls, fuzz = paths.ROOT / "impls", paths.ROOT / "fuzz"
    sources = [*impls.glob("strategies/*.c"), *impls.glob("forms/*.c")]
    sources += [
        p for name in ("program", "judge", "check", "engine") for p in fuzz.glob(f"{name}/*.c")
    ]
    sources += [
        impls / "host" / f"{name}.c"
        for name in ("allocator", "cli", "declaration", "roster", "text")
    ]
    program, raw, profile = scratch / "replay", scratch / "raw", scratch / "profile"
    flags = ["-fsanitize=fuzzer", "-fprofile-instr-generate", "-fcoverage-mapping", "-DNDEBUG"]
    flags += ["-D_GNU_SOURCE", f"-I{paths.INCLUDE}", f"-I{impls}", f"-I{fuzz}"]
    subprocess.run(["clang", *flags, *sources, "-o", program], check=True)
    seeds = corpus.seeds()
    processes.capture([program, *seeds], env={"LLVM_PROFILE_FILE": str(raw)}).check_returncode()
    subprocess.run([llvm_tool("llvm-profdata"), "merge", raw, "-o", profile], check=True)
    export: list[str | Path] = [llvm_tool("llvm-cov"), "export", "-summary-only", program]
    export += [f"-instr-profile={profile}", impls / "strategies", paths.INCLUDE]
    data = json.loads(processes.output_of(export))["data"][0]
    kinds = ("lines", "branches")
    rows = [["File", "Lines", "Branches"]]
    for file in data["files"]:
        counts = [
            f"{file['summary'][k]['covered']} of {file['summary'][k]['count']}" for k in kinds
        ]
        rows.append([str(Path(file["filename"]).relative_to(paths.ROOT)), *counts])
    for kind, least in zip(kinds, (95, 90), strict=True):
        own = [f["summary"][kind] for f in data["files"] if Path(f["filename"]).name != REGISTRY]
        share = 100 * sum(each["covered"] for each in own) / sum(each["count"] for each in own)
        yield (
            f"{len(seeds)} seeds cover {share:.1f}% of the strategies' {kind}: "
            f"{met(share >= least)}. "
            f"With {REGISTRY}: {data['totals'][kind]['percent']:.1f}%."
        )
    yield summaries.table(rows)


def campaign(engine: ModuleType, scratch: Path) -> Report:
    cpu = children_cpu()
    seeds = corpus.seeds()
    outcome = engine.run(Campaign([], scratch, CAMPAIGN_SECONDS, seeds))
    programs = min(count.programs for count in outcome.counts.values())
    # AFL++ does not wait for its targets, so their CPU time is not passed up.
    used = "" if engine is afl else f" ({children_cpu() - cpu:.0f} CPU seconds)"
    campaigns.gather([*outcome.inputs, *outcome.failures], paths.cache("campaign-inputs"))
    yield (
        f"{programs:,} programs on each of the built-in strategies in {outcome.seconds:.0f} s"
        f"{used}, starting from {len(seeds)} seeds."
    )
    yield f"Failures: {', '.join(p.name for p in outcome.failures) or 'none'}."


def renew_seeds(scratch: Path) -> None:
    """The seeds of version 1 stay as they are."""
    kept, renewed = scratch / "kept", paths.CORPUS / corpus.FOLDER
    older = set(campaigns.gather(campaigns.files_in(paths.CORPUS / "seeds-v1"), kept))
    renewed.mkdir(exist_ok=True)
    # By edges alone, not by how often each is taken: every campaign starts by running the seeds.
    merge: list[str | Path] = [paths.program("hnd-fuzz-libfuzzer"), "-merge=1", "-use_counters=0"]
    subprocess.run([*merge, kept, renewed, paths.cache("campaign-inputs")], cwd=scratch, check=True)
    shutil.rmtree(renewed)
    campaigns.gather(set(campaigns.files_in(kept)) - older, renewed)


PARTS: dict[str, Callable[[Path], Report]] = {
    "faults": faults,
    "libfuzzer": partial(engine_table, libfuzzer),
    "afl": partial(engine_table, afl),
    "speed": speed,
    "fuzz-speed": fuzz_speed,
    "release-speed": checker_release.check_speed,
    "release-coverage": checker_release.coverage,
    "soak": soak,
    "coverage": coverage,
    "campaign-libfuzzer": partial(campaign, libfuzzer),
    "campaign-afl": partial(campaign, afl),
}


def record(part: str, scratch: Path) -> None:
    paragraphs = list(PARTS[part](scratch))
    model = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0]
    machine = (
        f"`scripts/targets/checker {part}` on {os.cpu_count()} cores of "
        f"{model.lstrip().strip(': ') or 'an unknown processor'}, at a load average of "
        f"{os.getloadavg()[1]:.1f}. A load above 1 means that other jobs shared the machine."
    )
    text = "\n\n".join([f"# Checker: {part}", machine, *paragraphs]) + "\n"
    files.write_atomically(paths.ROOT / "results" / "checker" / f"{part}.md", text)
    print(text)


def main(parts: Sequence[str]) -> int:
    if not parts or not set(parts) <= {*PARTS, "seeds"}:
        print(__doc__, file=sys.stderr)
        return 2
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            if part == "seeds":
                renew_seeds(Path(scratch))
            else:
                record(part, Path(scratch))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
