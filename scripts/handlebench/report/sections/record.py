"""What the checker covered, and all that is needed to repeat the run."""

import shlex
from typing import Any

from handlebench.base import quantities
from handlebench.plugins import peers
from handlebench.report.content import wording
from handlebench.report.content.blocks import Block, Cell, Detail, Items, Row, Section, Table, Text
from handlebench.report.content.run import Run
from handlebench.report.sections import cells, promises

_COUNTS = {"programs": "programs", "operations": "operations", "most_live": "most alive"}
_STATES = {"held": "good", "broken": "bad", "not reached": "unclear", "not promised": "quiet"}


def _coverage(run: Run, impl: str, check: dict[str, Any]) -> Row:
    cut = f"{check['cut_short']:,} cut short" if check.get("cut_short") else ""
    outcome = Cell("passed", cut, "good") if check["passed"] else Cell("failed", tone="bad")
    states = check.get("promises", {})
    unreached = [promise for promise, state in states.items() if state == "not reached"]
    said = [
        Cell(promises.dead_handles_seen(run.results.contender(impl)) or "-"),
        Cell(", ".join(unreached), tone="unclear") if unreached else cells.NOTHING,
        Cell(str(list(states.values()).count("held"))),
    ]
    counts = [Cell(f"{check[key]:,}") if key in check else cells.NOTHING for key in _COUNTS]
    return Row([cells.name(run, impl), outcome, *said, *counts], impl)


def _promises(run: Run, checks: dict[str, dict[str, Any]]) -> Table:
    states = {impl: check.get("promises", {}) for impl, check in checks.items()}
    rules = list(dict.fromkeys(promise for each in states.values() for promise in each))
    rows = []
    for impl, each in states.items():
        words = (each.get(promise, "-") for promise in rules)
        shown = [Cell(word, tone=_STATES.get(word, "quiet")) for word in words]
        rows.append(Row([cells.name(run, impl), *shown], impl))
    return Table("", ["", *rules], rows, left=len(rules) + 1)


def checker(run: Run) -> Section:
    checks = {each.name: each.check for each in run.results.contenders if each.check}
    header = ["", "check", "dead handles", "promises not reached", "held", *_COUNTS.values()]
    rows = [_coverage(run, impl, check) for impl, check in checks.items()]
    blocks: list[Block] = []
    if checks:
        matrix: list[Block] = [_promises(run, checks)]
        blocks += [Table("", header, rows, left=4), Detail("Each promise", matrix, matrix)]
    weaknesses = [f"{impl}: {w}" for impl, c in checks.items() for w in c.get("weaknesses", [])]
    if weaknesses:
        blocks.append(Items("Weaknesses, which break no promise", weaknesses))
    for impl, check in checks.items():
        if check.get("finding"):
            shown: list[Block] = [Text(str(check["finding"]), "code")]
            blocks.append(Detail(f"What {impl} got wrong", shown, shown))
    intro = (
        "Each implementation ran in lockstep with a model before it was timed. Held means that no "
        "program broke the promise, which is evidence and not proof."
    )
    return Section("What the checker covered", blocks, intro)


def _compiler(described: dict[str, str] | None) -> str:
    parts = [(described or {}).get(part, "") for part in ("id", "version", "flags")]
    return " ".join(filter(None, parts))


def _rounds(run: Run) -> str:
    counts = [figure.rounds for figure in run.group("time")] or [0]
    done = f"{min(counts)} to {max(counts)}" if min(counts) < max(counts) else str(counts[0])
    return f"{done} for each cell ({run.results.plan.rounds} planned)"


def facts(run: Run) -> dict[str, str]:
    results = run.results
    machine, plan, toolchain = results.machine, results.plan, results.toolchain
    caches = [
        f"L{cache.level} {quantities.size(cache.bytes)}"
        + (f" {cache.ways}-way" if cache.ways > 0 else "")
        for cache in machine.caches
    ]
    built = (toolchain.get(part) for part in ("version", "commit", "build_type"))
    found = {
        "Host": machine.host,
        "Processor": f"{machine.cpu}, {wording.counted(machine.cores, 'core')}",
        "Caches": ", ".join(caches) or "unknown",
        "Memory": quantities.size(machine.memory_bytes),
        "Pages": "huge pages asked for" if plan.huge_pages else "ordinary",
        "System": machine.system,
        "C compiler": _compiler(toolchain.get("c")),
        "C++ compiler": _compiler(toolchain.get("cxx")),
        "Link flags": toolchain.get("link_flags", ""),
        "handlebench": ", ".join(filter(None, built)),
        "Started": results.created,
        "Lasted": quantities.duration(results.seconds) if results.seconds else "",
        "Baseline": plan.baseline,
        "Rounds": _rounds(run),
        "Margin": wording.percent(plan.margin),
        "Seed": str(plan.seed),
        "Frame": ", ".join(f"{name} {value}" for name, value in plan.frame.items()),
        **{f"Flags of {each.name}": each.flags for each in results.contenders},
    }
    return {name: value for name, value in found.items() if value}


def repeat_command(run: Run) -> str:
    words = list(run.results.command)
    # The folder now holds this run, and would be refused.
    while "--out" in words:
        del words[words.index("--out") : words.index("--out") + 2]
    words = [word for word in words if not word.startswith("--out=")]
    if words[:1] == ["compare"] and not any(word.startswith("--seed") for word in words):
        words += ["--seed", str(run.results.plan.seed)]
    if any(each.declaration.name in peers.NAMES for each in run.results.contenders):
        words.insert(0, "--with-peers")
    return shlex.join(["scripts/run", *words])


def machine(run: Run) -> Section:
    rows = [Row([Cell(name), Cell(value)]) for name, value in facts(run).items()]
    blocks: list[Block] = [Table("", ["", ""], rows, left=2)]
    if run.results.notes:
        blocks.append(Items("Notes", run.results.notes))
    blocks += [Text("To repeat this run:"), Text(repeat_command(run), "code")]
    return Section("Machine, flags and command", blocks)
