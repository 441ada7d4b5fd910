"""Holds an implementation's promises and wear against a scenario's needs."""

from collections.abc import Iterator
from typing import Any

from handlebench.base import quantities
from handlebench.base.quantities import duration
from handlebench.loads.scenario import Scenario
from handlebench.plugins.implementations import Declaration
from handlebench.wear.projection import Moment
from handlebench.wear.text import moment_text

Wear = dict[str, Any]
"""One of the implementations of wear.measure."""


def in_words(scenario: Scenario) -> list[str]:
    needs = scenario.needs
    stated = [
        (needs.dead_handles_never_resolve, "Dead handles must never resolve."),
        (needs.several_pools, "Several pools, each rejecting the others' handles."),
        (needs.no_allocation_after_startup, "No allocation after start-up."),
        (needs.max_handle_bytes, f"Handles of at most {needs.max_handle_bytes} bytes."),
        (needs.memory_budget, f"At most {quantities.size(needs.memory_budget or 0)} for the pool."),
    ]
    load = (
        f"{scenario.live:,} live objects and {quantities.number(scenario.spawns_per_second)} "
        f"spawns a second for {duration(scenario.uptime)}."
    )
    return [load, *(sentence for wanted, sentence in stated if wanted)]


def _within(moment: Moment, uptime: float) -> bool:
    return moment["seconds"] is not None and moment["seconds"] <= uptime


def _aliasing(wear: Wear) -> str:
    expected, worst = wear["expected"]["alias"], wear["worst"]["alias"]
    if expected["basis"] == "declared":
        return "it promises nothing about dead handles"
    return (
        f"a dead handle can resolve again after {moment_text(expected)} "
        f"({moment_text(worst)} at worst)"
    )


def _may_alias(wear: Wear, uptime: float) -> bool:
    return any(_within(wear[case]["alias"], uptime) for case in ("expected", "worst"))


def _missing_promises(declared: Declaration, scenario: Scenario) -> Iterator[str]:
    needs = scenario.needs
    if needs.max_handle_bytes and declared.handle_bytes > needs.max_handle_bytes:
        yield f"its handles take {declared.handle_bytes} bytes, over {needs.max_handle_bytes}"
    if needs.several_pools and declared.max_pools == 1:
        yield "it allows only one pool"
    elif needs.several_pools and "checks-owner" not in declared.promises:
        yield "it does not promise to reject another pool's handles"
    if needs.no_allocation_after_startup and "fixed-capacity" not in declared.promises:
        yield "it does not promise to allocate only at start-up"


def _worn_out(wear: Wear, scenario: Scenario, estimated_bytes: float | None) -> Iterator[str]:
    expected, budget = wear["expected"], scenario.needs.memory_budget
    if scenario.needs.dead_handles_never_resolve and _may_alias(wear, scenario.uptime):
        yield _aliasing(wear)
    if _within(expected["runs_out"], scenario.uptime):
        yield f"it runs out of slots or IDs after {moment_text(expected['runs_out'])}"
    memory = expected["bytes_at_uptime"]
    if memory is None:
        memory = estimated_bytes
    if budget and memory is None:
        yield "its memory bypasses the allocator and has no estimate"
    elif budget and memory > budget:
        exact = memory == expected["readings"]["peak_bytes"]
        when = "" if exact or memory == estimated_bytes else " by the end of the uptime"
        yield f"it takes {'' if exact else '~'}{quantities.size(memory)}{when}, over the budget"


def unmet(
    declared: Declaration, wear: Wear, scenario: Scenario, estimated_bytes: float | None = None
) -> list[str]:
    """Why it does not fit the scenario; empty when it does."""
    reasons = list(_missing_promises(declared, scenario))
    if "expected" not in wear:
        return [*reasons, wear.get("skipped") or f"its wear run failed: {wear['failed']}"]
    return [*reasons, *_worn_out(wear, scenario, estimated_bytes)]


def risks(wear: Wear, scenario: Scenario) -> list[str]:
    """What someone who picks it should know, though no need forbids it."""
    found = []
    worst = wear["worst"]
    if _may_alias(wear, scenario.uptime):
        found.append(_aliasing(wear))
    elif worst["alias"]["seconds"] is not None:
        found.append(f"it is safe for this uptime but not for ever: {_aliasing(wear)}")
    if _within(worst["runs_out"], scenario.uptime):
        found.append(
            f"it runs out after {moment_text(worst['runs_out'])} if spawns are destroyed at once"
        )
    memory = wear["expected"]["bytes_at_uptime"]
    if memory and memory > 2 * wear["expected"]["readings"]["peak_bytes"]:
        found.append(
            f"its memory was still growing, at a pace that ends at ~{quantities.size(memory)}"
        )
    return found


def evidence(check: dict[str, Any], scenario: Scenario) -> list[str]:
    """How far the checker tested each promise on which the needs rest."""
    needs = scenario.needs
    outcomes = {**check.get("promises", {}), "stale-horizon": check.get("horizon")}
    relied_on = {
        "stale-horizon": needs.dead_handles_never_resolve,
        "checks-owner": needs.several_pools,
        "fixed-capacity": needs.no_allocation_after_startup,
    }
    return [
        f"{promise} {outcomes.get(promise) or 'not reached'}"
        for promise, needed in relied_on.items()
        if needed
    ]
