"""Directed and random programs, with no fuzzing engine."""

import argparse
import json
from pathlib import Path

from handlebench.base import files, options, terminal
from handlebench.base.errors import EXIT_FINDING, EXIT_OK
from handlebench.checking import checker, summaries
from handlebench.plugins import implementations

SUMMARY = "Check implementations against their promises."
EXAMPLE = "handlebench check --impl my_pool.c"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    implementations.add_arguments(parser)
    parser.add_argument(
        "--seed",
        type=options.seed,
        default=1,
        metavar="N",
        help="seed of the random programs (default: 1)",
    )
    parser.add_argument(
        "--time",
        type=options.seconds,
        metavar="SECONDS",
        help="run random programs for this long in all (default: 1,000 programs each)",
    )
    parser.add_argument(
        "--soak",
        action="store_true",
        help="also take one slot past 2^32 reuses; runs without sanitizers",
    )
    parser.add_argument_group("output").add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder for the results"
    )


def run(arguments: argparse.Namespace) -> int:
    # First, so that a bad --impl leaves no empty folder behind.
    implementations.resolve(arguments, checker.flavour(sanitize=not arguments.soak))
    out = files.new_output_folder(arguments.out, "check")
    words: list[str | Path] = ["--seed", str(arguments.seed), "--out", out]
    words += ["--time", str(arguments.time)] if arguments.time else []
    words += ["--soak"] if arguments.soak else []
    report = checker.run(arguments, words, sanitize=not arguments.soak)

    cases = [summaries.case_of(verdict) for verdict in report["verdicts"]]
    for name, finding in implementations.load_findings(arguments).items():
        cases.append(summaries.Case(name, "it could not be loaded", finding))
    files.write_atomically(out / "check.json", json.dumps(report, indent=1) + "\n")
    summaries.write(out, "handlebench check", cases)
    failed = sum(case.finding is not None for case in cases)
    outcome = f"{len(cases) - failed} passed, {failed} failed"
    print(f"{terminal.paint(outcome, 'red' if failed else 'green')}; results are in {out}")
    return EXIT_FINDING if failed else EXIT_OK
