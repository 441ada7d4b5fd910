"""Puts a recommendation together, as the command and the report both show it."""

from collections.abc import Sequence
from typing import Any

from handlebench.advice import (
    candidates,
    choice,
    embedding,
    evidence,
    needs,
    reasons,
    split,
    tables,
)
from handlebench.advice.candidates import TAILORED, Candidate, Miss
from handlebench.advice.choice import Ranked
from handlebench.advice.costs import Costs
from handlebench.base import paths
from handlebench.base.errors import BadInput
from handlebench.loads import scenario as scenarios
from handlebench.plugins.tailored import Split
from handlebench.runs.results import INLINE, Results

VERSION = 1
_TAILORED_FILE = "handles"


class _Adviser:
    def __init__(self, results: Results) -> None:
        if not results.scenario or not results.wear:
            raise BadInput("the run has no scenario with wear to advise on: use compare --scenario")
        self.results = results
        self.scenario = scenario = scenarios.from_dict(results.scenario)
        self.costs = Costs(results, scenario)
        self.split = Split(**results.tailored) if results.tailored else None
        field, obstacles = candidates.gather(results, scenario)
        found = needs.misses(field, scenario)
        for each in field:
            if not found[each.name] and not self.costs.of(each.name):
                reason = f"it has no timing: {self.costs.why_untimed(each.name) or 'none was made'}"
                found[each.name] = [Miss("not timed", reason)]
        found |= needs.wasteful([each for each in field if not found[each.name]], scenario)
        self.judged = {name: misses for name, misses in found.items() if misses}
        self.ruled_out = {name: [miss] for name, miss in obstacles.items()} | self.judged
        fitting = [each for each in field if each.name not in self.ruled_out]
        self.ranking = self._rank(fitting)
        self.best = choice.choose(self.ranking, scenario)
        rest = [each for each in fitting if not self.best or each is not self.best.candidate]
        second = choice.choose(self._rank(rest), scenario)
        self.runner_up = second and next(e for e in self.ranking if e.name == second.name)

    def _rank(self, fitting: Sequence[Candidate]) -> list[Ranked]:
        return choice.rank(fitting, self.costs, self.scenario, self.results.plan.margin)

    def _own(self, *shown: str) -> list[str]:
        """The user's own designs that have not been spoken of."""
        names = [each.name for each in self.ranking] + list(self.ruled_out)
        return [name for name in names if self._is_own(name) and name not in shown]

    def _is_own(self, name: str) -> bool:
        return not embedding.is_built_in(name) and not (name == TAILORED and self.split)

    def _with_a_choice(self, best: Ranked) -> list[str]:
        scenario, second = self.scenario, self.runner_up

        def standing(other: Ranked) -> str:
            return reasons.standing(other, best, self.ranking, scenario)

        sentences = [
            reasons.verdict(best.candidate, scenario),
            reasons.why(best, self.ranking, scenario),
            reasons.cost(best, scenario),
            reasons.gives_up(best.candidate, scenario),
            f"In the checker, {evidence.held(best.candidate, scenario)}.",
        ]
        if second:
            sentences.append(f"The runner-up is {second.name}: {standing(second)}.")
        own = self._own(best.name, second.name if second else "")
        fitting = [each for each in self.ranking if each.name in own]
        return sentences + [
            f"{each.name} meets the needs, but {standing(each)}." for each in fitting
        ]

    def sentences(self) -> list[str]:
        near = [] if self.best else reasons.nearest(self.judged)
        if self.best:
            sentences = self._with_a_choice(self.best)
        else:
            sentences = ["No design in this run meets the needs." + " The nearest:" * bool(near)]
            sentences += [reasons.shortfall(name, self.judged[name]) for name in near]
        own = [name for name in self._own(*near) if name in self.ruled_out]
        for name in own:
            why = "; ".join(miss.reason for miss in self.ruled_out[name])
            sentences.append(f"{name} is ruled out: {why}.")
        others = {n: misses for n, misses in self.ruled_out.items() if n not in (*near, *own)}
        return sentences + ([reasons.exclusions(others)] if others else [])

    def lacks(self) -> list[str]:
        """What the run did not measure, though the advice would have used it."""
        results, scenario, found = self.results, self.scenario, []
        if INLINE not in results.plan.modes:
            found.append("inlined times, so each operation is costed as a call through a pointer")
        if not scenario.trace and not results.plan.frame.get("age"):
            found.append("times on aged pools")
        if not any(each.scenario_check for each in results.contenders):
            found.append("checks at the scenario's size and wear")
        if scenario.needs.rollback and not self.costs.has_rollback:
            found.append("the time that snapshots take")
        if self.costs.threads < scenario.threads:
            found.append(f"times on more than {self.costs.threads} threads, for want of cores")
        wanted = split.for_scenario(scenario) if scenario.threads == 1 else None
        if wanted and wanted != self.split and (not self.best or self.split):
            found.append(f"the design made to measure for these needs: {_command(wanted)}")
        return found

    def embed(self) -> list[str]:
        if not self.best or self._is_own(self.best.name):
            return []
        if self.best.name == TAILORED and self.split:
            return self.split.usage(_TAILORED_FILE)
        return embedding.built_in(self.best.candidate.declared, self.scenario)


def _command(wanted: Split) -> str:
    return f"{paths.command()} {wanted.command(_TAILORED_FILE)}"


def _figures(each: Ranked, budget: float) -> dict[str, Any]:
    milliseconds, memory = each.cost.milliseconds, each.candidate.memory
    return {
        "name": each.name,
        "ms_per_frame": milliseconds.value,
        "low": milliseconds.low,
        "high": milliseconds.high if milliseconds.low else None,
        "share_of_budget": milliseconds.value / budget,
        "verdict": each.verdict,
        "matters": each.matters,
        "mode": each.cost.mode,
        "pool_bytes": memory.pool,
        "slots": round(memory.slots),
        "total_bytes": round(memory.total),
    }


def advise(results: Results) -> dict[str, Any]:
    """Needs a run with a scenario and wear. docs/scenarios.md lists the keys."""
    adviser = _Adviser(results)
    scenario, best, lacks = adviser.scenario, adviser.best, adviser.lacks()
    sentences = adviser.sentences()
    nearest = [] if best else reasons.nearest(adviser.judged)
    shown = [each.name for each in (best, adviser.runner_up) if each] + nearest
    if adviser.split and TAILORED in shown:
        sentences.append(f"To write {TAILORED}: {_command(adviser.split)}")
    if lacks:
        sentences.append(f"This run lacks {'; '.join(lacks)}.")
    both = tables.fitting(adviser.ranking, scenario), tables.ruled_out(adviser.ruled_out)
    return {
        "version": VERSION,
        "scenario": scenario.name,
        "needs": needs.in_words(scenario),
        "recommended": best and best.name,
        "runner_up": adviser.runner_up and adviser.runner_up.name,
        "nearest": nearest,
        "recommendation": sentences,
        "not_reached": evidence.unreached(best.candidate, scenario) if best else [],
        "lacks": lacks,
        "embed": adviser.embed(),
        "tailored": adviser.split and _command(adviser.split),
        "ranking": [_figures(each, scenario.frame_budget_ms) for each in adviser.ranking],
        "ruled_out": {name: [m.reason for m in found] for name, found in adviser.ruled_out.items()},
        "tables": [table for table in both if table["rows"]],
    }
