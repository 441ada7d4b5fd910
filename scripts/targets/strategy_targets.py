"""Measures the built-in strategies against their targets, and writes results/strategies/PART.md.

scripts/targets/strategies speed   batch speed over slotmap, and packed-simd over the release's
scripts/targets/strategies saves   whether snapshots and create_at cost the other calls anything

Both need the project's git history, and `speed` needs `scripts/run --with-peers list` first.
A further argument is the folder to write to.
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from handlebench.base import paths
from handlebench.runs import analysis, intervals, results
from handlebench.runs.results import INLINE, TIME, Key, Results

RELEASE = "6c4669e"
SIZES = {"1K": 1 << 10, "64K": 1 << 16, "1M": 1 << 20}
WORKLOADS = ("resolve-random", "churn")
GOALS = {"generational": (0.9, 0.7), "bitmap": (0.9, 0.7), "ids-ring": (0.5, 0.5)}
# Each strategy with saves, and the slow paths that today's header keeps out of line.
WITH_SAVES = {
    "ids": ("insert_far", "find_far", "remove_far"),
    "ids_ring": ("refill",),
    "generational": ("create_slowly", "destroy_slowly"),
    "bitmap": ("climb",),
    "packed": (),
}
GATE_PERCENT = 5


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", paths.ROOT, *arguments])


def impls_at(revision: str, folder: Path) -> Path:
    subprocess.run(["tar", "-x", "-C", folder], input=git("archive", revision, "impls"), check=True)
    return folder / "impls"


def plug_in(file: Path, impls: Path, strategy: str) -> Path:
    """One strategy of a tree, on today's contract and support. Its own headers come first, so
    their guards keep out today's."""
    header = "packed" if strategy == "packed_simd" else strategy
    lines = [f'#include "{impls}/include/handlebench/{header}.h"']
    for path in WITH_SAVES.get(strategy, ()):
        function = f"hnd_{strategy}_{path}"
        lines += [f"HND_OUT_OF_LINE __typeof__({function}) {function};"]
    lines += [
        f'#include "{impls}/strategies/{strategy}.c"',
        f"const hnd_impl *hnd_plugin(size_t i) {{ return i ? NULL : &hnd_{strategy}_impl; }}",
    ]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return file


def repeated(flag: str, values: Sequence[object]) -> list[str]:
    return [word for value in values for word in (flag, str(value))]


def compare(out: Path, *options: str) -> tuple[Results, int]:
    command = [sys.executable, "-m", "handlebench", "compare", "--time-only", "--out", str(out)]
    done = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or "FAILED" in done.stderr:
        sys.exit(done.stdout + done.stderr)
    return results.load(out), done.returncode


def ratio(run: Results, key: Key, over: str) -> intervals.Interval:
    return analysis.ratio(run, key, over) or sys.exit(f"no figure for {key} over {over}")


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table(*headings: str) -> list[str]:
    return [row(*headings), "|---" * len(headings) + "|"]


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"


def speed(work: Path) -> list[str]:
    old = impls_at(RELEASE, work)
    parts = ("packed", "packed_avx2", "packed_portable", "support")
    run, _ = compare(
        work / "run",
        *repeated("--impl", ["slotmap", "ids", *GOALS, "packed-simd"]),
        *("--impl", f"released={plug_in(work / 'released.c', old, 'packed_simd')}"),
        f"--cflags=released=-include {old}/include/handlebench/packed.h",
        *repeated("--source", [f"released={old}/strategies/{part}.c" for part in parts]),
        *repeated("--workload", WORKLOADS),
        *repeated("--size", list(SIZES)),
        *("--baseline", "slotmap", "--mode", "batch", "--rounds", "12"),
    )
    lines = [
        "# Speed in batches",
        "",
        "`scripts/targets/strategies speed`: one `compare --mode batch` of 12 rounds on "
        f"{run.machine.cpu}. Each figure is the other's time over this one's, and the mean is "
        f"geometric. `released` is `packed-simd` as of {RELEASE}, and its goal is the margin.",
        "",
        *table("", "workload", "over", *SIZES, "mean", "goal", "target"),
    ]
    pairs: list[tuple[str, str, Sequence[float | None]]] = [
        *((name, "slotmap", goals) for name, goals in GOALS.items()),
        *((name, "slotmap", (None, None)) for name in ("ids", "packed-simd")),
        ("packed-simd", "released", (0.95, 0.95)),
    ]
    for name, over, goals in pairs:
        for workload, goal in zip(WORKLOADS, goals, strict=True):
            keys = [Key(name, workload, "batch", size, TIME) for size in SIZES.values()]
            speeds = [1 / ratio(run, key, over).value for key in keys]
            mean = statistics.geometric_mean(speeds)
            names = [f"`{word}`" for word in (name, workload, over)]
            verdict = (f"{goal:g}×", met(mean >= goal)) if goal else ("", "")
            lines += [
                row(*names, *(f"{each:.2f}" for each in speeds), f"**{mean:.2f}×**", *verdict)
            ]
    return lines


def saves(work: Path) -> list[str]:
    header = "impls/include/handlebench/snapshot.h"
    added = git("log", "--diff-filter=A", "--format=%h", "--", header).decode().split()[-1]
    trees = {"before": impls_at(f"{added}^", work), "today": paths.ROOT / "impls"}
    cells = [(workload, size) for workload in WORKLOADS for size in ("1K", "64K")]
    lines = []
    for strategy in WITH_SAVES:
        sources = [
            f"{label}={plug_in(work / f'{strategy}_{label}.c', tree, strategy)}"
            for label, tree in trees.items()
        ]
        run, code = compare(
            work / strategy,
            *repeated("--impl", sources),
            *("--source", str(trees["today"] / "strategies/support.c")),
            *repeated("--workload", WORKLOADS),
            *("--size", "1K", "--size", "64K", "--mode", INLINE, "--baseline", "before"),
            *("--fail-if-slower", str(GATE_PERCENT), "--budget", "15"),
        )
        ratios = [
            ratio(run, Key("today", workload, INLINE, SIZES[size], TIME), "before")
            for workload, size in cells
        ]
        shown = (f"{each.value:.2f} ({each.low:.2f} to {each.high:.2f})" for each in ratios)
        sure = all(each.high <= 1 + GATE_PERCENT / 100 for each in ratios)
        verdict = met(code == 0) if code or sure else "passed, but could not tell"
        lines += [row(f"`{strategy.replace('_', '-')}`", *shown, verdict)]
    return [
        "# What saves cost the other calls",
        "",
        f"`scripts/targets/strategies saves`: `compare --mode inline --fail-if-slower "
        f"{GATE_PERCENT}` on {run.machine.cpu}. Each figure is today's time over that of the "
        f"commit before {added}, which added snapshots and `create_at`, with its interval.",
        "",
        *table("", *(f"`{workload}`, {size}" for workload, size in cells), "gate"),
        *lines,
    ]


def main(argv: list[str]) -> int:
    parts: dict[str, Callable[[Path], list[str]]] = {"speed": speed, "saves": saves}
    if not argv or argv[0] not in parts:
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as work:
        text = "\n".join(parts[argv[0]](Path(work))) + "\n"
    folder = Path(argv[1]) if argv[1:] else paths.ROOT / "results/strategies"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{argv[0]}.md").write_text(text, encoding="utf-8")
    print(text, end="")
    return int(met(False) in text)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
