import dataclasses
import json

import pytest

from handlebench.base import paths, quantities
from handlebench.base.errors import BadInput
from handlebench.loads import scenario

LEAST = "live = 1000\nspawns_per_frame = 10\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "game.toml").write_bytes(text.encode(encoding))
        return scenario.load(tmp_path / "game.toml")

    return load_text


def test_the_examples_load_and_survive_json():
    examples = [scenario.load(path) for path in (paths.CORPUS / "scenarios").glob("*.toml")]
    assert len(examples) >= 3
    for each in examples:
        assert scenario.from_dict(json.loads(json.dumps(dataclasses.asdict(each)))) == each


def test_rates_units_and_defaults(load):
    loaded = load(
        'live = 2e5\nspawns_per_second = 5000\nlookups_per_frame = 7\nuptime = "1.5 Days"\n'
        'frame_rate = 50\nlifetime = "One-Frame"\n[needs]\nmemory_budget = "2 MiB"\n'
    )
    assert (loaded.name, loaded.live, loaded.capacity) == ("game", 200_000, 250_000)
    assert (loaded.spawns_per_frame, loaded.lookups_per_second) == (100, 350)
    assert (loaded.uptime, loaded.frame_budget_ms, loaded.lifetime) == (129_600, 20, "one-frame")
    assert loaded.needs == scenario.Needs(memory_budget=2 << 20)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_read_the_same(load, encoding):
    assert load(LEAST.replace("\n", "\r\n"), encoding) == load(LEAST)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LEAST + "lifetmie = 1", "did you mean 'lifetime'"),
        (LEAST + "[needs]\nseveral_pool = true", "did you mean 'several_pools'"),
        (LEAST + "several_pools = true", r"belongs under \[needs\]"),
        (LEAST + "[needs]\nuptime = 5", r"belongs above \[needs\]"),
        (LEAST + "[needs]\nseveral_pools = 1", "true or false"),
        (LEAST + "needs = 3", "a table"),
        (LEAST + 'lifetime = "burst"', "did you mean 'bursts'"),
        (LEAST + 'uptime = "5 m"', "'uptime' must be"),
        (LEAST + "uptime = nan", "'uptime' must be"),
        (LEAST + "capacity = 999", "'capacity' must be"),
        (LEAST + "spawns_per_second = 1", "not both"),
        (LEAST + "version = 2", "newer"),
        (LEAST + 'trace = "a.csv"', "no meaning beside 'trace'"),
        ("live = true", "'live' must be"),
        ("live = 1.5", "whole number"),
        ("live = 5\nspawns_per_frame = 6", "more than the 5 alive"),
        ("live = 5", "give 'spawns_per_frame'"),
        ("live = 200,000", "line 1"),
        ("", "give 'live'"),
        pytest.param("#" * 70_000, "limit", id="large"),
    ],
)
def test_a_fault_is_named(load, text, cause):
    with pytest.raises(BadInput, match=cause):
        load(text)


def test_a_trace_gives_the_load(load, tmp_path):
    rows = ["0,create,a", "1,create,b", "1,resolve,a", "1,resolve,b", "2,resolve,a", "4,destroy,a"]
    (tmp_path / "log.csv").write_text("\n".join(["time,op,id", *rows, ""]))
    loaded = load('trace = "log.csv"')
    assert (loaded.live, loaded.spawns_per_second, loaded.lookups_per_second) == (2, 0.5, 0.75)
    (tmp_path / "log.csv").write_text("op,id\ncreate,a\n")
    with pytest.raises(BadInput, match="no times"):
        load('trace = "log.csv"')


def test_a_written_duration_reads_back():
    for seconds in (1.7**power for power in range(1, 55)):
        text = quantities.duration(seconds).replace(",", "")
        assert quantities.read_duration(text) == pytest.approx(seconds, rel=0.006)
