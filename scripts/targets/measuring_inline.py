"""The parts of measuring.py about inline mode. Each docstring is the method in its result."""

import ctypes
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measuring_runs import Outcome, Rows, compare, met, repeated, was_busy

from handlebench.base import paths, toolchain
from handlebench.runs import analysis, gate, metrics
from handlebench.runs.results import INLINE, TIME, TWIN, Key, Results

PLAIN_POOL = paths.ROOT / "bench" / "tests" / "plain_pool.c"
BASELINE = "generational"
DESIGNS: dict[str, list[str]] = {BASELINE: [], "ids": [], "ids-ring": [], "bitmap": ["-DFIXED"]}
WORKLOADS = {"resolve-random": "sample_resolve", "churn": "sample_churn"}
SIZES = (1 << 10, 1 << 16)
OFFSETS = (0, 16, 32, 48)
PLAIN_SAMPLES = 25
GATE_BUDGET = 24


def _build_plain(design: str, offset: int, folder: Path) -> None:
    name, program = design.replace("-", "_"), folder / f"{design}-{offset}.so"
    flags = [
        "-O3",
        "-DNDEBUG",
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic",
        "-falign-functions=64",
        *DESIGNS[design],
    ]
    flags += [f"-fpatchable-function-entry={offset},{offset}", f"-I{paths.INCLUDE}"]
    flags += [f"-DHEADER=<handlebench/{name}.h>", f"-DNAME=hnd_{name}"]
    source = Path(__file__).with_name("measuring_plain.c")
    library = paths.PROGRAMS.parent.parent / "impls" / "libhandlebench.a"
    compiler = toolchain.recorded()["c"]["path"]
    subprocess.run([compiler, *flags, source, library, "-o", program], check=True)


def _load_plain(built: Path, size: int, copy: int) -> ctypes.CDLL:
    """A copy of the file has a pool of its own."""
    program = ctypes.CDLL(shutil.copy(built, f"{built}.{size}.{copy}"))
    if program.fill_and_age(size):
        sys.exit(f"{built.name} could not fill a pool")
    for function in WORKLOADS.values():
        getattr(program, function).restype = ctypes.c_double
    return program


def _plain_ratios(folder: Path, copy: int) -> Iterator[tuple[tuple[str, str, int], float]]:
    """For each cell and offset, the median of the ratios of samples taken one after the other."""
    for size, offset in itertools.product(SIZES, OFFSETS):
        programs = {d: _load_plain(folder / f"{d}-{offset}.so", size, copy) for d in DESIGNS}
        for workload, function in WORKLOADS.items():
            turns = [
                {design: getattr(program, function)() for design, program in programs.items()}
                for _ in range(PLAIN_SAMPLES)
            ]
            for design in DESIGNS:
                ratio = statistics.median(turn[design] / turn[BASELINE] for turn in turns)
                yield (design, workload, size), ratio


def plain() -> Rows:
    """Inline mode against a plain program

    Each figure is the time over that of `generational`. The plain program,
    scripts/targets/measuring_plain.c, includes a typed header and links the library. It is built at
    four offsets in a cache line, and the strategies take turns. It alternates with six runs of
    `compare`, since a shared machine changes its pace, and each figure is a geometric mean over all
    of them. The goal is a gap of at most 15%."""
    options = [*repeated("--impl", DESIGNS), *repeated("--workload", WORKLOADS)]
    options += [*repeated("--size", SIZES), "--mode", INLINE, "--rounds", "4", "--time-only"]
    cells = list(itertools.product(list(DESIGNS)[1:], WORKLOADS, SIZES))
    inline, plainly = (defaultdict[tuple[str, str, int], list[float]](list) for _ in range(2))
    with tempfile.TemporaryDirectory() as folder:
        for design, offset in itertools.product(DESIGNS, OFFSETS):
            _build_plain(design, offset, Path(folder))
        for copy in range(6):
            for cell, value in _plain_ratios(Path(folder), copy):
                plainly[cell].append(value)
            run = compare(*options).run
            for design, workload, size in cells:
                ratio = analysis.ratio(run, Key(design, workload, INLINE, size, TIME), BASELINE)
                if not ratio:
                    sys.exit(f"{design} has no inline figure for {workload}")
                inline[design, workload, size].append(ratio.value)
    yield "design", "workload", "size", "`inline`", "plain program", "gap", "target"
    for cell in cells:
        ours, theirs = (statistics.geometric_mean(side[cell]) for side in (inline, plainly))
        gap = ours / theirs - 1
        title = f"`{cell[0]}`", f"`{cell[1]}`", metrics.size_text(cell[2])
        yield *title, f"{ours:.2f}", f"{theirs:.2f}", f"{gap:+.0%}", met(abs(gap) <= 0.15)


