"""What a report says in words, held against the tables that it prints."""

import random
import re

import pytest
from invented_runs import invent

from handlebench import report
from handlebench.report import document, markdown
from handlebench.report.content.run import Run
from handlebench.report.sections import findings
from handlebench.runs.results import MEAN, Key

ONE_CELL = {"sizes": [1024], "workloads": ["churn"], "modes": ["inline"], "facts": False}
MODES = {"inlined": "inline", "single calls": "single", "batch calls": "batch"}
CALLED = f"({'|'.join(MODES)})"
NAME = r"\bp\d\b"
PLACES = {"faster": -1, "same": 0, "baseline": 0, "slower": 1}


def summary(run):
    return markdown.render(document.assemble([Run(run)]))


def tables_of(text):
    """For each workload, mode and size: each implementation's printed time and verdict."""
    columns = {}
    for workload, mode, lines in re.findall(
        r"\*\*(\S+), (\w+) \(ns/op\)\*\*\n\n((?:\|.*\n)+)", text
    ):
        header, _, *rows = (line.strip("|").split("|") for line in lines.splitlines())
        for name, *cells in (row for row in rows if re.search(NAME, row[0])):
            for size, cell in zip(header[1:], cells, strict=True):
                if time := re.match(r" ([\d.]+)", cell):
                    verdict = re.search("faster|same|slower|unclear|baseline|$", name + cell)[0]
                    column = columns.setdefault((workload, mode, size.strip()), {})
                    column[name.split()[0]] = float(time[1]), verdict
    return columns


def hold_the_front(column, front):
    """They include the lowest time, and no two of them have cells that tell them apart."""
    assert min(column[name][0] for name in front) == min(time for time, _ in column.values())
    verdicts = {column[name][1] for name in front}
    assert len({PLACES[each] for each in verdicts if each in PLACES}) <= 1
    assert "slower" not in verdicts
    if front == ["p0"]:
        assert {verdict for _, verdict in column.values()} == {"baseline", "slower"}
    elif len(front) == 1:
        assert verdicts == {"faster"}


def hold_the_ratio(column, slower, said):
    quotient = column[slower][0] / min(time for time, _ in column.values())
    assert float(said) == pytest.approx(quotient, rel=0.015)


@pytest.mark.parametrize("seed", range(40))
def test_no_sentence_contradicts_a_table(seed):
    rng = random.Random(seed)
    costs = {f"p{n}": rng.choice([0.7, 0.95, 1, 1.1, 1.8]) for n in range(rng.randint(2, 4))}
    noise, rounds = rng.choice([0.01, 0.1, 0.25]), rng.choice([4, 12])
    missing = rng.sample(list(costs)[1:], rng.randint(0, 1))
    run = invent(
        costs, seed=seed, noise=noise, rounds=rounds, scatter=0.1, not_inlined=missing, facts=False
    )
    text = summary(run)
    tables, claims = tables_of(text), 0
    for workload, called, rest in re.findall(rf"- Fastest on (\S+), {CALLED}: (.*)", text):
        for who, sizes in (part.split(" at ") for part in rest.split("; ")):
            for size in re.findall(r"\d+K", sizes):
                claims += 1
                column = tables[workload, MODES[called], size]
                named = re.findall(NAME, who)
                if who != "no clear leader":
                    hold_the_front(column, named or list(column))
                by_time = sorted(time for time, _ in column.values())
                assert sorted(column[name][0] for name in named) == by_time[: len(named)]
                assert all(column[name][0] < 1.27 * by_time[0] for name in named)
    for workload, called, rest in re.findall(rf"- (\S+), {CALLED}\. (.*)", text):
        for size, front, others in re.findall(r"At (\d+K) objects, (.*?)(;.*?\))?\.(?: |$)", rest):
            claims += 1
            column = tables[workload, MODES[called], size]
            names = re.findall(NAME, front)
            hold_the_front(column, names)
            assert float(re.search(r"at ([\d.]+) ns", front)[1]) == column[names[0]][0]
            for slower, said in re.findall(rf"({NAME}),? takes ([\d.]+)×", others):
                hold_the_ratio(column, slower, said)
    mode = "inline" if len(costs) - len(missing) > 1 else "single"
    losses = rf"- ({NAME}): .*?([\d.]+)× the best time on (\S+) at (\d+K)"
    for slower, said, workload, size in re.findall(losses, text):
        hold_the_ratio(tables[workload, mode, size], slower, said)
    assert claims >= 10


