"""Which shared libraries a module loads."""

import re
import shutil
from pathlib import Path

from handlebench.base import processes


def libraries(module: Path) -> dict[str, Path]:
    """By the name under which the dynamic loader knows each. Empty where there is no ldd."""
    if not (ldd := shutil.which("ldd")):
        return {}
    listing = processes.capture([ldd, module]).stdout
    found = re.findall(r"^\s*(\S.*?) => (.+) \(0x[0-9a-f]+\)$", listing, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found}
