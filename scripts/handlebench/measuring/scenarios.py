"""What a scenario's run measures, and the checks that it adds at the scenario's size and wear."""

import math
import os
from dataclasses import replace
from pathlib import Path

from handlebench.loads.scenario import Scenario
from handlebench.measuring import plans, threads
from handlebench.runs.results import Plan, Stage

# Spawns before `frame` is timed, in each round: enough to scramble a pool's order of slots.
_AGE_EACH, _LEAST_AGE, _MOST_AGE = 4, 1 << 19, 1 << 22


def plan(wanted: Scenario, baseline: str, seed: int, folder: Path) -> Plan:
    """The scenario's frame or trace, what its threads and needs add, memory and wear."""
    made = Plan([], baseline, seed, wear=True)
    if wanted.trace:
        made.stages = [replace(plans.trace_stage(Path(wanted.trace), folder), measures=["memory"])]
    else:
        made.stages = [Stage(wanted.live, ["frame"], measures=["memory"])]
        made.frame = {
            "spawns": wanted.spawns_per_frame,
            "lookups": wanted.lookups_per_frame,
            "payload": wanted.payload_bytes,
            "lifetime": wanted.lifetime,
            "capacity": wanted.capacity,
            "age": min(
                math.ceil(wanted.spawns), max(_AGE_EACH * wanted.live, _LEAST_AGE), _MOST_AGE
            ),
        }
    if wanted.needs.rollback and wanted.trace:
        made.stages.append(Stage(wanted.live, ["rollback"]))
    elif wanted.needs.rollback:
        made.stages[0].workloads.append("rollback")
    # More threads than cores would take turns, and hide what they cost each other.
    count = min(wanted.threads, len(os.sched_getaffinity(0)), wanted.live // 2)
    if count > 1:
        made.stages += threads.stages([count], [wanted.live], ["resolve-random", "churn"])
    return made
