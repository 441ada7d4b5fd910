"""Seeded, made-up results of any shape, for testing what is drawn from them."""

import math
import random

from handlebench.plugins.implementations import HND_FOREVER, Declaration
from handlebench.runs import metrics
from handlebench.runs.results import (
    CONTROLS,
    FLOOR,
    TIME,
    TWIN,
    Cache,
    Contender,
    Key,
    Machine,
    Plan,
    Results,
    Stage,
)

TOOLCHAIN = {"version": "1.0", "c": {"id": "GNU", "version": "12", "flags": "-O3"}, "cxx": None}
HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    "a|b`c`*d*[e](f)",
    "$\\frac{x$ and $y$",
    "=cmd()",
    '_größe, "世界" <!--',
]


def declaration(name, index):
    promises = ["checks-owner", "rejects-forged", "uses-allocator", "fixed-capacity"][index % 3 :]
    horizon = [HND_FOREVER, HND_FOREVER, 4096, HND_FOREVER, 1][index % 5]
    lifetimes = (1 << 32) - 1 if index % 5 == 1 else 0
    summary = f"the design of {name}"
    return Declaration(name, name, summary, 8, horizon, lifetimes, 0, 0, 0, 0, promises, [])


def passed_check(declared):
    states = dict.fromkeys(["checks-owner", "rejects-forged", "clear-kills"], "not promised")
    return {
        "passed": True,
        "operations": 123456,
        "programs": 789,
        "promises": states | dict.fromkeys(declared.promises, "held"),
        "horizon": "held up to 70,000 reuses",
        "first_alias": 4096 if declared.stale_horizon == 4096 else None,
        "finding": None,
    }


def _add_facts(results, rng, name, size):
    for metric, described in metrics.METRICS.items():
        places = {
            "memory": [("memory", "")],
            "latency": [("create", "single"), ("destroy", "single")],
            "simulated": [("resolve-random", "single"), ("churn", "batch")],
            "locality": [("frame", "single")],
        }
        for workload, mode in places.get(described.group, []):
            results.facts[Key(name, workload, mode, size, metric)] = rng.uniform(4, 40)


def invent(
    costs=None,
    sizes=(1 << 10, 1 << 15),
    workloads=("resolve-random", "churn"),
    traces=(),
    rounds=6,
    noise=0.02,
    seed=1,
    host="bench-1",
    facts=True,
):
    """`costs` gives each implementation's true relative time. The first is the baseline."""
    rng = random.Random(seed)
    costs = costs or {"generational": 1, "ids": 2, "bitmap": 0.7}
    baseline = next(iter(costs))
    costs = {**costs, FLOOR: 0.2, TWIN: costs[baseline]}
    declared = [declaration(name, index) for index, name in enumerate(costs)]
    caches = [Cache(1, 32 << 10, 8, 64), Cache(2, 512 << 10, 8, 64), Cache(3, 32 << 20, 16, 64)]
    results = Results(
        "2030-01-02T03:04:05Z",
        ["compare", "--impl", baseline, "--out", "somewhere"],
        Machine(host, "Imaginary 9000", 2, 8 << 30, "Linux", caches),
        dict(TOOLCHAIN),
        Plan([Stage(size, list(workloads)) for size in sizes], baseline, seed, rounds=rounds or 6),
        [
            Contender(d, d.name, "", "", None if d.name in CONTROLS else passed_check(d))
            for d in declared
        ],
        complete=rounds > 1,
    )
    cases = [(w, mode, size) for w in workloads for mode in ("single", "batch") for size in sizes]
    cases = [case for case in cases if case[:2] != ("resolve-chain", "batch")]
    for trace in traces:
        cases.append((f"trace:{trace}", "single", 5000))
        results.traces[f"trace:{trace}"] = {"format": "csv", "creates": 9000, "peak_live": 5000}
    for name, cost in costs.items():
        for workload, mode, size in cases:
            true = cost * (1 if mode == "batch" else 2) * (1 + math.sqrt(size) / 200)
            timed = [TIME, "process_ns_per_op"] if workload.startswith("trace:") else [TIME]
            for metric in timed:
                for number in range(rounds):
                    key = Key(name, workload, mode, size, metric)
                    results.record(key, number, true * rng.lognormvariate(0, noise))
        for size in sizes if facts and name not in CONTROLS else ():
            _add_facts(results, rng, name, size)
    return results
