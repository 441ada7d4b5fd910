"""Compiles and links a recipe for one flavour."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from handlebench.base import paths, terminal, toolchain
from handlebench.base.errors import MissingTool
from handlebench.plugins import recipes, store

_NEEDED = {"sanitize": "clang", "libfuzzer": "clang", "afl": "afl-clang-fast (from afl++)"}
_STANDARDS = {"c": "-std=gnu11", "cxx": "-std=gnu++17"}


def _find(recorded: str) -> str:
    """An installation may be on another machine than the one that built it."""
    return shutil.which(recorded) or paths.tool(Path(recorded).name)


def _compiler(flavour: str, language: str) -> list[str]:
    """The compiler, then the flavour's flags."""
    built_with = toolchain.recorded()
    if flavour == "timed":
        if not built_with[language]:
            raise MissingTool("a C++ plug-in needs a handlebench built with a C++ compiler (g++)")
        return [_find(built_with[language]["path"]), *shlex.split(built_with[language]["flags"])]
    if flavour not in built_with["flavours"]:
        raise MissingTool(f"the {flavour} build needs {_NEEDED[flavour]} and its runtimes")
    driver = Path(built_with["flavours"][flavour])
    if language == "cxx":
        stem = "afl-clang-fast" if flavour == "afl" else "clang"
        driver = driver.with_name(driver.name.replace(stem, f"{stem}++", 1))
    flags = toolchain.flavour_flags(flavour)
    return [_find(str(driver)), *flags, "-fPIC", "-fvisibility=hidden", _STANDARDS[language]]


def _run(command: list[str], what: str) -> subprocess.CompletedProcess[bytes]:
    environment = {**os.environ, "AFL_QUIET": "1"}
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, check=False
    )
    if done.returncode:
        terminal.say(shlex.join(command))
        terminal.say(done.stderr.decode(errors="replace").rstrip())
        raise MissingTool(f"cannot {what}")
    return done


def _object(source: Path, recipe: recipes.Recipe, flavour: str, scratch: Path) -> Path:
    language = recipes.language_of(source) or "c"
    command = [*_compiler(flavour, language), *recipe.compile_flags[language]]
    command += [f"-I{paths.INCLUDE}", str(source)]
    what = f"compile {source}"
    # The preprocessor's output stands for every header, even one that newly hides another.
    text = _run([*command, "-E", "-dD"], what).stdout
    binary = Path(command[0]).stat()
    setting = [*command, str(Path.cwd()), binary.st_size, binary.st_mtime_ns]
    path = store.entry(source.stem, ".o", text, json.dumps(setting).encode())
    if not store.reuse(path):
        terminal.say(f"compiling {source.name} ({flavour})")
        warnings = _run([*command, "-c", "-o", str(scratch / path.name)], what).stderr
        if warnings and flavour == "timed":
            terminal.say(warnings.decode(errors="replace").rstrip())
        (scratch / path.name).replace(path)
    return path


def build(recipe: recipes.Recipe, flavour: str) -> bytes:
    """The module. Linking is cheap and is done every time, so a changed library always counts."""
    uses_cxx = any(recipes.language_of(source) == "cxx" for source in recipe.sources)
    with store.scratch() as folder:
        scratch = Path(folder)
        objects = [str(_object(source, recipe, flavour, scratch)) for source in recipe.sources]
        # With one export, two builds of the same class in one process share no statics.
        exports = scratch / "exports.map"
        exports.write_text("{ global: hnd_plugin*; local: *; };\n", encoding="ascii")
        command = [*_compiler(flavour, "cxx" if uses_cxx else "c"), "-shared", *objects]
        command += ["-Xlinker", f"--version-script={exports}", "-o", str(scratch / "module.so")]
        if flavour == "timed":
            command += ["-Wl,-z,defs", *shlex.split(toolchain.recorded()["link_flags"])]
        _run([*command, *recipe.link_flags, "-lm"], f"link {recipe.sources[0]}")
        return (scratch / "module.so").read_bytes()
