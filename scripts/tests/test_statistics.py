"""Verdicts on simulated rounds, whose truth is known."""

import math
import random

import pytest
from invented_runs import TOOLCHAIN, declaration, invent, passed_check

from handlebench.base.errors import BadInput
from handlebench.measuring import callgrind
from handlebench.runs import analysis, changes, gate, intervals, results
from handlebench.runs.intervals import Interval
from handlebench.runs.results import TIME, Cache, Contender, Key, Machine, Plan, Results


def simulated(rng, truth, cells=20, rounds=12, noise=0.03, drift=1.0, **plan):
    """`truth` gives each implementation's real cost, by cell. Whole rounds vary by half."""
    contenders = [
        Contender(each, f"m.so:{each.name}", each.name, check=passed_check(each), libraries={})
        for each in (declaration(name, 0) for name in truth)
    ]
    machine = Machine("host", "cpu", 2, 1 << 30, "Linux", [Cache(1, 32768, 8, 64)])
    run = Results(
        "2026", [], machine, TOOLCHAIN, Plan([], "old", 1, **plan), contenders, complete=True
    )
    for cell in range(cells):
        for number in range(rounds):
            weather = drift * rng.uniform(1, 1.5)
            for name, cost in truth.items():
                value = cost(cell) * weather * rng.lognormvariate(0, noise)
                run.record(Key(name, "churn", "batch", cell + 1, TIME), number, value)
    return run


def steady(_cell):
    return 1.0


def test_an_interval_matches_one_worked_by_hand():
    # The logs are 0, 1, 2: mean 1, standard error 1/sqrt(3). t(2) at a tail of 1.25% is 6.2053.
    found = intervals.geometric([1, math.e, None, math.e**2], planned=3)
    assert math.log(found.value) == pytest.approx(1)
    assert math.log(found.high) == pytest.approx(1 + 6.2053 / math.sqrt(3), abs=1e-3)


def test_a_wild_round_does_not_hide_a_clear_difference():
    ratios = [1.2 + 0.001 * number for number in range(11)] + [0.3]
    assert intervals.verdict(intervals.geometric(ratios, 12), 0.05) == "slower"


def test_a_change_of_speed_within_a_round_cancels():
    # The machine halves its speed during the third turn, between the two implementations.
    first, second = intervals.typical_costs([[1, 1, 1, 2, 2], [3, 3, 6, 6, 6]])
    assert second / first == pytest.approx(3, rel=0.1)


def test_one_round_decides_nothing():
    assert intervals.verdict(intervals.paired_ratio([9.0], [1.0], 12), 0.05) == "unclear"


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.06, 1.2, "slower"),
        (1.04, 1.2, "unclear"),
        (0.8, 0.95, "faster"),
        (0.8, 0.96, "unclear"),
        (0.96, 1.04, "same"),
        (1.01, 1.04, "same"),
    ],
)
def test_a_verdict_must_clear_the_margin(low, high, verdict):
    assert intervals.verdict(Interval((low + high) / 2, low, high), 0.05) == verdict


def test_looking_again_does_not_inflate_false_verdicts():
    rng, false = random.Random(1), 0
    for _ in range(2000):
        ratios = [rng.lognormvariate(0, 0.1) for _ in range(96)]
        looks = [intervals.geometric(ratios[:count], 12) for count in (12, 24, 48, 96)]
        false += any(look.low > 1 or look.high < 1 for look in looks)
    assert 0.02 < false / 2000 < 0.055


def test_the_gate_allows_for_the_number_of_cells():
    """Every one of 60 cells is exactly at the limit, the hardest case that should pass."""
    rng = random.Random(2)
    truth = {"old": steady, "new": lambda cell: 1.05}
    runs = (simulated(rng, truth, cells=60, gate=0.05) for _ in range(60))
    assert sum(bool(gate.judge(run).slower) for run in runs) <= 3


