"""compare --threads: the stages that it runs, the CPUs that they use, and what to warn of."""

import argparse
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from handlebench.base import catalog, options
from handlebench.base.errors import BadInput
from handlebench.runs.results import Plan, Stage

DEFAULT_IMPLS = ["locked", "generational-atomic", "bitmap-atomic", "ids-sharded"]
DEFAULT_BASELINE = "locked"

_MOST_THREADS = 256
_DEFAULT_SIZE = 1 << 14
_HANDOVER = "threads-handover"
_COUNTERPARTS = {"resolve-random": "threads-resolve", "churn": "threads-churn"}
_CPUS = Path("/sys/devices/system/cpu")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("threads").add_argument(
        "--threads",
        action="append",
        default=[],
        type=options.whole(1, _MOST_THREADS),
        metavar="N",
        help="time this many threads on one pool, in place of the usual workloads; repeats",
    )


def refuse_conflicts(arguments: argparse.Namespace) -> None:
    if not arguments.threads:
        for name in set(arguments.workload) & set(catalog.workloads("threaded")):
            raise BadInput(f"the workload {name} needs a number of threads: add --threads 2")
    elif arguments.trace:
        raise BadInput("--threads cannot replay a --trace, which is one thread's calls")
    elif arguments.scenario:
        raise BadInput("--scenario decides the threads by itself: set `threads` in its file")


def _chosen_workloads(names: Sequence[str]) -> list[str]:
    offered = list(catalog.workloads("threaded"))
    wanted = {_COUNTERPARTS.get(name, name) for name in names}
    for name in sorted(wanted - set(offered)):
        raise BadInput(f"--threads has no workload '{name}': use {', '.join(offered)}")
    return [name for name in offered if name in wanted or not wanted]


def stages(counts: Sequence[int], sizes: Sequence[int], workloads: Sequence[str]) -> list[Stage]:
    """No sizes means the usual one, and no workloads means all that are threaded."""
    chosen, sizes = _chosen_workloads(workloads), sizes or [_DEFAULT_SIZE]
    if min(sizes) < 2 * max(counts):
        raise BadInput(f"{max(counts)} threads need a --size of at least {2 * max(counts)}")
    if chosen == [_HANDOVER] and max(counts) == 1:
        raise BadInput(f"{_HANDOVER} needs at least 2 threads")
    return [
        Stage(size, possible, threads=count)
        for size in sorted(set(sizes))
        for count in sorted(set(counts))
        if (possible := [name for name in chosen if count > 1 or name != _HANDOVER])
    ]


def _core_of(cpu: int) -> str:
    try:
        return (_CPUS / f"cpu{cpu}/topology/thread_siblings_list").read_text(encoding="ascii")
    except OSError:
        return str(cpu)


def cpus_in_order(allowed: Collection[int]) -> list[int]:
    """One CPU of each core before any core's second: those share the caches that threads fight
    over, so two threads on one core would seem to scale better than they do."""
    seen, rank = Counter[str](), {}
    for cpu in sorted(allowed):
        core = _core_of(cpu)
        rank[cpu] = seen[core]
        seen[core] += 1
    return sorted(allowed, key=lambda cpu: (rank[cpu], cpu))


def bench_arguments(stage: Stage, allowed: Collection[int]) -> list[str]:
    """What hnd-bench needs for a stage with threads; nothing for any other."""
    if not stage.threads:
        return []
    cpus = cpus_in_order(allowed)[: stage.threads]
    return ["--threads", str(stage.threads), *(w for cpu in cpus for w in ("--cpu", str(cpu)))]


def warnings(plan: Plan, allowed: Collection[int]) -> list[str]:
    cores = len({_core_of(cpu) for cpu in allowed})
    available = f"{cores} core{'s' * (cores != 1)}"
    found = []
    for count in sorted({stage.threads for stage in plan.stages if stage.threads > cores}):
        if count > len(allowed):
            effect = "they take turns, so those figures say little about scaling"
        else:
            effect = "some share a core as hardware threads, which slows each of them"
        found.append(f"{count} threads are more than the {available} available: {effect}.")
    return found
