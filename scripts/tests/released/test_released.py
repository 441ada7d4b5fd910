"""All that 6c4669e offered is still there. Additions pass; nothing in this folder is edited."""

import json

import pytest
from observe import FILES, HERE, Checkout, read_csv

RELEASED = json.loads((FILES / "observed.json").read_text())


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return Checkout(HERE.parents[2], tmp_path_factory.mktemp("released"))


def lost(released, now, where=""):
    """What the release had and `now` lacks. Objects may gain keys, and lists items."""
    if isinstance(released, dict) and isinstance(now, dict):
        return [
            each for key in released for each in lost(released[key], now.get(key), f"{where}/{key}")
        ]
    if isinstance(released, list) and isinstance(now, list):
        return [f"{where}: {item}" for item in released if item not in now]
    return [] if released == now else [f"{where}: {released!r} became {now!r}"]


def test_losses_are_told_from_additions():
    assert not lost({"a": [1], "b": 2}, {"a": [0, 1], "b": 2, "c": 3})
    assert len(lost({"a": [1], "b": 2, "c": 3}, {"a": [0], "b": 4})) == 3


def test_flags(today):
    assert not lost(RELEASED["flags"], today.flags())


def test_json_keys(today):
    assert not lost(RELEASED["json_keys"], today.json_keys())


def test_the_files_that_commands_leave(today):
    assert not lost(RELEASED["folders"], today.folders())


def test_exit_codes(today):
    assert today.exit_codes() == RELEASED["exit_codes"]


def test_csv_columns_keep_their_places(today):
    columns = read_csv(FILES / "comparison/results.csv")[0]
    assert read_csv(today.fresh_comparison / "results.csv")[0][: len(columns)] == columns


def test_built_ins_keep_their_promises(today):
    assert not lost(RELEASED["built_ins"], today.declarations())


@pytest.mark.parametrize("language", ["c", "c++"])
def test_a_program_on_the_typed_headers(today, language):
    assert not lost(RELEASED["typed"], today.typed_program(language))


@pytest.mark.parametrize("form", ["source", "module"])
def test_a_version_1_plugin(today, form):
    impl = "--impl " + ("plugin.c" if form == "source" else today.released_module("old.so"))
    declared = today.declarations(impl)["old"]
    released = RELEASED["plugin"]["old"]
    assert {key: declared[key] for key in released} == released
    assert not any(declared[key] for key in declared.keys() - released.keys() - {"abi"})
    today.run(f"check {impl}")
    today.run(f"compare {impl} --workload churn --size 1K --rounds 2 --time-only --out {form}")
    rows = read_csv(today.scratch / form / "results.csv")
    timed = {row[2] for row in rows if row[:2] == ["old", "churn"] and float(row[5]) > 0}
    assert timed >= {"single", "batch"}


@pytest.mark.parametrize("run", ["comparison", "advice"])
def test_stored_results_give_the_same_figures(today, run):
    released = read_csv(FILES / run / "results.csv")
    assert len(released) > 10
    assert not lost(released, [row[: len(released[0])] for row in today.figures(run)])


def test_a_scenario_and_its_stored_advice(today):
    """Which design is recommended may be corrected, but not what each was measured to cost."""
    released, now = RELEASED["costs"], today.costs()
    assert {*now["ranking"], *now["ruled_out"]} >= {*released["ranking"], *released["ruled_out"]}
    assert "compact" in now["ruled_out"] and "bitmap" in now["ranking"]
    for name in now["ranking"]:
        assert now["ranking"][name] == pytest.approx(released["ranking"][name])


def test_a_text_program(today):
    assert today.steps("program.txt") == RELEASED["program"]


def test_bytes_decode_to_the_same_steps(today):
    assert today.decode(RELEASED["bytes"]) == RELEASED["bytes"]
