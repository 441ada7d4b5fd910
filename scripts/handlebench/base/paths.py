"""Where files are, in a checkout or an installation.

scripts/cmake/Install.cmake copies scripts/ and corpus/ to PREFIX/share/handlebench, which then
stands in for the checkout."""

import os
import shutil
from pathlib import Path

from handlebench.base.errors import MissingTool

_SCRIPTS = Path(__file__).resolve().parents[2]
ROOT = _SCRIPTS.parent
INSTALLED = not (ROOT / "CMakeLists.txt").exists()
_PREFIX = ROOT.parent.parent if INSTALLED else ROOT / "build"
INCLUDE = _PREFIX / "include" if INSTALLED else ROOT / "impls" / "include"
CORPUS = ROOT / "corpus"
TEMPLATES = _SCRIPTS / "templates"
FLAVOURS = _SCRIPTS / "cmake" / "flavours.json"
PROGRAMS = Path(os.environ.get("HND_PROGRAM_DIR") or _PREFIX / "lib" / "handlebench")
MODULES = PROGRAMS / "modules"


def command() -> str:
    """How the user starts handlebench, for the commands that are printed for them."""
    if not INSTALLED:
        return "scripts/run" if Path.cwd() == ROOT else str(_SCRIPTS / "run")
    launcher = _PREFIX / "bin" / "handlebench"
    on_path = shutil.which(launcher.name)
    return launcher.name if on_path and launcher.samefile(on_path) else str(launcher)


def default_output() -> Path:
    """The folder under which a command makes its own output folder."""
    usual = Path("handlebench-results") if INSTALLED else ROOT / "results"
    return Path(os.environ.get("HND_RESULTS_DIR") or usual).absolute()


def cache_root() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home).resolve() / "handlebench"


def cache(name: str) -> Path:
    folder = cache_root() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def why_unbuilt(flavour: str) -> str:
    """What kept the build from a flavour, in the compiler's own words, with a remedy if known."""
    note = PROGRAMS / f"unbuilt-{flavour}.txt"
    return note.read_text(errors="replace").strip() if note.is_file() else ""


def program(name: str) -> Path:
    """One of this project's C programs."""
    path = PROGRAMS / name
    if path.is_file():
        return path
    if cause := why_unbuilt(name.rpartition("-")[2]):
        again = "build and install handlebench" if INSTALLED else "run this"
        raise MissingTool(f"{name} is not built: {cause}\nOnce that is mended, {again} again.")
    if INSTALLED:
        raise MissingTool(f"{name} was left out of this installation: its build lacked a tool")
    raise MissingTool(f"{name} is not built: scripts/run installs what it needs and builds it")


def tool(name: str) -> str:
    """An outside program on PATH."""
    path = shutil.which(name)
    if not path:
        raise MissingTool(f"{name} is not installed")
    return path
