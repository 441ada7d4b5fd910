"""Measures how far handlebench's own figures can be trusted, and prints Markdown.

scripts/targets/measure gate [PERCENT]   how often the gate fails code that does 0% or 10% more
scripts/targets/measure counts           whether simulated counts repeat and match a prediction
scripts/targets/measure scaling          the harness's time and memory at 1M and 10M objects
scripts/targets/measure twins RUN...     how the twin and the floor fared in saved runs
scripts/targets/measure speed RUN        the tuned strategies against the libraries in a saved run
"""

import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy import optimize

from handlebench.base import paths
from handlebench.runs import analysis, gate, intervals, metrics, results
from handlebench.runs.results import FLOOR, TIME, TWIN, Cache, Key, Results

Rows = Iterator[Sequence[str]]

PLAIN_POOL = paths.ROOT / "bench" / "tests" / "plain_pool.c"
# Less than the gate's own budget, to keep forty trials within half an hour.
GATE_TRIALS, GATE_BUDGET = 20, 35
# A generation, and for bitmap a bit in a second table.
BYTES_READ_A_SLOT = {FLOOR: [4.0], "bitmap": [4.0, 1 / 8]}
SPEED_SIZES = (1 << 10, 1 << 16, 1 << 20, 1 << 23)
SPEED_TARGETS = (
    ("packed-simd", "resolve-random", "slotmap", 1.3),
    ("packed-simd", "resolve-stale", "slotmap", 1.3),
    ("packed-simd", "churn", "slotmap", 1.7),
    ("packed", "resolve-random", "slotmap", 0.9),
    ("packed", "churn", "slotmap", 1.3),
    ("generational", "churn", "entt64", 3),
    ("bitmap", "churn", "entt64", 3),
    ("ids", "resolve-random", "unordered-map", 1.5),
    ("ids", "churn", "unordered-map", 3),
)


class Outcome(NamedTuple):
    run: Results
    exit_code: int
    seconds: float
    peak_bytes: int


def compare(*options: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "handlebench", "compare", *options, "--out", folder]
        started = time.monotonic()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        said = child.stderr.read().decode(errors="replace") if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - started
        if child.returncode not in (0, 1) or "FAILED" in said:
            sys.exit(said)
        return Outcome(results.load(Path(folder)), child.returncode, seconds, usage.ru_maxrss << 10)


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"


def gate_trials(*extra_percents: str) -> Rows:
    yield "new code", "failed", "could not tell", "busy", "longest", "slowed cell", "target"
    count = GATE_TRIALS
    for extra in map(int, extra_percents or ("0", "10")):
        title = f"`resolve_many` does {extra}% more" if extra else "identical"
        options = [
            *("--impl", f"old={PLAIN_POOL}", "--impl", f"new={PLAIN_POOL}"),
            *("--cflags", f"new=-DEXTRA_PERCENT={extra}", "--size", "1K", "--size", "200000"),
            *("--baseline", "old", "--fail-if-slower", "5", "--budget", str(GATE_BUDGET)),
        ]
        outcomes = [compare(*options) for _ in range(count)]
        failed = sum(each.exit_code == 1 for each in outcomes)
        judgements = [gate.judge(each.run) for each in outcomes]
        unsure = sum(bool(j and j.undecided and not j.slower) for j in judgements)
        busy = sum(any("busy" in warning for warning in each.run.warnings) for each in outcomes)
        cell = Key("new", "resolve-random", "batch", 1 << 10, TIME)
        ratios = [r.value for each in outcomes if (r := analysis.ratio(each.run, cell, "old"))]
        longest = max(each.seconds for each in outcomes)
        enough = failed >= 0.9 * count if extra else failed <= 0.05 * count
        yield (
            title,
            *(f"{part} of {count}" for part in (failed, unsure, busy)),
            f"{longest:.0f} s",
            f"{statistics.median(ratios):.3f}×",
            met(enough and longest <= 120),
        )


def predicted_misses(run: Results, key: Key, cache: Cache) -> float:
    """Che's approximation: a line stays for as many lookups as touch a cacheful of other lines.
    A lookup reads a random line of each table, and the next handle of a stream."""
    tables = [key.size * each / cache.line for each in BYTES_READ_A_SLOT[key.impl]]
    stream = run.contender(key.impl).declaration.handle_bytes / cache.line

    def overflow(lookups: float) -> float:
        touched = sum(-lines * math.expm1(-lookups / lines) for lines in tables)
        return touched + lookups * stream - cache.bytes / cache.line

    stay = optimize.brentq(overflow, 0, cache.bytes / cache.line / stream)
    return stream + sum(math.exp(-stay / lines) for lines in tables)


