"""How to build a plug-in: from the command line, or from what handlebench_add_plugin wrote."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handlebench.base import toolchain
from handlebench.base.errors import BadInput

_LANGUAGES = {".c": "c"} | dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".C"), "cxx")
_CMAKE_HEADER = "handlebench-recipe 1"


@dataclass(frozen=True)
class Recipe:
    sources: list[Path]
    compile_flags: dict[str, list[str]]
    """By language: c and cxx."""
    link_flags: list[str]


def language_of(source: Path) -> str | None:
    return _LANGUAGES.get(source.suffix)


def split_flags(option: str, values: Sequence[str]) -> list[str]:
    """Into words as a shell would, but with nothing expanded."""
    try:
        return [word for value in values for word in shlex.split(value)]
    except ValueError as error:
        raise BadInput(f"{option} {' '.join(values)}: {str(error).lower()}") from None


def from_options(sources: Sequence[Path], cflags: list[str], ldflags: list[str]) -> Recipe:
    for source in sources:
        if not source.is_file():
            raise BadInput(f"--source {source}: no such file")
        if not language_of(source):
            raise BadInput(f"--source {source} is not C or C++: give libraries with --ldflags")
    # With sources in both languages, a -std= is meant for its own.
    by_language = {
        language: [f for f in cflags if not f.startswith("-std=") or ("++" in f) == is_cxx]
        for language, is_cxx in (("c", False), ("cxx", True))
    }
    # Flags such as -pthread and -flto must reach the linker too.
    shared = [flag for flag in cflags if flag.startswith(("-f", "-m", "-pthread", "-stdlib="))]
    return Recipe(list(dict.fromkeys(s.resolve() for s in sources)), by_language, shared + ldflags)


def _read_cmake_file(path: Path) -> dict[str, list[str]]:
    header, _, body = path.read_text(encoding="utf-8", errors="surrogateescape").partition("\n")
    if header != _CMAKE_HEADER:
        raise BadInput(f"{path} was written by another version of handlebench_add_plugin")
    entries: dict[str, list[str]] = {}
    for line in body.splitlines():
        key, _, value = line.partition(" ")
        if value:
            entries.setdefault(key, []).append(value)
    return entries


def _expand_shell_groups(options: list[str]) -> list[str]:
    return [
        word
        for option in options
        for word in (shlex.split(option[6:]) if option.startswith("SHELL:") else [option])
    ]


def _cmake_compile_flags(entries: dict[str, list[str]], language: str) -> list[str]:
    flags = split_flags("CMake's flags", entries.get(f"{language}_flags", []))
    flags += [f"-I{folder}" for folder in entries.get("include", [])]
    flags += [f"-D{definition}" for definition in entries.get("define", [])]
    prefix = f"{language}_std_"
    years = [f.removeprefix(prefix) for f in entries.get("feature", []) if f.startswith(prefix)]
    newest = max((int(year) for year in years if year.isdigit() and int(year) < 90), default=0)
    if language == "cxx" and newest > 17:
        # Older compilers know the newest standards only by their draft names.
        flags.append(f"-std=gnu++{ {23: '2b', 26: '2c'}.get(newest, newest) }")
    elif language == "c" and newest > 17:
        flags.append("-std=gnu2x")
    # The target has the timed flags, but under the checker its assertions should stay on.
    timed = toolchain.flavour_flags("timed")
    flags += [f for f in _expand_shell_groups(entries.get("option", [])) if f not in timed]
    # The user's warnings were chosen for their compiler, which may not be this one.
    return [*flags, "-w"]


def from_cmake(module: Path) -> Recipe | None:
    """The recipe beside a module that handlebench_add_plugin built, while its sources exist."""
    files = {language: Path(f"{module}.{language.upper()}.recipe") for language in ("c", "cxx")}
    found = {language: _read_cmake_file(f) for language, f in files.items() if f.is_file()}
    if not found:
        return None
    entries = next(iter(found.values()))
    folder = Path(*entries.get("folder", []))
    sources = [folder / name for name in entries.get("source", []) if language_of(Path(name))]
    if not sources or not all(source.is_file() for source in sources):
        return None
    link_flags = [f"-L{folder}" for folder in entries.get("library_folder", [])]
    for item in _expand_shell_groups(entries.get("link", [])):
        link_flags.append(item.replace("LINKER:", "-Wl,", 1))
        if not item.startswith("-") and ".so" in Path(item).suffixes:
            link_flags.append(f"-Wl,-rpath,{Path(item).parent}")
    compile_flags = {
        language: _cmake_compile_flags(found.get(language, {}), language) for language in files
    }
    return Recipe(sources, compile_flags, link_flags)
