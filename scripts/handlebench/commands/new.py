"""The `new` command."""

import argparse
import re
import shlex
from pathlib import Path

from handlebench.base import paths
from handlebench.base.errors import EXIT_OK, BadInput

SUMMARY = "write a working plug-in to start from"
EXAMPLE = "handlebench new my-pool && handlebench check --impl my-pool.c"

_CONTROLS = ("floor", "twin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="writes NAME.c; may start with a folder")
    parser.add_argument("--cpp", action="store_true", help="write NAME.cpp, around a C++ class")


def run(arguments: argparse.Namespace) -> int:
    suffix = ".cpp" if arguments.cpp or arguments.name.endswith(".cpp") else ".c"
    file = Path(arguments.name.removesuffix(suffix) + suffix)
    name = file.name.removesuffix(suffix)
    if not re.fullmatch(r"\w[\w.+-]*", name) or len(name.encode()) > 100:
        raise BadInput(f"{name!r} cannot name a plug-in: use up to 100 letters, digits, _ and -")
    if name in _CONTROLS or (paths.MODULES / f"{name}.so").exists():
        raise BadInput(f"the name '{name}' clashes with a built-in")
    template = (paths.TEMPLATES / "plugin" / f"plugin{suffix}").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as out:
            out.write(template.replace("plugin-name", name))
    except FileExistsError:
        raise BadInput(f"{file} already exists") from None
    print(f"wrote {file}. Next:")
    for command in ("check", "fuzz", "compare"):
        print(f"  {shlex.join([paths.command(), command, '--impl', str(file)])}")
    return EXIT_OK
