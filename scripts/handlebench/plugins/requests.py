"""Reads --impl and the build options into one request for each --impl."""

import argparse
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from handlebench.base import paths
from handlebench.base.errors import BadInput
from handlebench.plugins import cmake, crates, recipes

FLAG_OPTIONS = ("--cflags", "--adapter-cflags", "--ldflags")
BUILD_OPTIONS = (*FLAG_OPTIONS, "--source")
_NOT_PLUG_INS = {
    ".rs": f"one file of a crate: name the crate's {crates.MANIFEST}",
    **dict.fromkeys((".h", ".hpp"), "a header: include it in a plug-in, such as `new` writes"),
}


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

    @property
    def is_crate(self) -> bool:
        return bool(self.file and self.file.name == crates.MANIFEST)

    @property
    def is_prebuilt(self) -> bool:
        return bool(self.file) and not self.is_source and not self.is_crate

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
    if not found and not is_shipped and _is_file(f"{target}/{crates.MANIFEST}"):
        raise BadInput(f"--impl {target} is a folder: name {Path(target) / crates.MANIFEST}")
    if found and found[0].suffix in _NOT_PLUG_INS:
        raise BadInput(f"--impl {target} is {_NOT_PLUG_INS[found[0].suffix]}")
    if not found and not is_shipped and re.search(r"[/.]", target):
        if os.path.isdir(target):  # noqa: PTH112
            raise BadInput(f"--impl {target} is a folder: name a source, module or Cargo.toml")
        raise BadInput(f"--impl {target}: no such file")
    return Request(text, label, *found) if found else Request(text, label)


def _addressee(option: str, value: str, labels: set[str]) -> tuple[str | None, str]:
    """The label that a build option is for, None for every source, and the option's own value."""
    label, equals, rest = value.partition("=")
    if equals and label in labels:
        return label, rest
    if equals and re.fullmatch(r"\w[\w.+-]*", label) and not _is_file(value):
        raise BadInput(f"{option} {value}: no --impl is a source with the label '{label}'")
    if not labels:
        raise BadInput(f"{option} applies to a .c or .cpp source, and no --impl is one")
    return None, value


def values_of(arguments: argparse.Namespace, option: str) -> list[str]:
    return list(getattr(arguments, option[2:].replace("-", "_"), []))


def _add_recipe(request: Request, own: dict[str, list[str]], adapters: list[Path]) -> None:
    cflags, adapter_flags, ldflags = (recipes.split_flags(o, own[o]) for o in FLAG_OPTIONS)
    found = [source for text in own["--source"] for source in recipes.find_sources(text)]
    # A pattern may also match the adapter of another --impl, which has its own hnd_plugin.
    further = [s for s in found if str(s) in own["--source"] or s.resolve() not in adapters]
    sources = [Path(request.file or ""), *further]
    request.recipe = recipes.from_options(sources, cflags, ldflags, adapter_flags)
    request.flags = shlex.join(cflags + adapter_flags + ldflags)


def from_arguments(arguments: argparse.Namespace) -> list[Request]:
    requests = [parse(text) for text in arguments.impl]
    labels = {request.label for request in requests if request.is_source}
    adapters = [request.file.resolve() for request in requests if request.file]
    options = {
        option: [_addressee(option, value, labels) for value in values_of(arguments, option)]
        for option in BUILD_OPTIONS
    }
    for request in requests:
        if request.is_source:
            own = {
                option: [value for label, value in values if label in (None, request.label)]
                for option, values in options.items()
            }
            _add_recipe(request, own, adapters)
        elif request.file and request.is_prebuilt:
            request.recipe = cmake.recipe_of(request.file.resolve())
    return requests
