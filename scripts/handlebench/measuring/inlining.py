"""Inline mode: builds a user's source with the loops, and asks which calls are really gone."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from handlebench.base import answers, catalog, files, paths, terminal
from handlebench.base.errors import Failure
from handlebench.measuring.session import Session
from handlebench.plugins import compiler, implementations, store
from handlebench.plugins.implementations import Implementation
from handlebench.plugins.recipes import Recipe
from handlebench.runs.results import CONTROLS, INLINE, Contender, Plan

_LOOPS = paths.PROGRAMS / "inline"
_NO_LOOPS = "it is a prebuilt module, or is not written in C or C++"
_REMAINING = (
    "a call remains in every {}: its hnd_impl is filled in at run time, or the code is in another "
    "file or library, or the compiler may not inline it"
)


def _unit(source: Path, index: int) -> Path:
    """The source comes first, so that it is compiled exactly as it is without the loops."""
    text = (
        f'#include "{source}"\n'
        f"#define HND_INLINE_INDEX {index}\n"
        f'#include "{_LOOPS.resolve() / "inline_loops.h"}"\n'
    )
    name = hashlib.sha256(os.fsencode(text)).hexdigest()[:24]
    unit = paths.cache("inline") / f"{name}{source.suffix}"
    if not unit.is_file():
        files.write_atomically(unit, text)
    return unit


def _recipe_with_loops(recipe: Recipe, index: int) -> Recipe:
    flags = [*(_LOOPS / "flags").read_text(encoding="ascii").split(";"), "-w"]
    return replace(
        recipe,
        sources=[_unit(recipe.sources[0], index), *recipe.sources[1:]],
        compile_flags={language: [*own, *flags] for language, own in recipe.compile_flags.items()},
        link_flags=[*recipe.link_flags, "-T", str(_LOOPS / "placements.ld")],
    )


def with_loops(implementation: Implementation) -> tuple[Implementation, str]:
    """The same implementation in a module that has the loops, or else unchanged and why.

    The modules that ship with handlebench have them already."""
    recipe = implementation.recipe
    if not recipe or implementation.prebuilt:
        return implementation, ""
    try:
        siblings = implementations.describe([f"sibling={implementation.file}"])
        names = [each.declaration.declared_name for each in siblings]
        index = names.index(implementation.declaration.declared_name)
        content = compiler.build(_recipe_with_loops(recipe, index), "timed", quiet=True)
    except Failure as failure:
        lines = str(failure).splitlines()
        cause = next((line for line in lines if "error" in line), lines[-1]).strip()
        return implementation, f"its source does not build in one unit with the loops ({cause})"
    module = store.keep_module(recipe.sources[0].stem, content)
    return replace(implementation, file=str(module)), ""


def _inlined_calls(session: Session, contender: Contender) -> list[str]:
    """Notes the reason in the contender if it has no inlined loops at all."""
    command = [str(paths.program("hnd-measure")), "inlining", "--size", "1", "--impl"]
    try:
        answer = answers.answer_of([*command, session.spec(contender)], env=session.environment())
    except Failure as failure:
        contender.not_inlined = f"its inline loops could not be examined ({failure})"
        return []
    if answer["figures"] is None:
        contender.not_inlined = contender.not_inlined or _NO_LOOPS
    return list(answer["figures"] or [])


def _add_single_mode(plan: Plan) -> None:
    """Every implementation has it, so a pair with one side inlined can still be compared."""
    if "single" not in plan.modes:
        plan.modes.insert(plan.modes.index(INLINE) + 1, "single")


def confirm(session: Session) -> None:
    """Takes out each inline cell that would time a call."""
    if INLINE not in session.plan.modes or session.is_done("inlining"):
        return
    results = session.results
    for contender in filter(lambda each: each.usable, results.contenders):
        inlined, reasons = _inlined_calls(session, contender), []
        cells = [key for stage in session.plan.stages for key in session.cells(contender, stage)]
        cells = [key for key in cells if key.mode == INLINE]
        for key in cells:
            remaining = [c for c in catalog.workload(key.workload).calls if c not in inlined]
            if remaining:
                reasons.append(contender.not_inlined or _REMAINING.format(" and ".join(remaining)))
                results.not_inlined[key] = reasons[-1]
        if reasons and contender.name not in CONTROLS:
            where = "" if len(reasons) == len(cells) else " in every workload"
            terminal.say(f"{contender.name} is not inlined{where}: {max(reasons, key=len)}")
    if results.not_inlined:
        _add_single_mode(session.plan)
    session.save("inlining")
