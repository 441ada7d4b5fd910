import json
import random
import subprocess

import pytest

from handlebench.base.errors import BadInput
from handlebench.plugins.tailored import Split, c_prefix

WARNINGS = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]

# Creates and destroys one object until its first handle is alive again or the pool is used up.
WEAR = """
#include "worn.h"
#include <stdio.h>
int main(void) {
    static worn_pool pool;
    worn_handle first, handle;
    unsigned long made = 1;
    worn_init(&pool);
    if (worn_create(&pool, &first) != WORN_STATUS_OK)
        return 1;
    for (handle = first; worn_destroy(&pool, handle) == WORN_STATUS_OK; made++)
        if (worn_create(&pool, &handle) != WORN_STATUS_OK || worn_same(handle, first))
            break;
    printf("%lu", made);
    return 0;
}
"""

EDGES = [
    Split(1, 1),
    Split(1, 1, 1, capacity=1, wrap=True),
    Split(32, 32),
    Split(32, 64, 32),
    Split(32, 64, wrap=True),
    Split(1, 31, 32, capacity=2),
    Split(1, 63),
]


def sample(seed):
    chance = random.Random(seed)
    bits = (16, 32, 64, 96)[seed % 4]
    owner = chance.choice([0, chance.randint(1, bits // 4)])
    index = chance.randint(max(1, bits - owner - 64), min(32, bits - owner - 1))
    generation = bits - owner - index - chance.randint(0, 1) or 1
    capacity = chance.randint(1, min(2**index, 500)) if seed % 3 == 0 else None
    return Split(index, generation, owner, capacity, wrap=chance.random() < 0.5)


def described(split):
    return split.command("x").removeprefix("new x ")


@pytest.mark.parametrize("split", EDGES + [sample(seed) for seed in range(12)], ids=described)
def test_the_header_stands_alone_without_warnings(split, tmp_path):
    split.rewrite("made", tmp_path)
    size = f"typedef char sized[sizeof(made_handle) == {split.handle_bytes} ? 1 : -1];"
    include, *usage = split.usage("made")
    usage.insert(-1, "return (int)slot;")
    (tmp_path / "use.c").write_text("\n".join([include, size, "int main(void) {", *usage, "}\n"]))
    for compiler in (["cc", "-std=c99"], ["c++", "-x", "c++", "-std=c++11"]):
        subprocess.run([*compiler, *WARNINGS, "-fsyntax-only", "use.c"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("split", [sample(seed) for seed in range(4)], ids=described)
def test_the_command_writes_a_plug_in_that_passes(split, handlebench, tmp_path):
    handlebench(*split.command("made").split(), cwd=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == split.files("made")
    (declared,) = json.loads(handlebench("list", "--impl", "made.c", "--json", cwd=tmp_path).stdout)
    assert declared["handle_bytes"] == split.handle_bytes
    assert declared["stale_horizon" if split.wrap else "max_lifetimes"] == split.lifetimes
    handlebench("check", "--quick", "--impl", "made.c", "--time", 0.3, cwd=tmp_path)


@pytest.mark.parametrize(
    ("split", "objects"),
    [
        (Split(6, 4), 64 * 15),
        (Split(6, 4, capacity=50), 50 * 15),
        (Split(6, 4, capacity=50, wrap=True), 50 * 15),
        (Split(6, 4, wrap=True), (16 + 1) * 15),
    ],
    ids=str,
)
def test_a_short_generation_lasts_as_long_as_arithmetic_says(split, objects, tmp_path):
    split.rewrite("worn", tmp_path)
    (tmp_path / "wear.c").write_text(WEAR)
    subprocess.run(["cc", *WARNINGS, "wear.c", "-o", "wear"], cwd=tmp_path, check=True)
    assert int(subprocess.check_output([tmp_path / "wear"])) == objects


@pytest.mark.parametrize(
    ("numbers", "reason"),
    [
        ((0, 8), "needs an index"),
        ((33, 8), "32-bit number"),
        ((8, 0), "dead handle"),
        ((8, 65), "at most 64 bits"),
        ((8, 8, 33), "owner is a 32-bit"),
        ((8, 8, 0, 0), "no room"),
        ((8, 8, 0, 257), "needs 9 index bits"),
        ((32, 32, 0, 2**30), "1 GiB"),
    ],
)
def test_an_impossible_split_is_refused_with_the_reason(numbers, reason):
    with pytest.raises(BadInput, match=reason):
        Split(*numbers)


def test_half_a_split_writes_nothing(handlebench, tmp_path):
    said = handlebench("new", "made", "--index-bits", "20", code=2, cwd=tmp_path).stderr
    assert "--generation-bits" in said
    assert not list(tmp_path.iterdir())


def test_any_name_gives_a_prefix_that_is_valid_in_c():
    names = ["My-Pool.v2", "3d", "hnd", "hndl", "池", "_"]
    assert [c_prefix(name) for name in names] == [
        "my_pool_v2",
        "my_3d",
        "my_hnd",
        "hndl",
        "my",
        "my",
    ]
