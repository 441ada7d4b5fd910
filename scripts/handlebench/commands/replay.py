"""One program, text or bytes, step by step."""

import argparse
from pathlib import Path

from handlebench.base import files
from handlebench.base.errors import EXIT_FINDING, EXIT_OK, BadInput
from handlebench.checking import checker
from handlebench.plugins import implementations

SUMMARY = "Run one program step by step, or a folder of them."
EXAMPLE = "handlebench replay finding-my-pool-1.txt --impl my_pool.c"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="text, an engine's bytes, or a folder"
    )
    implementations.add_arguments(parser)
    parser.add_argument("--shrink", action="store_true", help="shrink and save what fails")
    parser.add_argument_group("output").add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder for the findings"
    )


def run(arguments: argparse.Namespace) -> int:
    if not arguments.file.exists():
        raise BadInput(f"{arguments.file}: No such file or directory")
    if arguments.shrink or arguments.out:
        out = files.new_output_folder(arguments.out, "replay")
        verdicts = checker.report_crash(arguments.file, arguments, out)
    else:
        verdicts = checker.run(arguments, ["--replay", arguments.file])["verdicts"]
    return EXIT_OK if checker.passed(verdicts, arguments) else EXIT_FINDING
