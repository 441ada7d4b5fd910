"""What `infer` found, for people: the evidence, then a declaration to paste."""

import textwrap
from collections.abc import Mapping
from typing import Any

from handlebench.plugins.implementations import HND_FOREVER, Declaration

Inference = Mapping[str, Any]

# In the order of hnd_impl, which C++ demands of designated initialisers.
_NUMBERS = (
    "stale_horizon",
    "max_lifetimes",
    "spare_slots",
    "max_slots",
    "only_capacity",
    "max_pools",
    "min_capacity",
    "create_horizon",
    "cached_slots",
)


def _flags(field: str, names: list[str]) -> list[str]:
    constants = [f"HND_{name.upper().replace('-', '_')}" for name in names]
    text = f".{field} = {' | '.join(constants) or 0},"
    return textwrap.wrap(text, 96, subsequent_indent=" " * (len(field) + 4))


def _number(found: Inference, field: str) -> list[str]:
    value, limit = found[field], found["limits"].get(field)
    if not value and not limit:
        return []
    digits = "HND_FOREVER" if value == HND_FOREVER else f"{value}{'u' * (value >= 1 << 31)}"
    return [f".{field} = {digits}," + (f" /* {limit['text']} */" if limit else "")]


def declaration(found: Inference) -> str:
    """Members of an hnd_impl's initialiser."""
    lines = [f".handle_bytes = {found['handle_bytes']},", *_flags("promises", found["promises"])]
    for field in _NUMBERS:
        if field == "cached_slots" and found["overlaps"]:
            lines += _flags("overlaps", found["overlaps"])
        lines += _number(found, field)
    return textwrap.indent("\n".join(lines), "    ")


def _evidence(heading: str, evidence: Mapping[str, Any]) -> str:
    if not evidence["program"]:
        return f"{heading}: {evidence['text']}"
    return f"{heading}: this program {evidence['text']}\n{evidence['program'].rstrip()}"


def _differences(found: Inference, declared: Declaration) -> list[str]:
    false = [name for name in declared.promises if name not in found["promises"]]
    false += [name for name in declared.overlaps if name not in found["overlaps"]]
    for field in ("stale_horizon", "create_horizon"):
        if found["limits"].get(field, {}).get("found") and getattr(declared, field) > found[field]:
            false.append(field)
    return [f"Declared now, and not confirmed: {', '.join(false)}."] if false else []


def describe(found: Inference, declared: Declaration) -> str:
    if found["finding"]:
        heading = f"FAILED: {found['name']} keeps the contract under no declaration"
        return _evidence(heading, found["finding"])
    parts = [
        _evidence(f"No larger {name}" if name.endswith("_horizon") else f"Not {name}", evidence)
        for name, evidence in found["refuted"].items()
    ]
    parts += _differences(found, declared)
    parts.append(f"{found['name']} holds this. Paste it into its hnd_impl:\n\n{declaration(found)}")
    return "\n\n".join(parts)
