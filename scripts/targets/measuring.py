"""Measures how far handlebench's own figures can be trusted, and writes results/measuring/PART.md.

scripts/targets/measure plain                  inline ratios against those of a plain program
scripts/targets/measure gate [TRIALS]          how often the gate fails identical and slower code
scripts/targets/measure twins                  how often identical inline code gets a verdict
scripts/targets/measure default [CHECKOUT...]  how long the default run takes, here and in others
scripts/targets/measure counts                 whether simulated counts repeat and match a model
scripts/targets/measure scaling                the harness's time and memory at 1M and 10M objects
scripts/targets/measure speed RUN              the strategies against the libraries in a saved run
"""

import inspect
import itertools
import math
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import measuring_inline
from measuring_runs import Rows, compare, met
from scipy import optimize

from handlebench.base import files, paths, toolchain
from handlebench.measuring import machine
from handlebench.runs import analysis, intervals, metrics, results
from handlebench.runs.results import FLOOR, TIME, Cache, Key, Results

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
    """Simulated counts

    Whether two runs with one seed agree, and whether the misses of one `resolve-random` in batch
    mode are within 15% of an LRU model of the tables that it reads (Che's approximation)."""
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
    """The harness's own scaling

    Two rounds of `bitmap` on every default workload. Ten times the objects may take ten times the
    time and memory."""
    yield "objects", "time", "peak memory", "target"
    options = ["--impl", "bitmap", "--rounds", "2", "--time-only", "--size"]
    small, large = (compare(*options, str(size)) for size in (10**6, 10**7))
    linear = large.seconds <= 10 * small.seconds and large.peak_bytes <= 10 * small.peak_bytes
    for title, each, verdict in (("1,000,000", small, ""), ("10,000,000", large, met(linear))):
        yield title, f"{each.seconds:.1f} s", f"{each.peak_bytes >> 20:,} MiB", verdict


def speed(folder: str) -> Rows:
    """The strategies against real libraries

    Times as fast, in batch mode, in one saved run, with the geometric mean over the sizes."""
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
        "plain": measuring_inline.plain,
        "gate": measuring_inline.gate_trials,
        "twins": measuring_inline.twins,
        "default": measuring_inline.default_run,
        "counts": counts,
        "scaling": scaling,
        "speed": speed,
    }
    if not argv or argv[0] not in parts:
        print(__doc__, file=sys.stderr)
        return 2
    part, here = parts[argv[0]], machine.describe()
    title, _, method = (inspect.getdoc(part) or "").partition("\n")
    compiler = toolchain.recorded()["c"]
    setting = f"{here.cpu}, {here.cores} cores, {compiler['id']} {compiler['version']}"
    lines = [
        f"# {title}",
        method,
        "",
        f"From `scripts/targets/measure {argv[0]}` on {setting}.",
        "",
    ]
    missed = False
    for index, row in enumerate(part(*argv[1:])):
        lines += [f"| {' | '.join(row)} |", *(["|---" * len(row) + "|"] if index == 0 else [])]
        print(" | ".join(row), flush=True)
        missed |= row[-1] == met(False)
    folder = paths.default_output() / "measuring"
    folder.mkdir(parents=True, exist_ok=True)
    files.write_atomically(folder / f"{argv[0]}.md", "\n".join(lines) + "\n")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
