"""Compiles and links a recipe for one flavour."""

import json
import shlex
import shutil
from pathlib import Path

from handlebench.base import paths, processes, terminal, toolchain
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
    # A flavour that has no programs of its own uses the sanitized programs' clang.
    owner = flavour if flavour in _NEEDED else "sanitize"
    if owner not in built_with["flavours"]:
        raise MissingTool(f"the {flavour} build needs {_NEEDED[owner]} and its runtimes")
    driver = Path(built_with["flavours"][owner])
    if language == "cxx":
        stem = "afl-clang-fast" if flavour == "afl" else "clang"
        driver = driver.with_name(driver.name.replace(stem, f"{stem}++", 1))
    flags = toolchain.flavour_flags(flavour)
    return [_find(str(driver)), *flags, "-fPIC", "-fvisibility=hidden", _STANDARDS[language]]


def command(source: Path, recipe: recipes.Recipe, flavour: str) -> list[str]:
    """The command that compiles one source, without -c and -o."""
    language = recipes.language_of(source) or "c"
    flags = recipe.compile_flags[language]
    return [*_compiler(flavour, language), *flags, f"-I{paths.INCLUDE}", str(source)]


class _Build:
    def __init__(self, flavour: str, scratch: Path, quiet: bool) -> None:
        self._flavour = flavour
        self._scratch = scratch
        self._quiet = quiet

    def _run(self, words: processes.Command, what: str) -> processes.Completed:
        done = processes.capture(words, env={"AFL_QUIET": "1"})
        if done.returncode and self._quiet:
            raise MissingTool(f"cannot {what}: {done.stderr.strip()}")
        if done.returncode:
            terminal.say(f"{shlex.join(map(str, words))}\n{done.stderr.rstrip()}")
            raise MissingTool(f"cannot {what}")
        return done

    def compile(self, source: Path, recipe: recipes.Recipe) -> Path:
        words = command(source, recipe, self._flavour)
        output = self._scratch / "output"
        # The preprocessor's output stands for every header, even one that newly hides another.
        self._run([*words, "-E", "-dD", "-o", output], f"compile {source}")
        binary = Path(words[0]).stat()
        setting = [*words, str(Path.cwd()), binary.st_size, binary.st_mtime_ns]
        path = store.entry(source.stem, ".o", output.read_bytes(), json.dumps(setting).encode())
        if not store.reuse(path):
            if not self._quiet:
                terminal.say(f"compiling {source.name} ({self._flavour})")
            warnings = self._run([*words, "-c", "-o", output], f"compile {source}").stderr
            if warnings and self._flavour == "timed" and not self._quiet:
                terminal.say(warnings.rstrip())
            output.replace(path)
        return path

    def link(self, recipe: recipes.Recipe) -> bytes:
        objects = [self.compile(source, recipe) for source in recipe.sources]
        uses_cxx = any(recipes.language_of(source) == "cxx" for source in recipe.sources)
        # With one export, two builds of the same class in one process share no statics.
        exports, module = self._scratch / "exports.map", self._scratch / "module.so"
        exports.write_text("{ global: hnd_plugin*; local: *; };\n", encoding="ascii")
        words = [*_compiler(self._flavour, "cxx" if uses_cxx else "c"), "-shared"]
        words += [*map(str, objects), "-Xlinker", f"--version-script={exports}", "-o", str(module)]
        if self._flavour == "timed":
            words += ["-Wl,-z,defs", *shlex.split(toolchain.recorded()["link_flags"])]
        self._run([*words, *recipe.link_flags, "-lm"], f"link {recipe.sources[0]}")
        return module.read_bytes()


def build(recipe: recipes.Recipe, flavour: str, *, quiet: bool = False) -> bytes:
    """The module. Linking is cheap and is done every time, so a changed library always counts.

    When `quiet` it prints nothing, and a failure holds the compiler's message."""
    with store.scratch() as folder:
        return _Build(flavour, Path(folder), quiet).link(recipe)
