"""test_examples.py shows that each pool in docs/recipes.md passes. None could promise more."""

import json
import re

from handlebench.base import paths

MANUAL = (paths.ROOT / "docs/recipes.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^```c file=(\S+)\n(.*?)^```$", MANUAL, re.M | re.S))

# The pool, a part of its declaration, a stronger one, and the rule that this breaks.
LIES = [
    ("short", ".stale_horizon = 1", ".stale_horizon = 2", "stale-horizon"),
    ("least", ".min_capacity = 1", ".min_capacity = 0", "open"),
    ("counter", ".create_horizon = STAMPS", ".create_horizon = STAMPS + 1", "create-horizon"),
    ("worlds", "HND_CHECKS_OPEN_OWNER", "HND_CHECKS_OWNER", "checks-owner"),
    ("moving", ".stale_horizon = UINT16_MAX", ".stale_horizon = UINT16_MAX + 1", "stale-horizon"),
]


def test_a_stronger_declaration_of_each_shape_fails(handlebench, tmp_path):
    assert {f"{pool}.c" for pool, *_ in LIES} | {"recipe.h"} == set(FILES)
    (tmp_path / "recipe.h").write_text(FILES["recipe.h"])
    impls, expected = [], {}
    for pool, true, stronger, rule in LIES:
        name = f"{pool}-{rule}"
        assert FILES[f"{pool}.c"].count(true) == 1
        (tmp_path / f"{name}.c").write_text(FILES[f"{pool}.c"].replace(true, stronger))
        impls += ["--impl", f"{name}={name}.c"]
        expected[name] = rule
    handlebench("check", *impls, "--time", 0.1, "--out", "run", cwd=tmp_path, code=1)
    verdicts = json.loads((tmp_path / "run/check.json").read_bytes())["verdicts"]
    assert {each["name"]: each["broken"] for each in verdicts} == expected
