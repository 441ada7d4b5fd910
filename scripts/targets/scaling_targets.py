"""Records how the strategies scale, roll back and load, under results/scaling.

scripts/targets/scaling threads   generational-atomic against locked and sharded-slab, on 2 threads
scripts/targets/scaling saves     rollback and load, for the three designs

Exits with 1 if a target is missed. Run it on a quiet machine with at least two cores, after
`scripts/run --with-peers list` has built the peers.
"""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from handlebench.base import catalog, paths
from handlebench.measuring import threads
from handlebench.plugins import peers
from handlebench.runs import analysis, metrics, results
from handlebench.runs.results import TIME, Key, Results

SIZE = 1 << 14
MODES = ("inline", "single")
PEER = "sharded-slab"
LEAST_SPEED_OVER_LOCKED = {"threads-resolve": 10, "threads-churn": 4}
DESIGNS = ("ids", "ids-ring", "generational", "bitmap", "packed")


def compare(impls: Sequence[str], *options: str) -> tuple[Results, str]:
    """The run, and a paragraph on how it was made."""
    words = ["compare", *(w for name in impls for w in ("--impl", name)), *options]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "handlebench", *words, "--out", folder]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        run = results.load(Path(folder))
    method = (
        f"One run of `handlebench {shlex.join(words)}`, on {run.created[:10]}: "
        f"{run.machine.cpu}, {run.machine.cores} cores. [The method](../../docs/scaling.md)."
    )
    return run, "\n\n".join([method, *analysis.cautions(run, analysis.figures(run))])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def cost_table(run: Results, impls: Sequence[str], metric: str) -> str:
    values = {f.key: f.value.value for f in analysis.figures(run) if f.key.metric == metric}
    rows = []
    for key in values:
        if key.impl == run.plan.baseline and key.mode in MODES:
            cells = [values.get(key._replace(impl=name)) for name in impls]
            texts = ["" if v is None else f"{v:,.0f}" if v >= 100 else f"{v:.1f}" for v in cells]
            rows.append([key.workload, key.mode, metrics.size_text(key.size), str(key.threads)])
            rows[-1] += texts
    return table(["workload", "mode", "size", "threads", *impls], rows)


def speed_row(run: Results, workload: str, mode: str, rival: str) -> list[str] | None:
    cell = Key(rival, workload, mode, SIZE, TIME, threads=2)
    speed = analysis.ratio(run, cell, "generational-atomic")
    least = LEAST_SPEED_OVER_LOCKED.get(workload) if rival == "locked" else None
    outcome = f"{least}: {'met' if speed and speed.low >= least else 'MISSED'}" if least else ""
    if not speed:
        return [workload, mode, rival, "no figure", outcome] if least else None
    text = f"{speed.value:.1f} ({speed.low:.1f} to {speed.high:.1f})"
    return [workload, mode, rival, text, outcome]


def record_threads() -> list[str]:
    if PEER not in peers.built():
        sys.exit(f"{PEER} is not built: run scripts/run --with-peers list")
    impls = [*threads.DEFAULT_IMPLS, PEER]
    run, method = compare(impls, "--threads", "1", "--threads", "2", "--rounds", "12")
    rows = [
        speed_row(run, workload, mode, rival)
        for rival in ("locked", PEER)
        for workload in catalog.workloads("threaded")
        for mode in MODES
    ]
    return [
        "# Scaling over threads",
        method,
        "How many times as fast `generational-atomic` is on 2 threads at 16K objects. A target is "
        "met when the whole interval reaches it.",
        table(["workload", "mode", "over", "speed", "target"], filter(None, rows)),
        "Nanoseconds an operation in each thread:",
        cost_table(run, impls, TIME),
    ]


def record_saves() -> list[str]:
    options = ["--workload", "rollback", "--workload", "load", "--size", "1K", "--size", "64K"]
    run, method = compare(DESIGNS, *options, "--mode", "inline", "--time-only", "--rounds", "12")
    return [
        "# Rollback and loading",
        method,
        "Nanoseconds a frame for `rollback`, and an object for `load`:",
        cost_table(run, DESIGNS, TIME),
        "Bytes a snapshot:",
        cost_table(run, DESIGNS, "snapshot_bytes"),
    ]


PARTS: dict[str, Callable[[], list[str]]] = {"threads": record_threads, "saves": record_saves}


def main(names: Sequence[str]) -> int:
    if not names or set(names) - set(PARTS):
        sys.exit(__doc__)
    missed = False
    for name in names:
        text = "\n\n".join(PARTS[name]()) + "\n"
        file = paths.ROOT / "results" / "scaling" / f"{name}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
        print(text)
        missed |= "MISSED" in text
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
