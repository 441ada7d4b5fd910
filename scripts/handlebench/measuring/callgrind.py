"""valgrind's cache simulator, with this machine's geometry instead of its own guess."""

import re
from pathlib import Path

from handlebench.base import paths
from handlebench.runs.results import Cache

_USUAL_WAYS, _USUAL_LINE = 8, 64


def geometry(cache: Cache) -> str:
    """SIZE,WAYS,LINE. The number of sets must be a power of two, so the ways take up the rest."""
    line = cache.line or _USUAL_LINE
    sets = 1 << max(1, cache.bytes // line // (cache.ways or _USUAL_WAYS)).bit_length() - 1
    ways = max(1, round(cache.bytes / line / sets))
    return f"{sets * ways * line},{ways},{line}"


def command(first: Cache, last: Cache, folder: Path) -> list[str]:
    """Goes before a program that marks its regions with client requests."""
    return [
        paths.tool("valgrind"),
        "--tool=callgrind",
        "--quiet",
        "--cache-sim=yes",
        "--collect-atstart=no",
        "--instr-atstart=no",
        "--dump-line=no",
        f"--D1={geometry(first)}",
        f"--LL={geometry(last)}",
        f"--callgrind-out-file={str(folder).replace('%', '%%')}/callgrind.out",
    ]


def dumps(folder: Path) -> dict[str, dict[str, int]]:
    """Event totals, by the name that the program gave each dump."""
    found = {}
    for file in folder.glob("callgrind.out.*"):
        text = file.read_text(encoding="utf-8", errors="replace")
        name = re.search(r"^desc: Trigger: Client Request: (.*)$", text, re.MULTILINE)
        events = re.search(r"^events: (.*)$", text, re.MULTILINE)
        totals = re.search(r"^totals: (.*)$", text, re.MULTILINE)
        if name and events and totals:
            # Trailing zeroes are left out.
            counts = dict(zip(events[1].split(), map(int, totals[1].split()), strict=False))
            found[name[1]] = dict.fromkeys(events[1].split(), 0) | counts
    return found