def test_the_gate_finds_one_slow_cell_and_says_when_it_cannot_tell():
    rng = random.Random(3)
    truth = {"old": steady, "new": lambda cell: 1.1 if cell == 7 else 1.0}
    judgement = gate.judge(simulated(rng, truth, noise=0.01, gate=0.05))
    assert [key.size for key in judgement.slower] == [8]
    assert gate.explain(judgement)[0].startswith("Gate failed")
    judgement = gate.judge(simulated(rng, truth, noise=0.3, gate=0.05))
    assert not judgement.slower and "cannot tell" in gate.explain(judgement)[0]


def test_twins_that_disagree_are_said_first():
    rng = random.Random(4)
    fair = simulated(rng, {"old": steady, "twin": steady})
    assert analysis.cautions(fair, analysis.figures(fair)) == []
    biased = simulated(rng, {"old": steady, "twin": lambda cell: 1.2 if cell < 5 else 1.0})
    assert "5 of 20 cells" in analysis.cautions(biased, analysis.figures(biased))[0]


def test_diff_tells_a_change_from_the_machines_drift():
    rng = random.Random(5)
    before = simulated(rng, {"old": steady, "new": steady}, noise=0.005, cells=3, rounds=48)
    truth = {"old": steady, "new": lambda cell: 1.5 if cell == 0 else 1.0}
    after = simulated(rng, truth, noise=0.005, cells=3, rounds=48, drift=1.4)
    verdicts = {(c.key.impl, c.key.size): c.verdict for c in changes.timings(before, after, 0.05)}
    assert verdicts.pop(("new", 1)) == "slower"
    assert set(verdicts.values()) == {"same"}

    after.machine.cpu = "another"
    assert "different processors" in changes.obstacles(before, after)[0]
    assert {c.verdict for c in changes.timings(before, after, 0.05)} == {"not comparable"}


def test_results_survive_saving(tmp_path):
    run = simulated(random.Random(6), {"old": steady, 'ü "x",\\': steady}, cells=2)
    run.facts[Key("old", "memory", "", 1, "bytes_per_object")] = 4.25
    run.skipped[Key("old", "frame", "batch", 1, TIME)] = "why"
    results.save(run, tmp_path)
    assert results.load(tmp_path) == run


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"format":1', '"format":2'), "newer"),
        (lambda text: text.replace('"plan"', '"scheme"'), "it has no 'plan'"),
        (lambda text: text.replace('"ns_per_op",[', '"ns_per_op",[-'), "positive"),
        (lambda text: text.replace('["old","churn"', '["who","churn"'), "unknown implementation"),
    ],
)
def test_a_damaged_results_file_is_refused_with_the_cause(tmp_path, damage, cause):
    results.save(simulated(random.Random(7), {"old": steady}, cells=1), tmp_path)
    file = tmp_path / "results.json"
    file.write_text(damage(file.read_text()))
    with pytest.raises(BadInput, match=cause):
        results.load(tmp_path)


def test_any_cache_gets_a_geometry_that_callgrind_accepts():
    rng = random.Random(8)
    for _ in range(200):
        cache = Cache(3, rng.randrange(16, 400_000) * 1024, rng.choice([0, 8, 11, 12, 16, 20]), 64)
        size, ways, line = map(int, callgrind.geometry(cache).split(","))
        assert (size // ways // line).bit_count() == 1
        assert size == pytest.approx(cache.bytes, rel=0.07)


@pytest.mark.parametrize(
    ("base", "other", "verdict"),
    [
        (20, 30, "unclear"),
        (30, 20, "unclear"),
        (20, 20, "unclear"),
        (30, 70, "slower"),
        (1200, 30, "faster"),
        (40_000, 40_010, "same"),
    ],
)
def test_a_step_of_the_clock_is_no_difference_in_latency(base, other, verdict):
    run = invent({"old": 1, "new": 1}, facts=False)
    cell = Key("new", "create", "single", 1024, "latency_median_ns")
    for name, reading in (("old", base), ("new", other)):
        run.rounds[cell._replace(impl=name)] = [reading] * 6
        run.rounds[cell._replace(impl=name, metric="latency_clock_ns")] = [20] * 6
    assert [f.verdict for f in analysis.figures(run) if f.key == cell] == [verdict]
