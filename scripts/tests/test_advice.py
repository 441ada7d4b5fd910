"""The rules of advice, on real declarations and wear with made-up timings."""

import dataclasses
import json
import random

import pytest

from handlebench import wear
from handlebench.advice import ranking
from handlebench.base import paths
from handlebench.loads import scenario
from handlebench.loads.scenario import Needs
from handlebench.plugins import implementations
from handlebench.runs.results import TIME, Contender, Key, Machine, Plan, Results

LOAD = scenario.Scenario("test", 1000, 1250, 600, 5_999_400, 10, 99_990, frame_budget_ms=10)
NAMES = ["ids", "generational", "bitmap", "compact", "index", "ids-append"]


@pytest.fixture(scope="module")
def run():
    impls = implementations.describe(NAMES)
    worn = wear.measure(impls, LOAD, spawns=50_000)

    def make(costs, noise=0.002, failing=(), **changes):
        contenders = [
            Contender(each.declaration, "", "", check={"passed": each.name not in failing})
            for each in impls
            if each.name in costs
        ]
        machine = Machine("", "", 1, 1, "", [])
        results = Results("", [], machine, {}, Plan([], next(iter(costs)), 0), contenders)
        results.scenario = dataclasses.asdict(dataclasses.replace(LOAD, **changes))
        results.wear = worn
        chance = random.Random(1)
        for name, cost in costs.items():
            rounds = [cost * chance.lognormvariate(0, noise) for _ in range(12)]
            results.rounds[Key(name, "frame", "single", LOAD.live, TIME)] = rounds
        return ranking.advise(results)

    return make


def test_the_order_follows_the_measurements_alone(run):
    chance = random.Random(2)
    for _ in range(10):
        order = chance.sample(NAMES, len(NAMES))
        given = run({name: 10 * (1 + order.index(name)) for name in NAMES})
        assert [each["name"] for each in given["ranking"]] == order
        assert given["recommendation"][0].startswith(f"{order[0]} has the lowest")


def test_cost_is_in_milliseconds_a_frame_and_a_share_of_the_budget(run):
    (only,) = run({"ids": 20})["ranking"]
    assert only["low"] < only["ms_per_frame"] == pytest.approx(2, rel=0.01)
    assert only["share_of_budget"] == pytest.approx(0.2, rel=0.01)


@pytest.mark.parametrize(
    ("needs", "out", "why"),
    [
        (Needs(dead_handles_never_resolve=True), {"compact", "index"}, "can resolve again"),
        (Needs(no_allocation_after_startup=True), set(NAMES) - {"bitmap"}, "only at start-up"),
        (Needs(max_handle_bytes=2), set(NAMES), "handles take"),
        (Needs(memory_budget=1 << 20), {"ids-append"}, "by the end of the uptime"),
    ],
)
def test_needs_rule_out_with_the_reason(run, needs, out, why):
    given = run(dict.fromkeys(NAMES, 10), needs=needs)
    assert set(given["ruled_out"]) == out
    assert all(why in reasons[0] for reasons in given["ruled_out"].values())
    assert (given["recommended"] is None) == (out == set(NAMES))


def test_several_pools_need_an_owner_check(run):
    given = run({"bitmap": 1, "generational": 2}, needs=Needs(several_pools=True))
    assert (given["recommended"], list(given["ruled_out"])) == ("generational", ["bitmap"])


def test_wrapping_is_allowed_only_if_the_worst_case_outlasts_the_uptime(run):
    safe = Needs(dead_handles_never_resolve=True)
    brief = run({"compact": 1}, needs=safe, uptime=5)
    assert "not for ever" in brief["recommendation"][-1]
    assert run({"compact": 1}, needs=safe, uptime=10)["recommended"] is None


def test_a_failed_check_or_running_out_rules_out(run):
    given = run({"ids": 1, "ids-append": 2, "bitmap": 3}, failing=["ids"], uptime=1e8)
    assert given["recommended"] == "bitmap"
    assert "failed the checker" in given["ruled_out"]["ids"][0]
    assert "runs out" in given["ruled_out"]["ids-append"][0]


@pytest.mark.parametrize(
    ("costs", "noise", "inseparable", "negligible"),
    [
        ((20, 40), 0.002, False, False),
        ((20, 22), 0.3, True, False),
        ((0.2, 0.4), 0.002, False, True),
        ((20, 20), 0.002, True, True),
    ],
)
def test_ties_and_small_differences_are_said(run, costs, noise, inseparable, negligible):
    text = " ".join(run(dict(zip(NAMES, costs, strict=False)), noise)["recommendation"])
    assert ("cannot separate" in text, "does not matter" in text) == (inseparable, negligible)


def test_the_command_measures_and_can_reuse_its_run(handlebench, tmp_path):
    file, out = tmp_path / "my game.toml", tmp_path / "run"
    load = "live = 500\nspawns_per_frame = 10\nlookups_per_frame = 100\n[needs]\n"
    file.write_text(load + "several_pools = true\n")
    options = ("--impl", "bitmap", "--impl", "generational", "--rounds", "3", "--out", out)
    given = json.loads(handlebench("advise", file, *options, "--json").stdout)
    assert given["recommended"] == "generational"
    assert any("checks-owner held" in sentence for sentence in given["recommendation"])
    assert 0 < given["ranking"][0]["ms_per_frame"] < 1

    file.write_text(load + "no_allocation_after_startup = true\n")
    assert "bitmap is the only one" in handlebench("advise", file, "--run", out).stdout
    other = paths.CORPUS / "scenarios" / "server.toml"
    assert "another load" in handlebench("advise", other, "--run", out, code=2).stderr
