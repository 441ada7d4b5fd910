"""Turns --impl and its build options into implementations that the C programs can load."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass

from handlebench import paths, processes

HND_FOREVER = (1 << 64) - 1
_FLAG_OPTIONS = ("--cflags", "--ldflags")
_LOAD_SECONDS = 30


@dataclass(frozen=True)
class Declaration:
    """What an implementation says about itself: the fields of hnd_impl."""

    name: str
    declared_name: str
    summary: str
    handle_bytes: int
    stale_horizon: int
    max_lifetimes: int
    spare_slots: int
    max_slots: int
    only_capacity: int
    max_pools: int
    promises: list[str]
    calls: list[str]


@dataclass(frozen=True)
class Implementation:
    declaration: Declaration
    spec: str
    """The --impl argument with which a C program of the flavour asked for loads just this one."""
    file: str
    """Its module in the timed flavour."""
    flags: str = ""
    """The user's own compile and link flags."""

    @property
    def name(self) -> str:
        return self.declaration.name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--impl",
        action="append",
        default=[],
        metavar="[LABEL=]IMPL",
        help="a name, a plug-in .so, or a .c or .cpp source; repeats",
    )


def join_flag_values(argv: Sequence[str]) -> list[str]:
    """Rewrites `--cflags -DX` as `--cflags=-DX`, which argparse would take for two options."""
    words = iter(argv)
    return [f"{word}={next(words, '')}" if word in _FLAG_OPTIONS else word for word in words]


def describe(specs: Sequence[str]) -> list[Implementation]:
    """Loads names and modules. With none, the built-ins."""
    command = [str(paths.program("hnd-list")), *(w for spec in specs for w in ("--impl", spec))]
    entries = json.loads(processes.output_of(command, timeout=_LOAD_SECONDS).split("\n")[-2])
    return [
        Implementation(
            spec=entry.pop("spec"), file=entry.pop("file"), declaration=Declaration(**entry)
        )
        for entry in entries
    ]


def resolve(
    arguments: argparse.Namespace, flavour: str, defaults: Sequence[str] = ()
) -> list[Implementation]:
    """What the user asked for, built for one flavour; else `defaults`, or else every built-in."""
    return describe(arguments.impl or defaults)
