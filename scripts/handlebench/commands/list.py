"""The `list` command."""

import argparse
import dataclasses
import json
import sys
import textwrap

from handlebench.base import terminal
from handlebench.base.errors import EXIT_FINDING, EXIT_OK
from handlebench.plugins import implementations, peers
from handlebench.plugins.implementations import HND_FOREVER, Declaration

SUMMARY = "show the implementations and what each promises"
EXAMPLE = "handlebench list --impl generational --impl my-pool.c"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print an array of declarations")
    implementations.add_arguments(parser)


def _dead_handles(horizon: int) -> str:
    if horizon == HND_FOREVER:
        return "never resolve"
    return f"may resolve from reuse {horizon:,} of their slot" if horizon else "must not be used"


def _limits(declared: Declaration) -> list[str]:
    limits = {
        "lifetimes a slot": declared.max_lifetimes,
        "slots": declared.max_slots,
        "spare slots": declared.spare_slots,
        "only capacity": declared.only_capacity,
        "open pools": declared.max_pools,
    }
    return [f"{what} {value:,}" for what, value in limits.items() if value]


def _describe(declared: Declaration) -> str:
    facts = {
        "handles": f"{declared.handle_bytes} bytes; dead ones "
        + _dead_handles(declared.stale_horizon),
        "promises": ", ".join(declared.promises) or "none",
        "limits": "; ".join(_limits(declared)) or "none",
    }
    # A summary is a plug-in's own text, and must not steer the terminal.
    summary = "".join(letter if letter.isprintable() else " " for letter in declared.summary)
    lines = [f"{terminal.paint(declared.name, 'bold')}: {summary}"]
    for label, text in facts.items():
        lines += textwrap.wrap(
            text,
            width=100,
            initial_indent=f"  {label:<10}",
            subsequent_indent=" " * 12,
            break_on_hyphens=False,
        )
    return "\n".join(lines)


def run(arguments: argparse.Namespace) -> int:
    found = implementations.resolve(arguments, "timed")
    if not arguments.impl and peers.built():
        found += implementations.describe(peers.built())
    declarations = [implementation.declaration for implementation in found]
    if arguments.json:
        print(json.dumps([dataclasses.asdict(declared) for declared in declarations], indent=2))
    else:
        print(*map(_describe, declarations), sep="\n\n", end="\n\n")
    if not arguments.impl:
        stream = sys.stderr if arguments.json else sys.stdout
        for name, remedy in peers.missing().items():
            print(f"missing peer {name}: {remedy}", file=stream)
    return EXIT_FINDING if implementations.load_findings(arguments) else EXIT_OK