def _pair(old_steps: int, new_steps: int) -> list[str]:
    return [
        *("--impl", f"old={PLAIN_POOL}", "--cflags", f"old=-DEXTRA_STEPS={old_steps}"),
        *("--impl", f"new={PLAIN_POOL}", "--cflags", f"new=-DEXTRA_STEPS={new_steps}"),
        *("--baseline", "old", "--size", "1K"),
    ]


def _worst_inline_ratio(run: Results) -> float:
    keys = [key for key in run.rounds if key[:5:2] == ("new", INLINE, TIME)]
    return max(ratio.value for key in keys if (ratio := analysis.ratio(run, key, "old")))


def _steps_for_a_tenth() -> int:
    """The fewest steps at which one more costs about a tenth, which depends on the processor."""
    gaps = {}
    for steps in range(16):
        quick = ("--mode", INLINE, "--rounds", "6", "--time-only")
        gaps[steps] = abs(_worst_inline_ratio(compare(*_pair(steps, steps + 1), *quick).run) - 1.1)
        if gaps[steps] <= 0.015:
            break
    return min(gaps, key=gaps.__getitem__)


def _could_not_tell(outcome: Outcome) -> bool:
    judgement = gate.judge(outcome.run)
    return bool(judgement and judgement.undecided and not judgement.failed)


def gate_trials(trials: str = "20") -> Rows:
    """The gate at 1K objects

    `compare --fail-if-slower 5 --size 1K --budget 24` on two builds of bench/tests/plain_pool.c,
    with every default workload and mode. The slower build has one more dependent instruction in
    resolve, on top of as many as make that about a tenth of its most slowed inline cell. Builds and
    checks are cached. The goals: the slower code fails 19 times in 20, identical code never, at
    most 5 in 20 of those end in "could not tell", and no run takes over 30 s."""
    count, steps = int(trials), _steps_for_a_tenth()
    yield "new code", "worst inline cell", "failed", "could not tell", "busy", "longest", "target"
    for title, old, new in (
        ("identical", 0, 0),
        (f"{steps + 1} steps for {steps}", steps, steps + 1),
    ):
        options = [*_pair(old, new), "--fail-if-slower", "5", "--budget", str(GATE_BUDGET)]
        outcomes = [compare(*options) for _ in range(count)]
        failed = sum(each.exit_code == 1 for each in outcomes)
        unsure = sum(map(_could_not_tell, outcomes))
        busy = sum(was_busy(each.run) for each in outcomes)
        worst = statistics.median(_worst_inline_ratio(each.run) for each in outcomes)
        longest = max(each.seconds for each in outcomes)
        if new > old:
            enough = failed >= 0.95 * count and worst <= 1.125
        else:
            enough = not failed and unsure <= 0.25 * count
        counts = (f"{part} of {count}" for part in (failed, unsure, busy))
        yield title, f"{worst:.3f}×", *counts, f"{longest:.0f} s", met(enough and longest <= 30)


def twins() -> Rows:
    """Identical code in inline mode

    The twin's verdicts on every default workload, for `generational`, `ids` and `bitmap` in turn,
    at 1K, 4K and 16K objects (those at which 32 bytes an object fit in L2). Each run has the usual
    12 rounds, and more for unclear cells until 15 s have passed."""
    verdicts = []
    for baseline in (BASELINE, "ids", "bitmap"):
        options = ["--impl", baseline, "--baseline", baseline, "--mode", INLINE, "--time-only"]
        run = compare(*options, *repeated("--size", ("1K", "4K", "16K")), "--budget", "15").run
        verdicts += [
            figure.verdict
            for figure in analysis.figures(run)
            if figure.key[:5:2] == (TWIN, INLINE, TIME)
            and 32 * figure.key.size <= run.machine.caches[1].bytes
        ]
    yield "twin's verdict", "cells", "limit", "target"
    for kinds, limit in ((("faster", "slower"), 0.02), (("unclear",), 0.2)):
        found = sum(verdict in kinds for verdict in verdicts)
        within = found <= limit * len(verdicts)
        yield " or ".join(kinds), f"{found} of {len(verdicts)}", f"{limit:.0%}", met(within)


def default_run(*other_checkouts: str) -> Rows:
    """How long the default run takes

    `compare` with no options and empty caches, after the build, by the wall clock. The goal is
    180 s. Any other checkout was built beforehand, and run in the same way."""
    yield "version", "time", "timed cells", "fewest rounds", "busy", "target"
    for checkout in (None, *other_checkouts):
        command = [sys.executable, f"{checkout}/scripts/launch.py"] if checkout else []
        with tempfile.TemporaryDirectory() as cache:
            run, _, seconds, _ = compare(command=command, cache=cache)
        cells = [values for key, values in run.rounds.items() if key.metric == TIME]
        fewest = min(sum(value is not None for value in values) for values in cells)
        version = run.toolchain.get("commit", "")[:7] if checkout else "this one"
        busy, verdict = "yes" if was_busy(run) else "no", "" if checkout else met(seconds <= 180)
        yield version, f"{seconds:.0f} s", str(len(cells)), str(fewest), busy, verdict
