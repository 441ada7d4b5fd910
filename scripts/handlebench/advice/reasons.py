"""A recommendation in sentences: what to use, why, what it costs and what it gives up."""

import math
from collections.abc import Sequence

from handlebench.advice import choice, evidence, needs
from handlebench.advice.candidates import TAILORED, Candidate, Miss
from handlebench.advice.choice import NEGLIGIBLE_SHARE, SAFEGUARDS, Ranked
from handlebench.advice.tables import interval_text
from handlebench.base.quantities import YEAR, number, size
from handlebench.loads.scenario import Scenario
from handlebench.runs.results import INLINE
from handlebench.wear.text import moment_text

_NEAREST = 3
_OUT_OF_MIND = 100 * YEAR


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def verdict(best: Candidate, scenario: Scenario) -> str:
    if gaps := evidence.unreached(best, scenario):
        unshown = "; ".join(gaps)
        return f"Use {best.name}, but a need rests on what the checker has not shown: {unshown}."
    return f"Use {best.name}."


def _without(promise: str, each: Candidate) -> str:
    if promise == "checks-owner" and each.promises("checks-open-owner"):
        return "a closed pool's handle may resolve"
    return SAFEGUARDS[promise]


def _advantage(best: Candidate, other: Candidate, scenario: Scenario) -> str:
    """What `other` does worse, as a clause about it. Nothing where they are equals."""
    ours, theirs = (choice.weaknesses(each, scenario) for each in (best, other))
    if theirs[:3] > ours[:3]:
        return needs.aliasing(other)
    lacked = [_without(p, other) for p in SAFEGUARDS if best.promises(p) and not other.promises(p)]
    if theirs > ours and lacked:
        return listed(lacked[:2])
    if theirs > ours:
        made_to_measure = other.name == TAILORED
        return "its limits are close to this load" if made_to_measure else "its capacity is fixed"
    extra = other.memory.total - best.memory.total
    return f"it takes {size(extra)} more" if extra >= 1 else ""


def _time_between(faster: Ranked, slower: Ranked, scenario: Scenario) -> str:
    if faster.cost.mode != slower.cost.mode:
        return "more time, where neither is inlined"
    gap = slower.cost.milliseconds.value - faster.cost.milliseconds.value
    share = 100 * gap / scenario.frame_budget_ms
    return f"{number(gap)} ms more a frame ({number(share)}% of the budget)"


def why(best: Ranked, ranking: Sequence[Ranked], scenario: Scenario) -> str:
    cheapest, count = ranking[0], len(ranking)
    if count == 1:
        return f"Why: {best.name} is the only one that meets the needs."
    if best is cheapest:
        others = "None that promises more is near enough in time"
        if all(not each.too_slow for each in ranking):
            others = "None of them promises more"
        return f"Why: it has the lowest measured cost of the {count} that meet the needs. {others}."
    if not best.matters:
        gap = f"the difference does not matter: it is under {NEGLIGIBLE_SHARE:.0%} of the budget"
    elif best.verdict == "slower":
        gap = (
            f"the data cannot tell that the difference reaches {NEGLIGIBLE_SHARE:.0%} of the budget"
        )
    else:
        gap = "the data cannot separate the two"
    worse = _advantage(best.candidate, cheapest.candidate, scenario)
    return (
        f"Why: of the {count} that meet the needs, {cheapest.name} measured fastest, but {gap}. "
        + (f"With {cheapest.name}, {worse}." if worse else "They promise the same.")
    )


def cost(best: Ranked, scenario: Scenario) -> str:
    (milliseconds, mode), memory = best.cost, best.candidate.memory
    budget, about = scenario.frame_budget_ms, "" if memory.exact else "about "
    over = ""
    if milliseconds.high > budget:
        over = f" That {'is' if milliseconds.low > budget else 'may be'} over the budget."
    pool = f"{about}{size(memory.pool)} for the pool" if memory.pool else "a pool of unknown size"
    return (
        f"It costs {interval_text(milliseconds, unit=' ms')} a frame"
        f"{', inlined' if mode == INLINE else ' through function pointers'}: "
        f"{number(100 * milliseconds.value / budget)}% of the {number(budget)} ms budget.{over} "
        f"Handles take {best.candidate.declared.handle_bytes} bytes. At the end of the uptime it "
        f"takes {pool}, and {about}{size(memory.arrays)} for your arrays."
    )


def gives_up(best: Candidate, scenario: Scenario) -> str:
    declared, lost = best.declared, []
    if needs.first_alias(best)["seconds"] is not None:
        lost.append(needs.aliasing(best))
    end = needs.first_exhaustion(best)
    if (end["seconds"] or math.inf) < max(_OUT_OF_MIND, 10 * scenario.uptime):
        lost.append(f"it can run out of slots or IDs after {moment_text(end)}")
    if best.growing:
        lost.append("it and your arrays never stop growing")
    if choice.has_ceiling(best):
        lost.append(f"it holds at most {declared.only_capacity or scenario.capacity:,} objects")
    elif 0 < declared.max_slots < 100 * scenario.live:
        lost.append(f"it holds at most {declared.max_slots - declared.spare_slots:,} objects")
    # A declaration from before the growth promises says nothing of them either way.
    for promise in list(SAFEGUARDS)[:5]:
        if not best.promises(promise) and (promise != "clear-kills" or "clear" in declared.calls):
            lost.append(_without(promise, best))
    if scenario.needs.ids_leave_process:
        lost.append("a handle that was dead when the others were saved counts as forged afterwards")
    if not declared.overlaps:
        lost.append("one thread uses a pool at a time")
    return f"It gives up: {'; '.join(lost) or 'nothing that the contract can promise'}."


def standing(other: Ranked, best: Ranked, ranking: Sequence[Ranked], scenario: Scenario) -> str:
    """Why one that fits is not the recommended one, as a clause."""
    if other.too_slow:
        return f"it takes {_time_between(ranking[0], other, scenario)} than {ranking[0].name}"
    return _advantage(best.candidate, other.candidate, scenario) or "it is just as good here"


def nearest(misses: dict[str, list[Miss]]) -> list[str]:
    """The names of those that miss the fewest needs, by the least."""
    fewest = min(map(len, misses.values()), default=0)
    near = [name for name, found in misses.items() if len(found) == fewest]
    return sorted(near, key=lambda name: max(miss.factor for miss in misses[name]))[:_NEAREST]


def shortfall(name: str, misses: Sequence[Miss]) -> str:
    count = "one need" if len(misses) == 1 else f"{len(misses)} needs"
    return f"{name} misses {count}: {'; '.join(miss.reason for miss in misses)}."


def exclusions(misses: dict[str, list[Miss]]) -> str:
    names: dict[str, list[str]] = {}
    for name, found in misses.items():
        names.setdefault(found[0].label, []).append(name)
    groups = (f"{', '.join(each)} ({label})" for label, each in names.items())
    return f"Ruled out: {'; '.join(groups)}."
