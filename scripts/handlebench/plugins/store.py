"""The cache of objects, modules and cargo's folders. Each name holds a digest of what it is for."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from pathlib import Path

from handlebench.base import paths

_KEEP_SECONDS = 30 * 24 * 3600


def entry(stem: str, suffix: str, *identity: bytes) -> Path:
    digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in identity))
    plain = "".join(c if c.isascii() and c.isalnum() else "_" for c in stem[:40])
    return paths.cache("plugins") / f"{plain}-{digest.hexdigest()[:24]}{suffix}"


def reuse(path: Path) -> bool:
    """Whether the entry exists. If so, it counts as recently used."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def scratch() -> "tempfile.TemporaryDirectory[str]":
    """On the cache's file system, so that a finished file can be renamed into place."""
    return tempfile.TemporaryDirectory(dir=paths.cache("plugins"), prefix=".building-")


def keep_module(stem: str, content: bytes, copy: int = 0) -> Path:
    """Each `copy` is a file of its own, which a process loads with its own global variables."""
    path = entry(stem, ".so", content, str(copy).encode())
    if not reuse(path):
        _forget_unused()
        with scratch() as folder:
            partial = Path(folder) / path.name
            partial.write_bytes(content)
            partial.replace(path)
    return path


def _forget_unused() -> None:
    for path in paths.cache("plugins").glob("*.*o"):  # .o, .so and .cargo
        with contextlib.suppress(OSError):  # Another run may be tidying up too.
            if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