def standing(costs, **options):
    return findings.sentences(Run(invent(costs, **ONE_CELL, **options)))[0]


def test_the_winner_comes_from_the_figures_and_is_never_a_control():
    assert "a is fastest" in standing({"a": 1, "b": 2})
    assert "b is fastest" in standing({"a": 2, "b": 1})
    assert findings.sentences(Run(invent({"a": 1}, **ONE_CELL))) == []


def test_no_winner_is_named_without_evidence():
    assert "is level with" in standing({"a": 1, "b": 1.01}, noise=0.002)
    assert "cannot separate" in standing({"a": 1, "b": 1.2}, noise=0.5)
    said = [standing(dict.fromkeys("abcd", 1), noise=0.2, seed=seed) for seed in range(100)]
    assert sum("fastest" in each or "as long" in each for each in said) <= 5


def test_a_bare_index_is_not_ranked_against_checked_handles():
    said = findings.sentences(Run(invent({"a": 1, "b": 2, "c": 3, "d": 4, "bare": 0.5})))
    assert said[0].startswith("resolve-random, inlined. At 1K objects, a is fastest")
    assert [each for each in said if each.startswith("Not ranked: bare")]


def last_screen(run, folder=None):
    return report.terminal_text(run, folder).split("\nIn short\n")[1]


@pytest.mark.parametrize("count", [2, 5, 20])
def test_the_answer_fits_a_screen_at_the_end_of_the_output_and_starts_the_summary(count, tmp_path):
    costs = {f"strategy-{n}": 1 + n / 5 for n in range(count)}
    shape = {"sizes": [1 << 10, 1 << 14, 1 << 18, 12 << 20], "traces": ["jq", "lua", "sqlite"]}
    run = invent(costs, workloads=["resolve-random", "churn", "frame"], scatter=0.2, **shape)
    run.warnings = ["The machine was busy.", "A build is not optimised."]
    screen = last_screen(run, tmp_path)
    assert len(screen.splitlines()) < 24
    assert screen.startswith("Take care (1 more") and screen.endswith(f"{tmp_path}/report.html")
    for text in (" ".join(screen.split()), summary(run).split("## Findings")[0]):
        assert f"agreed on resolution, as far as each promises, over {123456 * count:,}" in text
        assert "Fastest on churn, inlined" in text and "Smallest, freshly grown" in text
        assert re.search("gives? up", text)


def test_a_failure_is_never_called_agreement():
    run = invent()
    run.disqualify("ids", "ids: two live objects share a slot.")
    screen = " ".join(last_screen(run).split())
    assert "ids: wrong answers while timed, so no figures. generational and bitmap agreed" in screen
    assert not [key for key in (*run.rounds, *run.facts) if key.impl == "ids"]
    run = invent()
    run.failures.append("bitmap crashed at 32K objects.")
    assert "agreed" not in last_screen(run) and "crashed" in last_screen(run)
    run = invent(rounds=0, facts=False)
    for each in run.contenders:
        each.check = None
    assert "agreed" not in last_screen(run) and "not checked yet" in summary(run)


def test_a_cell_that_only_its_rivals_can_run_is_something_given_up():
    run = invent(**ONE_CELL)
    run.skipped = {key: "too many objects" for key in run.rounds if key.impl == "ids"}
    run.rounds = {key: values for key, values in run.rounds.items() if key.impl != "ids"}
    assert re.search("- ids: .*cannot run churn at 1K", last_screen(run))


def test_rare_pauses_reach_the_answer_and_a_table():
    run = invent(noise=0.001)
    assert "Rare pauses" not in summary(run)
    run.rounds[Key("bitmap", "churn", "batch", 1024, MEAN)] = [200] * 6
    assert "bitmap typically takes 0.812 ns/op, but its mean is 200" in " ".join(
        last_screen(run).split()
    )
    assert "| bitmap | 200 (172×, slower)" in summary(run).split("churn, batch (mean ns/op)")[1]


def test_the_wording_is_plain_and_about_this_run():
    run = invent()
    run.contender("ids").check |= {"horizon": "held up to 0 reuses", "held_reuses": 0}
    text = summary(run)
    assert "no slot was ever reused" in text and "up to 0" not in text
    assert "peer" not in text + report.terminal_text(run)