def counts() -> Rows:
    options = ["--impl", "bitmap", "--baseline", "bitmap", "--workload", "resolve-random"]
    options += ["--rounds", "2", "--seed", "1"]
    sizes = [word for size in ("1K", "16K", "256K") for word in ("--size", size)]
    first, second = (compare(*options, "--workload", "churn", *sizes).run for _ in range(2))
    keys = [key for key, value in first.facts.items() if "simulated" in key.metric and value]
    gap = max(abs(second.facts[key] / first.facts[key] - 1) for key in keys)
    yield "figure", "simulated", "predicted", "target"
    yield f"largest gap between two runs, {len(keys)} counts", f"{gap:.3%}", "0", met(gap <= 0.001)

    caches, usual = first.machine.caches, compare(*options, "--mode", "batch").run
    cells = [("l1", caches[0], first, stage.size) for stage in first.plan.stages]
    cells.append(("ll", caches[-1], usual, usual.plan.stages[-1].size))
    for name, (level, cache, run, size) in itertools.product(BYTES_READ_A_SLOT, cells):
        key = Key(name, "resolve-random", "batch", size, f"simulated_{level}_misses")
        expected = predicted_misses(run, key, cache)
        yield (
            f"`{name}` at {metrics.size_text(size)}: {level.upper()} misses a resolve",
            f"{run.facts[key]:.3f}",
            f"{expected:.3f}",
            met(math.isclose(run.facts[key], expected, rel_tol=0.15)),
        )


def scaling() -> Rows:
    yield "objects", "time", "peak memory", "target"
    options = ["--impl", "bitmap", "--rounds", "2", "--time-only", "--size"]
    small, large = (compare(*options, str(size)) for size in (10**6, 10**7))
    linear = large.seconds <= 10 * small.seconds and large.peak_bytes <= 10 * small.peak_bytes
    for title, each, verdict in (("1,000,000", small, ""), ("10,000,000", large, met(linear))):
        yield title, f"{each.seconds:.1f} s", f"{each.peak_bytes >> 20:,} MiB", verdict


def twins(*folders: str) -> Rows:
    everywhere, in_l2, floors = [], [], []
    for run in map(results.load, map(Path, folders)):
        l1, l2 = (cache.bytes for cache in run.machine.caches[:2])
        for figure in analysis.figures(run):
            key = figure.key
            if key.impl == TWIN and key.metric == TIME:
                everywhere.append(figure.verdict)
                in_l2 += [figure.verdict] if 16 * key.size <= l2 else []
            warm = key.workload in ("resolve-random", "churn", "create", "destroy")
            if key[::2] == (FLOOR, "batch", TIME) and warm and 16 * key.size <= l1:
                floors.append(figure.value.value)
    wrong = sum(verdict in ("faster", "slower") for verdict in everywhere)
    unclear = in_l2.count("unclear")
    yield "figure", "measured", "limit", "target"
    enough = len(everywhere) >= 200 and wrong <= 0.05 * len(everywhere)
    yield "twin called faster or slower", f"{wrong} of {len(everywhere)} cells", "5%", met(enough)
    few = unclear <= 0.25 * len(in_l2)
    yield "twin unclear, in L2", f"{unclear} of {len(in_l2)} cells", "25%", met(few)
    worst = max(floors)
    yield "`floor`, batch, in L1: dearest call", f"{worst:.2f} ns", "1 ns", met(worst <= 1)


def speed(folder: str) -> Rows:
    run = results.load(Path(folder))
    yield "", "workload", "against", *map(metrics.size_text, SPEED_SIZES), "mean", "goal", "target"
    for name, workload, peer, goal in SPEED_TARGETS:
        keys = [Key(name, workload, "batch", size, TIME) for size in SPEED_SIZES]
        ratios = [ratio for key in keys if (ratio := analysis.ratio(run, key, peer))]
        if len(ratios) < len(keys):
            sys.exit(f"{folder} lacks {name} or {peer} on {workload} at one of the four sizes")
        mean = 1 / statistics.geometric_mean(ratio.value for ratio in ratios)
        slower = any(intervals.verdict(ratio, run.plan.margin) == "slower" for ratio in ratios)
        strict = name == "packed-simd" and workload.startswith("resolve")
        yield (
            *(f"`{word}`" for word in (name, workload, peer)),
            *(f"{1 / ratio.value:.2f}" for ratio in ratios),
            f"**{mean:.2f}×**",
            f"{goal:g}×",
            met(mean >= goal and not (strict and slower)),
        )


def main(argv: list[str]) -> int:
    parts: dict[str, Callable[..., Rows]] = {
        "gate": gate_trials,
        "counts": counts,
        "scaling": scaling,
        "twins": twins,
        "speed": speed,
    }
    if not argv or argv[0] not in parts:
        print(__doc__, file=sys.stderr)
        return 2
    missed = False
    for index, row in enumerate(parts[argv[0]](*argv[1:])):
        print(f"| {' | '.join(row)} |", flush=True)
        if index == 0:
            print("|---" * len(row) + "|")
        missed |= row[-1] == met(False)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
