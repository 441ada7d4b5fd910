"""Puts the sections in order, and those of several runs side by side."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from handlebench.report.content import styles, wording
from handlebench.report.content.blocks import Block, Items, Label, Part, Report, Section, Text
from handlebench.report.content.run import Run
from handlebench.report.sections import (
    across,
    answer,
    decisions,
    findings,
    measures,
    overview,
    record,
    replays,
    scaling,
    standings,
    timing,
)

MOST_RUNS = 26
_FEW_IMPLEMENTATIONS = 6
_FEW_CASES = 24
_FEW_WORKLOADS = 5
_GATE_LINES = 2
_THE_REST = (
    "The findings, tables and charts follow. Beside this file, results.csv has every figure with "
    "its interval."
)


def _unabridged_gate(run: Run) -> list[Items]:
    whole = answer.gate_banner(run, None)
    return [] if whole == answer.gate_banner(run, _GATE_LINES) else [Items("", whole[0].items)]


def _sections(run: Run) -> list[Section]:
    return [
        answer.section(run, [], _THE_REST),
        Section("Every cell of the gate", [*_unabridged_gate(run)]),
        decisions.recommendation(run),
        findings.section(run),
        findings.noise_floor(run),
        overview.section(run),
        *timing.sections(run),
        *scaling.sections(run),
        measures.means(run),
        measures.misses(run),
        measures.memory(run),
        measures.latency(run),
        measures.locality(run),
        measures.others(run),
        decisions.wear_section(run),
        replays.section(run),
        timing.skipped(run),
        record.checker(run),
        record.machine(run),
    ]


def _side_by_side(runs: Sequence[Run]) -> list[Part]:
    """Sections that no run has are left out."""
    parts: list[Part] = []
    for column, run in enumerate(runs):
        place = 0
        for section in _sections(run):
            known = [(part.parent, part.title) for part in parts]
            if (section.parent, section.title) in known:
                place = known.index((section.parent, section.title))
            else:
                empty: list[list[Block]] = [[] for _ in runs]
                parts.insert(place, Part(section.title, section.intro, section.parent, empty))
            parts[place].columns[column] = section.blocks
            place += 1
    shown = [part for part in parts if any(part.columns)]
    for part in shown:
        part.columns = [blocks or [Text("Not in this run.", "note")] for blocks in part.columns]
    return shown


def assemble(runs: Sequence[Run]) -> Report:
    machines = [run.results.machine for run in runs]
    labels = [Label(chr(ord("A") + n), f"{m.host}, {m.cpu}") for n, m in enumerate(machines)]
    looks = styles.assign(name for run in runs for name in run.names)
    parts = _side_by_side(runs)
    banners = []
    for label, run in zip(labels, runs, strict=True):
        for banner in answer.cautions(run) + answer.gate_banner(run, _GATE_LINES):
            title = f"Run {label.letter}. {banner.title}" if len(runs) > 1 else banner.title
            banners.append(Items(title, banner.items, banner.tone))
    rivals = [name for name, style in looks.items() if not style.control]
    subject = wording.listed(rivals) if 0 < len(rivals) <= 4 else f"{len(rivals)} implementations"
    if len(runs) > 1:
        parts.insert(1, across.part(runs, labels))
        subtitle = f"{len(runs)} runs side by side"
    else:
        subtitle = f"{labels[0].machine}, {runs[0].results.created}"
    return Report(f"handlebench: {subject}", subtitle, labels, looks, banners, parts)


def _terminal_times(run: Run) -> Section:
    """A large run shows only its leading modes, and of many workloads only the chief ones."""
    everything = len(run.cases) <= _FEW_CASES
    workloads = run.workloads()
    if not everything and len(workloads) > _FEW_WORKLOADS:
        workloads = standings.headline_workloads(run)
    times: list[Block] = []
    for workload in workloads:
        modes = run.modes(workload) if everything else run.leading_modes(workload)
        if len(run.names) <= _FEW_IMPLEMENTATIONS:
            times.append(timing.by_implementation(run, workload, modes))
        else:
            times += timing.brief_tables(run, workload, modes)
        times += timing.snapshots(run, workload)
    times += replays.timings(run, every_mode=everything)
    if not everything and times:
        times.append(Text("The report has every workload and mode."))
    return Section("Time", times, timing.how_to_read(run))


def for_terminal(run: Run, page: Path | None) -> list[Section]:
    """The answer comes last, where it is still on the screen when the command ends."""
    cautions = answer.cautions(run)
    above: list[Block] = []
    for banner in cautions:
        first, *more = banner.items
        title = "Take care" + (f" ({len(more)} more at the top of this output)" if more else "")
        above.append(Items(f"{title}: {textwrap.shorten(first, 140)}", [], banner.tone))
    above += answer.gate_banner(run, _GATE_LINES)
    sections = [
        Section("", [*cautions]),
        findings.noise_floor(run),
        _terminal_times(run),
        Section(scaling.TITLE, scaling.leading_tables(run), scaling.INTRO),
        measures.memory(run),
        timing.skipped(run),
        findings.section(run),
        decisions.recommendation(run, with_tables=False),
        answer.section(run, above, f"Report: {page}" if page else "The report has the rest."),
    ]
    return [section for section in sections if section.blocks]
