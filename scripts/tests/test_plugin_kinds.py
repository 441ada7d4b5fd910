"""Each kind of plug-in, through each command that takes one."""

import csv
import shlex
from pathlib import Path

import pytest

PLUGINS = Path(__file__).parent / "plugins"
MINIMAL = PLUGINS / "minimal.c"
KINDS = [
    *("--impl", MINIMAL),
    *("--impl", f"template={PLUGINS / 'free_list.cpp'}", "--cflags", "template=-DCAPACITY=1000"),
    *("--impl", f"singleton={PLUGINS / 'free_list.cpp'}"),
    *("--cflags", "singleton=-DCAPACITY=1000 -DSINGLETON"),
]
NAMES = {"minimal", "template", "singleton"}


def test_check(handlebench):
    output = handlebench("check", "--quick", *KINDS, "--time", 1).stdout
    assert all(name in output for name in NAMES)


@pytest.mark.parametrize("engine", ["libfuzzer", "afl"])
def test_fuzz(handlebench, engine, tmp_path):
    options = ["--engine", engine, "--time", 1, "--empty-corpus", "--corpus", tmp_path]
    assert "not instrumented" not in handlebench("fuzz", *KINDS, *options).stderr
    assert any(tmp_path.glob("seeds-v*/*"))


def test_compare(handlebench, tmp_path):
    cells = ["--workload", "churn", "--size", 1000, "--baseline", "singleton"]
    handlebench("compare", *KINDS, *cells, "--rounds", 2, "--time-only", "--out", tmp_path)
    with (tmp_path / "results.csv").open() as table:
        timed = {
            r["impl"] for r in csv.DictReader(table) if r["metric"] == "ns_per_op" and r["value"]
        }
    assert timed >= NAMES | {"twin"}


def test_a_crash_while_loading_fails_the_run_but_not_the_others(handlebench):
    broken = ["--impl", MINIMAL, "--cflags", "'-DON_LOAD=abort()'"]
    done = handlebench("check", "--quick", *broken, "--impl", "index", "--time", 0.2, code=1)
    assert "failed while loading" in done.stderr and "index" in done.stdout


@pytest.mark.parametrize("lost", [0, 1])
def test_one_late_leak_is_told_from_a_global_cache_that_grew_before_it(handlebench, lost):
    cache = (
        "static void *volatile kept[41]; static int n;"
        "if (!handle.lo && ++n <= 40) kept[n] = malloc(1);"
        f"if (!handle.lo && n == 100 && {lost}) kept[1] = malloc(1)"
    )
    flags = shlex.quote(f"-DON_DESTROY={cache}")
    done = handlebench(
        "check", "--quick", "--impl", MINIMAL, "--cflags", flags, "--time", 0.5, code=lost
    )
    assert ("breaks memory" in done.stdout) == lost


@pytest.mark.parametrize("name", ["bitmap", "twin", 'a"b', "two words", "", "absent/pool"])
def test_new_refuses_a_bad_name(handlebench, name, tmp_path):
    assert len(handlebench("new", name, cwd=tmp_path, code=2).stderr.splitlines()) == 1
    assert not any(tmp_path.iterdir())


def test_new_never_overwrites(handlebench, tmp_path):
    (tmp_path / "mine.c").write_text("precious")
    assert "already exists" in handlebench("new", "mine", cwd=tmp_path, code=2).stderr
    assert (tmp_path / "mine.c").read_text() == "precious"
