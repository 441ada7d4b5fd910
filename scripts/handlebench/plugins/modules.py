"""Gets the module for a request: compiled, or the user's own if the flavour can load it."""

import functools
from pathlib import Path

from handlebench.base import terminal
from handlebench.base.errors import BadInput
from handlebench.plugins import compiler, elf, store
from handlebench.plugins.requests import Request

_warn_once = functools.cache(terminal.warn)


def private_copy(module: Path, copy: int = 1) -> Path:
    """The same code in a file that shares no global variable with the original, or other copies."""
    return store.keep_module(module.stem, elf.with_private_statics(module.read_bytes()), copy)


def warn_if_uninstrumented(name: str, kinds: set[str], flavour: str, remedy: str = "") -> None:
    lost = []
    if flavour != "timed" and "asan" not in kinds:
        lost.append("most memory errors inside it go unseen")
    if flavour in ("libfuzzer", "afl") and flavour not in kinds:
        lost.append("its coverage cannot guide the fuzzer")
    if lost:
        _warn_once(f"{name} is not instrumented, so {' and '.join(lost)}{remedy}")


def _refuse_unloadable(file: Path, content: bytes, flavour: str) -> None:
    kinds = elf.instrumentation(content)
    if elf.is_cut_short(content):
        raise BadInput(f"{file} is cut short")
    if "gcc-asan" in kinds or "afl" in kinds:
        how = "AFL++" if "afl" in kinds else "gcc's AddressSanitizer"
        raise BadInput(
            f"{file} was built with {how}, which the checker cannot load: give its source"
        )
    if kinds and flavour == "timed":
        raise BadInput(f"{file} was built with sanitizers, and this job needs a plain build")


class Modules:
    """The modules that one process will load side by side. No two of them share any state."""

    def __init__(self, flavour: str) -> None:
        self._flavour = flavour
        self._files: list[Path] = []
        self._statics: set[bytes] = set()

    def get(self, request: Request, file: Path) -> Path:
        # What the user's own build made is what they want timed.
        if request.recipe and (request.is_source or self._flavour != "timed"):
            content = compiler.build(request.recipe, self._flavour)
            if self._flavour == "timed" and elf.instrumentation(content):
                raise BadInput(f"{file}: leave out -fsanitize, which is added where it belongs")
            module = store.keep_module(file.stem, content)
        else:
            module = file.resolve()
            content = module.read_bytes()
            _refuse_unloadable(file, content, self._flavour)
            remedy = ": give its source, or build it with handlebench_add_plugin"
            warn_if_uninstrumented(str(file), elf.instrumentation(content), self._flavour, remedy)
        statics = elf.shared_statics(content)
        copies = self._files.count(module)
        shares_state = copies or statics & self._statics
        self._files.append(module)
        self._statics |= statics
        return private_copy(module, len(self._files)) if shares_state else module
