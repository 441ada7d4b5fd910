"""How far the checker put to the test the promises on which a scenario's needs rest."""

from handlebench.advice.candidates import Candidate
from handlebench.base.quantities import number
from handlebench.loads.scenario import Scenario


def _relied_on(each: Candidate, scenario: Scenario) -> list[str]:
    needs = scenario.needs
    owner = "checks-owner" if each.promises("checks-owner") else "checks-open-owner"
    rules = {
        owner: needs.several_pools,
        "fixed-capacity": needs.no_allocation_after_startup,
        "rejects-forged": needs.rejects_forged,
        "restore": needs.rollback,
        "deterministic": needs.rollback,
        "create-at": needs.ids_leave_process,
        "overlaps": scenario.threads > 1,
    }
    return [rule for rule, needed in rules.items() if needed]


def _is_held(each: Candidate, rule: str) -> bool:
    return any(check.get("promises", {}).get(rule) == "held" for check in each.checks)


def _most(each: Candidate, count: str) -> int:
    return max(check.get(count) or 0 for check in each.checks)


def held(each: Candidate, scenario: Scenario) -> str:
    """What the checker saw, as a clause."""
    seen = [f"it passed with up to {_most(each, 'most_live'):,} live objects"]
    if reuses := _most(each, "held_reuses"):
        seen.append(f"dead handles stayed dead through {reuses:,} reuses of a slot")
    seen += [f"{rule} held" for rule in _relied_on(each, scenario) if _is_held(each, rule)]
    return "; ".join(seen)


def unreached(each: Candidate, scenario: Scenario) -> list[str]:
    """Clauses, each about something that the scenario needs and no check has shown."""
    gaps = [
        f"{rule} is declared but was not reached"
        for rule in _relied_on(each, scenario)
        if not _is_held(each, rule)
    ]
    reuses, live = _most(each, "held_reuses"), _most(each, "most_live")
    if scenario.needs.dead_handles_never_resolve and reuses < int(each.reuses):
        gaps.append(
            f"a slot may see {number(each.reuses)} reuses, and past {number(reuses)} the promise "
            "about dead handles was not reached"
        )
    if any(check.get("most_live") for check in each.checks) and live < scenario.live:
        gaps.append(f"more than {live:,} live objects were not reached")
    return gaps
