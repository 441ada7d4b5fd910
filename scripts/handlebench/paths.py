"""Where files are, in a checkout or an installation."""

import os
import shutil
from pathlib import Path

from handlebench.errors import MissingTool

_SCRIPTS = Path(__file__).resolve().parent.parent
ROOT = _SCRIPTS.parent
INCLUDE = ROOT / "impls" / "include"
CORPUS = ROOT / "corpus"
TEMPLATES = _SCRIPTS / "templates"
FLAVOURS = _SCRIPTS / "cmake" / "flavours.json"
PROGRAMS = Path(os.environ.get("HND_PROGRAM_DIR") or ROOT / "build" / "lib" / "handlebench")
MODULES = PROGRAMS / "modules"


def command() -> str:
    """How the user starts handlebench, for the commands that are printed for them."""
    script = _SCRIPTS / "run"
    return "scripts/run" if Path.cwd() == ROOT else str(script)


def default_output() -> Path:
    """The folder under which a command makes its own output folder."""
    return ROOT / "results"


def cache(name: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "handlebench" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def program(name: str) -> Path:
    """One of this project's C programs."""
    path = PROGRAMS / name
    if not path.is_file():
        raise MissingTool(f"{name} is not built: scripts/run installs what it needs and builds it")
    return path


def tool(name: str) -> str:
    """An outside program on PATH."""
    path = shutil.which(name)
    if not path:
        raise MissingTool(f"{name} is not installed")
    return path
