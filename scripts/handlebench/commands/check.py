"""Directed and random programs, long walks and counts of growth, with no fuzzing engine."""

import argparse
import json
from pathlib import Path
from typing import Any

from handlebench.base import files, options, terminal
from handlebench.base.errors import EXIT_FINDING, EXIT_OK, BadInput
from handlebench.checking import checker, summaries, threads
from handlebench.plugins import implementations
from handlebench.plugins.implementations import Implementation

SUMMARY = "Check implementations against their promises."
EXAMPLE = "handlebench check --impl my_pool.c"

_FLAGS = ("quick", "soak", "exhaustive")
_NUMBERS = ("seed", "time", "live", "reuses")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    implementations.add_arguments(parser)
    depth = parser.add_argument_group("how far to go")
    depth.add_argument(
        "--seed",
        type=options.seed,
        default=1,
        metavar="N",
        help="seed of the random programs (default: 1)",
    )
    depth.add_argument(
        "--time",
        type=options.seconds,
        metavar="SECONDS",
        help="run random programs for this long in all (default: 1,000 programs each)",
    )
    depth.add_argument(
        "--quick", action="store_true", help="leave out the long walks, growth and threads"
    )
    depth.add_argument(
        "--soak", action="store_true", help="go past 2^32 creates, beside objects that stay alive"
    )
    depth.add_argument(
        "--reuses",
        type=options.whole(1, 1 << 42),
        metavar="N",
        help="go past this many reuses of one slot",
    )
    depth.add_argument(
        "--live", type=options.whole(1, 1 << 24), metavar="N", help="go past this many live objects"
    )
    depth.add_argument(
        "--exhaustive", action="store_true", help="also run every program within small bounds"
    )
    verdict = parser.add_argument_group("what fails")
    verdict.add_argument(
        "--strict", action="store_true", help="fail also if a declared promise was not reached"
    )
    verdict.add_argument(
        "--identical",
        action="store_true",
        help="demand the same handles and slots as the first implementation gives",
    )
    parser.add_argument_group("output").add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder for the results"
    )


def _check(
    arguments: argparse.Namespace, chosen: list[Implementation], out: Path
) -> dict[str, Any]:
    words: list[str | Path] = ["--out", out]
    words += [f"--{flag}" for flag in _FLAGS if getattr(arguments, flag)]
    for name in _NUMBERS:
        words += [] if (value := getattr(arguments, name)) is None else [f"--{name}", str(value)]
    report = checker.run(arguments, [*words, "--more-follows"])
    threads.check(chosen, report["verdicts"], arguments, out)
    sanitize = not checker.can_run_plain(arguments)
    report = checker.run(arguments, words, sanitize=sanitize, earlier=report)
    return report | {"seed": arguments.seed}


def run(arguments: argparse.Namespace) -> int:
    # First, so that a bad --impl leaves no empty folder behind.
    chosen = implementations.resolve(arguments, checker.flavour(sanitize=True))
    if arguments.identical and (not arguments.impl or len(chosen) < 2):
        raise BadInput("--identical compares with the first --impl, so it needs two or more")
    out = files.new_output_folder(arguments.out, "check")
    report = _check(arguments, chosen, out)

    cases = [summaries.case_of(each, strict=arguments.strict) for each in report["verdicts"]]
    for name, finding in implementations.load_findings(arguments).items():
        cases.append(summaries.Case(name, "it could not be loaded", finding))
    files.write_atomically(out / "check.json", json.dumps(report, indent=1) + "\n")
    summaries.write(out, "handlebench check", cases)
    failed = sum(case.finding is not None for case in cases)
    outcome = f"{len(cases) - failed} passed, {failed} failed"
    if short := sum(bool(verdict["gaps"]) for verdict in report["verdicts"]):
        outcome += f"; {short} with promises not reached"
        outcome += ", which fails under --strict" if arguments.strict else ""
    colour = "red" if failed else "yellow" if short else "green"
    print(f"{terminal.paint(outcome, colour)}; results are in {out}")
    return EXIT_FINDING if failed else EXIT_OK
