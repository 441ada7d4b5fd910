"""handlebench diff"""

import argparse
import collections
from pathlib import Path

from handlebench.base import options, terminal
from handlebench.base.errors import EXIT_FINDING, EXIT_OK, BadInput
from handlebench.runs import analysis, changes, metrics, results
from handlebench.runs.results import Key, Results

SUMMARY = "Say what changed between two saved runs, and whether they can be compared."
EXAMPLE = "handlebench diff results/monday results/friday"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", type=Path, metavar="OLD", help="a run's folder, or its results.json")
    add("new", type=Path, metavar="NEW", help="the run to compare with it")
    meaning = "exit 1 on such a slowdown, or on a failure in NEW"
    add("--fail-if-slower", type=options.real(0, 1000), metavar="PERCENT", help=meaning)
    add("--all", action="store_true", help="also show the cells that are the same")


def _cell(key: Key) -> list[str]:
    return [key.impl, key.workload, key.mode, metrics.size_text(key.size)]


def _print_timings(found: list[changes.Change], show_all: bool) -> None:
    rows = [
        [
            *_cell(change.key),
            f"{change.old:.2f}",
            f"{change.new:.2f}",
            f"{change.ratio.value:.2f} ({change.ratio.low:.2f} to {change.ratio.high:.2f})",
            change.verdict,
        ]
        for change in found
        if show_all or change.verdict != "same"
    ]
    if rows:
        header = ["impl", "workload", "mode", "size", "old ns", "new ns", "new/old", "verdict"]
        print(terminal.table([header, *rows], left=3), end="\n\n")
    counts = collections.Counter(change.verdict for change in found)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"{len(found)} times in both runs" + (f": {tally}." if tally else "."))


def _print_the_rest(old: Results, new: Results, margin: float) -> None:
    rows = [
        [*_cell(key), key.metric, f"{before:.4g}", f"{after:.4g}"]
        for key, (before, after) in changes.facts(old, new, margin).items()
    ]
    if rows:
        header = ["impl", "workload", "mode", "size", "metric", "old", "new"]
        print("\n" + terminal.table([header, *rows], left=5))
    for which, keys in (("old", changes.only_in(old, new)), ("new", changes.only_in(new, old))):
        if keys:
            names = ", ".join(dict.fromkeys(key.impl for key in keys))
            print(f"{len(keys)} times are only in the {which} run ({names}).")


def run(arguments: argparse.Namespace) -> int:
    old, new = results.load(arguments.old), results.load(arguments.new)
    gated = arguments.fail_if_slower is not None
    margin = arguments.fail_if_slower / 100 if gated else new.plan.margin
    found, obstacles = changes.timings(old, new, margin), changes.obstacles(old, new)
    if not found:
        obstacles.append("no implementation, workload and size in common")
    if gated and obstacles:
        raise BadInput(f"the runs are not comparable, so they cannot be gated: {obstacles[0]}")

    for obstacle in obstacles:
        print(f"Not comparable: {obstacle}.")
    for which, each in (("Old", old), ("New", new)):
        for caution in analysis.cautions(each, analysis.figures(each)):
            print(f"{which} run: {caution}")
    if not obstacles:
        name = changes.reference(old, new)
        print(
            f"Verdicts allow for the machine's drift, as seen on the unchanged {name}.\n"
            if name
            else "No code is the same in both runs, so drift cannot be told from change.\n"
        )
    _print_timings(found, arguments.all)
    _print_the_rest(old, new, margin)
    slower = any(change.verdict == "slower" for change in found)
    return EXIT_FINDING if gated and (slower or new.failures) else EXIT_OK
