"""What each implementation promises, and whether the checker put that to the test."""

from dataclasses import replace

from handlebench.plugins.implementations import HND_FOREVER
from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Cell, Row, Table
from handlebench.report.content.run import Run
from handlebench.report.sections import cells
from handlebench.runs.results import CONTROLS, Contender

HEADER = [("rejects handles", kind) for kind in ("dead", "foreign", "forged")] + [("", "capacity")]
"""The group and the heading of each of the main table's columns of promises."""

_NO = Cell("no", tone="quiet")
_CHECKED = "checked"
_OVERLAPS = 6


def _kept(contender: Contender, rule: str, text: str = "yes", hint: str = "") -> Cell:
    """Something that is declared, with what the checker made of it."""
    states = (contender.check or {}).get("promises", {})
    if states.get(rule) == "held":
        return Cell(text, _CHECKED, "good", hint)
    return Cell(text, "declared only", "unclear", hint)


def _promised(contender: Contender, promise: str) -> Cell:
    return _kept(contender, promise) if promise in contender.declaration.promises else _NO


def dead_handles_seen(contender: Contender) -> str:
    """How far the checker followed dead handles, as a sentence."""
    check = contender.check or {}
    said: str = check.get("horizon") or ""
    reuses, came_back = check.get("held_reuses"), check.get("first_alias")
    if reuses is None or not said.startswith("held up to"):
        return said
    if came_back:
        return f"a dead handle first resolved again at reuse {came_back:,} of its slot"
    if reuses:
        return f"no dead handle resolved in {reuses:,} reuses of a slot"
    return "no slot was ever reused"


def _dead_handles(contender: Contender) -> Cell:
    declared = contender.declaration
    horizon, lifetimes = declared.stale_horizon, declared.max_lifetimes
    retires = f"a slot retires after {wording.large_count(lifetimes)} objects" if lifetimes else ""
    hint = "; ".join(filter(None, (dead_handles_seen(contender), retires)))
    if horizon == HND_FOREVER:
        cell = _kept(contender, "stale-horizon", "always", hint)
    elif horizon > 1:
        until = f"until reuse {wording.large_count(horizon)}"
        cell = replace(_kept(contender, "stale-horizon", until, hint), tone="unclear")
    elif declared.create_horizon > 1:
        until = f"for {wording.large_count(declared.create_horizon)} creates"
        return replace(_kept(contender, "create-horizon", until, hint), tone="unclear")
    else:
        return Cell("no", "not once reused" if horizon else "", "bad")
    reuses = (contender.check or {}).get("held_reuses", 0)
    if cell.detail == _CHECKED and 0 < reuses < horizon - 1:
        return replace(cell, detail=f"{_CHECKED} to {wording.at_least(reuses)} reuses")
    return cell


def _foreign_handles(contender: Contender) -> Cell:
    promised = contender.declaration.promises
    if "checks-open-owner" in promised and "checks-owner" not in promised:
        return _kept(contender, "checks-open-owner", "of open pools")
    return _promised(contender, "checks-owner")


def main_cells(contender: Contender) -> list[Cell]:
    """One for each column of HEADER."""
    declared = contender.declaration
    if contender.name in CONTROLS:
        return [cells.NOTHING] * len(HEADER)
    least = f"at least {declared.min_capacity:,}" if declared.min_capacity > 1 else ""
    capacity = Cell("fixed" if "fixed-capacity" in declared.promises else "grows", least)
    if contender.usable:
        forged = _promised(contender, "rejects-forged")
        return [_dead_handles(contender), _foreign_handles(contender), forged, capacity]
    if contender.check is None:
        outcome = Cell("not checked yet", tone="unclear")
    else:
        outcome = Cell("answered wrongly" if contender.wrong else "failed its check", tone="bad")
    return [outcome, cells.NOTHING, cells.NOTHING, capacity]


def _offers(contender: Contender, call: str, rule: str) -> Cell:
    return _kept(contender, rule) if call in contender.declaration.calls else _NO


def _overlaps(contender: Contender) -> Cell:
    declared = contender.declaration
    if not declared.overlaps:
        return Cell("none", tone="quiet")
    pairs = [each.replace("-", " ") for each in declared.overlaps]
    text = "any" if len(pairs) == _OVERLAPS else ", ".join(pairs)
    if declared.cached_slots:
        text += f"; each thread caches {declared.cached_slots:,} slots"
    return _kept(contender, "overlaps", text)


def in_an_engine(run: Run) -> list[Block]:
    """Only the columns in which someone has anything to offer."""
    usable = [each for each in map(run.results.contender, run.rivals) if each.usable]
    columns = {
        "rolls back": [_offers(each, "snapshot", "restore") for each in usable],
        "loads a save": [_offers(each, "create_at", "create-at") for each in usable],
        "can be maintained": [_offers(each, "maintain", "maintain") for each in usable],
        **{
            promise.replace("-", " "): [_promised(each, promise) for each in usable]
            for promise in ("deterministic", "bounded-memory", "constant-work", "race-free")
        },
        "calls that may overlap": list(map(_overlaps, usable)),
    }
    shown = {name: column for name, column in columns.items() if any(c.detail for c in column)}
    rows = [
        Row([cells.name(run, each.name), *(column[n] for column in shown.values())], each.name)
        for n, each in enumerate(usable)
    ]
    table = Table("Rollback, loading and threads", ["", *shown], rows, left=len(shown) + 1)
    return [table] if shown else []
