"""Carries out a plan: checks the implementations, measures them, and saves as it goes."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from handlebench.base import files, paths, terminal, toolchain
from handlebench.base.errors import BadInput
from handlebench.checking import checker
from handlebench.loads import traces
from handlebench.measuring import counts, facts, machine, plans, timing, whole_processes
from handlebench.measuring.session import Session
from handlebench.plugins import elf, implementations, ldd
from handlebench.plugins.implementations import Implementation
from handlebench.runs.results import CONTROLS, FLOOR, TWIN, Contender, Plan, Results, load

_MODULES = "modules"


def _keep(implementation: Implementation, folder: Path, index: int) -> Contender:
    """A private copy has its own static data, and cannot change before the run is resumed."""
    source, copy = Path(implementation.file), f"{_MODULES}/{index}.so"
    (folder / copy).write_bytes(elf.with_private_statics(source.read_bytes()))
    return Contender(
        implementation.declaration,
        spec=f"{copy}:{implementation.declaration.declared_name}",
        digest=files.digest(folder / copy),
        flags=implementation.flags,
        origin=str(source.parent) if b"$ORIGIN" in source.read_bytes() else "",
    )


def _controls(baseline: Implementation, checked: Contender) -> list[Implementation]:
    floor = implementations.describe([str(paths.program("controls/floor.so"))])
    summary = f"control: a second copy of {baseline.name}"
    twin = replace(baseline, declaration=replace(baseline.declaration, name=TWIN, summary=summary))
    return [twin, *floor] if checked.usable else floor


def refuse_reserved_names(chosen: Sequence[Implementation]) -> None:
    for each in chosen:
        if each.name in CONTROLS:
            raise BadInput(
                f"the name '{each.name}' clashes with a control ({FLOOR} and {TWIN} always run): "
                "rename it with LABEL="
            )


def refuse_clashing_libraries(chosen: Sequence[Implementation]) -> None:
    """A process loads one library of each name, so both would be timed on the first one's code."""
    seen: dict[str, tuple[Path, str]] = {}
    for each in chosen:
        for library, file in ldd.libraries(Path(each.file)).items():
            first, user = seen.setdefault(library, (file, each.name))
            if first != file and files.digest(first) != files.digest(file):
                raise BadInput(
                    f"{user} and {each.name} each need their own {library}, and a process can load "
                    "only one: link it statically, or give its files with --source"
                )


def _harness_digest() -> str:
    return files.digest(paths.program("hnd-bench"))


def start(
    plan: Plan,
    chosen: Sequence[Implementation],
    folder: Path,
    command: Sequence[str],
    scenario: dict[str, Any] | None = None,
) -> Session:
    """Checks each implementation, and saves a run that has no figures yet."""
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    results = Results(created, list(command), machine.describe(), toolchain.load(), plan, [])
    results.scenario = scenario
    results.toolchain["harness"] = _harness_digest()
    session = Session(results, folder)
    for stage in plan.stages:
        if stage.trace:
            results.traces[stage.workloads[0]] = traces.figures(folder / stage.trace)
    (folder / _MODULES).mkdir()
    for index, each in enumerate(chosen):
        terminal.progress(f"checking {each.name}", index + 1, len(chosen))
        contender = _keep(each, folder, index)
        contender.check = check = checker.verify(each)
        results.contenders.append(contender)
        if not contender.usable:
            terminal.say(str(check["finding"]))
            session.fail(f"{each.name} failed the checker, so it gets no figures.")
    baseline = next(each for each in chosen if each.name == plan.baseline)
    for control in _controls(baseline, results.contender(plan.baseline)):
        results.contenders.append(_keep(control, folder, len(results.contenders)))
    for warning in [*machine.build_warnings(results), *plans.warnings(plan)]:
        session.warn(warning)
    session.save()
    return session


def reopen(folder: Path) -> Session:
    """An unfinished run, if it can go on here with the very same code."""
    results = load(folder)
    folder = folder if folder.is_dir() else folder.parent
    if results.complete:
        return Session(results, folder)
    here = machine.describe()
    if (here.cpu, here.caches) != (results.machine.cpu, results.machine.caches):
        raise BadInput(f"{folder} was started on another kind of machine: {results.machine.cpu}")
    for contender in results.contenders:
        module = folder / contender.spec.partition(":")[0]
        if not module.is_file() or files.digest(module) != contender.digest:
            raise BadInput(f"{module}, the module of {contender.name}, is missing or has changed")
    session = Session(results, folder)
    if results.toolchain.get("harness") != _harness_digest():
        session.warn("The run was resumed with another build of hnd-bench: its rounds may differ.")
    return session


def finish(session: Session) -> Results:
    """Does every job that is not done yet. What every reader wants comes first."""
    results = session.results
    if results.complete:
        return results
    facts.measure_memory(session)
    with machine.quiet_core(session):
        timing.run_planned_rounds(session)
        facts.measure_latency(session)
        whole_processes.measure(session)
        counts.count_in_hardware(session)
    counts.simulate(session)
    facts.measure_wear(session)
    with machine.quiet_core(session):
        timing.run_extra_rounds(session)
    results.complete = True
    session.save()
    return results
