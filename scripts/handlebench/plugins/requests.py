"""Reads --impl, --cflags, --ldflags and --source into one request for each --impl."""

import argparse
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from handlebench.base import paths
from handlebench.base.errors import BadInput
from handlebench.plugins import recipes

_BUILD_OPTIONS = ("cflags", "ldflags", "source")


@dataclass
class Request:
    text: str
    """The value of --impl."""
    label: str = ""
    file: Path | None = None
    """None for a name."""
    pick: str = ""
    """The :NAME after a file, with its colon."""
    recipe: recipes.Recipe | None = None
    flags: str = ""

    @property
    def is_source(self) -> bool:
        return bool(self.file and recipes.language_of(self.file))

    def spec(self, module: Path) -> str:
        return f"{self.label}{'=' if self.label else ''}{module}{self.pick}"


def _is_file(text: str) -> bool:
    return os.path.isfile(text)  # noqa: PTH113 (pathlib raises on a name that is too long)


def _find_file(text: str) -> tuple[Path, str] | None:
    """Paths and names may both hold colons, so the file system says where the path ends."""
    ends = [at for at, character in enumerate(text) if character == ":"] + [len(text)]
    return next(((Path(text[:end]), text[end:]) for end in ends if _is_file(text[:end])), None)


def parse(text: str) -> Request:
    """By the rules of the loader in impls/host/roster.h."""
    label, target = "", text
    if "=" in text and not _find_file(text):
        label, target = text.split("=", 1)
        if not label:
            raise BadInput(f"--impl {text}: the label before = is empty")
    is_shipped = "/" not in target and _is_file(f"{paths.MODULES}/{target}.so")
    found = None if is_shipped else _find_file(target)
    return Request(text, label, *found) if found else Request(text, label)


def _addressee(option: str, value: str, labels: set[str]) -> tuple[str | None, str]:
    """The label that a build option is for, None for every source, and the option's own value."""
    label, equals, rest = value.partition("=")
    if equals and label in labels:
        return label, rest
    if equals and re.fullmatch(r"\w[\w.+-]*", label) and not _is_file(value):
        raise BadInput(f"--{option} {value}: no --impl is a source with the label '{label}'")
    if not labels:
        raise BadInput(f"--{option} applies to a .c or .cpp source, and no --impl is one")
    return None, value


def from_arguments(arguments: argparse.Namespace) -> list[Request]:
    requests = [parse(text) for text in arguments.impl]
    labels = {request.label for request in requests if request.is_source}
    options = {
        option: [_addressee(option, value, labels) for value in getattr(arguments, option, [])]
        for option in _BUILD_OPTIONS
    }
    for request in requests:
        if request.file and request.is_source:
            own = {
                option: [value for label, value in values if label in (None, request.label)]
                for option, values in options.items()
            }
            cflags = recipes.split_flags("--cflags", own["cflags"])
            ldflags = recipes.split_flags("--ldflags", own["ldflags"])
            sources = [request.file, *map(Path, own["source"])]
            request.recipe = recipes.from_options(sources, cflags, ldflags)
            request.flags = shlex.join(cflags + ldflags)
        elif request.file:
            request.recipe = recipes.from_cmake(request.file.resolve())
    return requests
