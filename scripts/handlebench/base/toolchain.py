"""What built the programs, as CMake recorded it in toolchain.json."""

import json
import shutil
from typing import Any

from handlebench.base import paths, processes
from handlebench.base.errors import MissingTool

_FORMAT = 1


def flavour_flags(flavour: str) -> list[str]:
    return str(json.loads(paths.FLAVOURS.read_bytes())[flavour]).split()


def recorded() -> dict[str, Any]:
    """version, commit, build_type and link_flags; c and cxx (path, id, version and the timed flags;
    cxx is None without a C++ compiler); and flavours (the C compiler of each that is built)."""
    toolchain: dict[str, Any] = json.loads(paths.program("toolchain.json").read_bytes())
    if toolchain.pop("format") != _FORMAT:
        raise MissingTool(f"{paths.PROGRAMS} was built by another version of handlebench")
    return toolchain


def load() -> dict[str, Any]:
    """The same for a run's record: a checkout may have changed since it was configured."""
    toolchain = recorded()
    if (paths.ROOT / ".git").exists() and shutil.which("git"):
        describe = ["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        done = processes.capture(["git", "-C", str(paths.ROOT), *describe])
        toolchain["commit"] = done.stdout.strip() or toolchain["commit"]
    return toolchain
