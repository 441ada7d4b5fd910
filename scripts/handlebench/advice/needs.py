"""Holds a design against a scenario's needs."""

import math
from collections.abc import Iterator, Sequence

from handlebench.advice.candidates import Candidate, Miss, within
from handlebench.base.quantities import duration, number, size
from handlebench.loads.scenario import Scenario
from handlebench.wear.projection import Moment
from handlebench.wear.text import moment_text

LEANEST_TIMES = 2
"""Without a total budget, a design may take this many times the memory of the leanest."""

ALL_OVERLAPS = 6


def in_words(scenario: Scenario) -> list[str]:
    needs = scenario.needs
    stated = [
        (scenario.threads > 1, f"{scenario.threads} threads use a pool at once."),
        (needs.dead_handles_never_resolve, "Dead handles must never resolve."),
        (needs.rejects_forged, "Forged handles must be rejected."),
        (needs.several_pools, "Several pools, each rejecting the others' handles."),
        (needs.no_allocation_after_startup, "No allocation after start-up."),
        (needs.rollback, "The pool is rolled back, and replays give the same handles."),
        (needs.ids_leave_process, "Handles are saved or sent, and loaded elsewhere."),
        (needs.max_handle_bytes, f"Handles of at most {needs.max_handle_bytes} bytes."),
        (needs.memory_budget, f"At most {size(needs.memory_budget or 0)} for the pool."),
        (
            needs.total_memory_budget,
            f"At most {size(needs.total_memory_budget or 0)} for the pool and your arrays.",
        ),
    ]
    load = (
        f"{scenario.live:,} live objects and {number(scenario.spawns_per_second)} "
        f"spawns a second for {duration(scenario.uptime)}."
    )
    return [load, *(sentence for wanted, sentence in stated if wanted)]


def aliasing(each: Candidate) -> str:
    expected, worst = (moment_text(case["alias"]) for case in (each.expected, each.worst))
    if each.expected["alias"]["seconds"] is None or expected == worst:
        return f"a dead handle can resolve again after {worst}"
    return (
        f"a dead handle can resolve again after {expected}, "
        f"or {worst} if each spawn is destroyed at once"
    )


def _sooner(*moments: Moment) -> Moment:
    return min(moments, key=lambda each: math.inf if each["seconds"] is None else each["seconds"])


def first_alias(each: Candidate) -> Moment:
    return _sooner(each.expected["alias"], each.worst["alias"])


def first_exhaustion(each: Candidate) -> Moment:
    return _sooner(each.expected["runs_out"], each.worst["runs_out"])


def _missing_promises(each: Candidate, scenario: Scenario) -> Iterator[Miss]:
    needs, declared = scenario.needs, each.declared
    if needs.max_handle_bytes and (width := declared.handle_bytes) > needs.max_handle_bytes:
        reason = f"its handles take {width} bytes, {width - needs.max_handle_bytes} too many"
        yield Miss("handles too large", reason, width / needs.max_handle_bytes)
    if needs.several_pools and declared.max_pools == 1:
        yield Miss("only one pool", "it allows only one pool")
    elif needs.several_pools and not {"checks-owner", "checks-open-owner"} & {*declared.promises}:
        yield Miss("no owner check", "it does not promise to reject another pool's handles")
    if needs.no_allocation_after_startup and not each.promises("fixed-capacity"):
        yield Miss("allocates", "it does not promise to allocate only at start-up")
    if needs.rejects_forged and not each.promises("rejects-forged"):
        yield Miss("trusts forged handles", "it does not promise to reject forged handles")
    if needs.rollback and "snapshot" not in declared.calls:
        yield Miss("no rollback", "it has no snapshot and restore")
    elif needs.rollback and not each.promises("deterministic"):
        yield Miss("no rollback", "it does not promise the same handles after a restore")
    if needs.ids_leave_process and "create_at" not in declared.calls:
        yield Miss("no loading", "it has no create_at, with which to load a handle")
    if scenario.threads > 1 and len(declared.overlaps) < ALL_OVERLAPS:
        yield Miss("not for threads", "it does not let create, destroy and resolve all overlap")


def _worn_out(each: Candidate, scenario: Scenario) -> Iterator[Miss]:
    uptime, alias, end = scenario.uptime, first_alias(each), first_exhaustion(each)
    too_soon = f"short of the uptime of {duration(uptime)}"
    horizons = each.declared.stale_horizon, each.declared.create_horizon
    if alias["seconds"] is not None and max(horizons) <= 1:
        reason = "nothing keeps a dead handle from naming the next object in its slot"
        yield Miss("a bare index", reason)
    elif scenario.needs.dead_handles_never_resolve and within(alias, uptime):
        factor = uptime / (alias["seconds"] or 1)
        yield Miss("dead handles come back", f"{aliasing(each)}, {too_soon}", factor)
    if within(end, uptime):
        when = "" if end is each.expected["runs_out"] else " if each spawn is destroyed at once"
        reason = f"it runs out of slots or IDs after {moment_text(end)}{when}, {too_soon}"
        yield Miss("runs out", reason, uptime / (end["seconds"] or 1))


def _over(what: str, taken: float, allowed: float) -> Miss:
    reason = (
        f"{what} {size(taken)} by the end of the uptime, {size(taken - allowed)} over the budget"
    )
    return Miss("over the memory budget", reason, taken / allowed)


def _too_large(each: Candidate, scenario: Scenario) -> Iterator[Miss]:
    memory = each.memory
    for_pool, in_all = scenario.needs.memory_budget, scenario.needs.total_memory_budget
    if memory.pool is None and (for_pool or in_all):
        yield Miss("memory unknown", "its memory bypasses the allocator and has no estimate")
    if for_pool and memory.pool and memory.pool > for_pool:
        yield _over("it takes", memory.pool, for_pool)
    if in_all and memory.total > in_all:
        yield _over("it and your arrays take", memory.total, in_all)
    elif each.growing and not in_all:
        reason = (
            f"it is still growing at the end of the uptime, when it and your arrays of "
            f"{number(memory.slots)} slots take {size(memory.total)}"
        )
        yield Miss("keeps growing", reason)


def misses(field: Sequence[Candidate], scenario: Scenario) -> dict[str, list[Miss]]:
    """By name, the needs that each design misses; none for one that fits."""
    rules = (_missing_promises, _worn_out, _too_large)
    return {each.name: [miss for rule in rules for miss in rule(each, scenario)] for each in field}


def wasteful(fitting: Sequence[Candidate], scenario: Scenario) -> dict[str, list[Miss]]:
    """Those that take far more memory than another which fits, unless a budget allows it."""
    if scenario.needs.total_memory_budget or not fitting:
        return {}
    leanest = min(fitting, key=lambda each: each.memory.total)
    found = {}
    for each in fitting:
        if (factor := each.memory.total / leanest.memory.total) > LEANEST_TIMES:
            reason = (
                f"it and your arrays take {size(each.memory.total)} by the end of the uptime, "
                f"{number(factor)} times as much as with {leanest.name}"
            )
            found[each.name] = [Miss("much more memory", reason, factor / LEANEST_TIMES)]
    return found
