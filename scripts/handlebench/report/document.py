"""Puts the sections in order, and those of several runs side by side."""

from collections.abc import Sequence

from handlebench.report.content import styles, wording
from handlebench.report.content.blocks import Block, Items, Label, Part, Report, Section, Text
from handlebench.report.content.run import Run
from handlebench.report.sections import (
    across,
    decisions,
    findings,
    measures,
    overview,
    record,
    replays,
    timing,
)

MOST_RUNS = 26
_FEW_IMPLEMENTATIONS = 6


def _sections(run: Run) -> list[Section]:
    return [
        decisions.recommendation(run),
        findings.section(run),
        findings.noise_floor(run),
        overview.section(run),
        *timing.sections(run),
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
        for banner in findings.banners(run) + findings.gate_banner(run):
            title = f"Run {label.letter}. {banner.title}" if len(runs) > 1 else banner.title
            banners.append(Items(title, banner.items, banner.tone))
    rivals = [name for name, style in looks.items() if not style.control]
    subject = wording.listed(rivals) if 0 < len(rivals) <= 4 else f"{len(rivals)} implementations"
    if len(runs) > 1:
        parts.insert(0, across.part(runs, labels))
        subtitle = f"{len(runs)} runs side by side"
    else:
        subtitle = f"{labels[0].machine}, {runs[0].results.created}"
    return Report(f"handlebench: {subject}", subtitle, labels, looks, banners, parts)


def for_terminal(run: Run) -> list[Section]:
    """The findings come last, where they are still on the screen when the command ends."""
    times: list[Block] = []
    for workload in run.workloads():
        if len(run.names) <= _FEW_IMPLEMENTATIONS:
            times.append(timing.by_implementation(run, workload))
        else:
            times += timing.brief_tables(run, workload)
    times += replays.timings(run)
    sections = [
        Section("", [*findings.banners(run)]),
        findings.noise_floor(run),
        Section("Time", times and [*timing.like_with_like(run), *times], timing.how_to_read(run)),
        measures.memory(run),
        timing.skipped(run),
        findings.section(run),
        decisions.recommendation(run, with_tables=False),
    ]
    return [section for section in sections if section.blocks]
