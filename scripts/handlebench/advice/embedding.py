"""The lines of C that put a recommended design into a program."""

from handlebench.base import paths
from handlebench.loads.scenario import Scenario
from handlebench.plugins.implementations import Declaration

# Its batch calls work on another strategy's pool.
_POOLS = {"packed-simd": "packed"}


def is_built_in(name: str) -> bool:
    """A plug-in cannot take a built-in's name, so its header tells them apart."""
    stem = name.replace("-", "_")
    header = paths.INCLUDE / "handlebench" / f"{stem}.h"
    return (
        "_" not in name
        and stem.isidentifier()
        and header.is_file()
        and f"hnd_{stem}_create(" in header.read_text("utf-8")
    )


def _calls(prefix: str, pool: str) -> list[str]:
    return [
        f"{prefix}_handle handle;",
        f"if ({prefix}_create({pool}, &handle) != HND_OK) abort();",
        f"uint32_t slot = {prefix}_resolve({pool}, handle); /* HND_NO_SLOT once it is dead */",
        f"{prefix}_destroy({pool}, handle);",
    ]


def built_in(each: Declaration, scenario: Scenario) -> list[str]:
    prefix = "hnd_" + _POOLS.get(each.name, each.name).replace("-", "_")
    if fixed := "fixed-capacity" in each.promises:
        start = [f"{prefix} *pool;", f"if ({prefix}_open(&config, &pool) != HND_OK) abort();"]
    else:
        start = [f"{prefix} pool;", f"if ({prefix}_init(&pool, &config) != HND_OK) abort();"]
    return [
        f"#include <handlebench/{each.name.replace('-', '_')}.h>",
        f"hnd_config config = hnd_default_config({scenario.capacity});",
        *start,
        *_calls(prefix, "pool" if fixed else "&pool"),
    ]
