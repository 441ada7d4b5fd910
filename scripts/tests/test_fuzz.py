"""Campaigns on both engines: the corpus, and each way in which an engine hides a failure."""

import argparse
import random
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from handlebench.fuzzing import afl, campaigns, corpus, libfuzzer
from handlebench.plugins import implementations

MINIMAL = Path(__file__).parent / "plugins" / "minimal.c"
ENGINES = pytest.mark.parametrize("engine", ["libfuzzer", "afl"])


def faulty(statement):
    return ["--impl", MINIMAL, "--cflags", shlex.quote(f"-DON_DESTROY={statement}")]


@ENGINES
def test_a_finding_is_shrunk_saved_and_replayable(handlebench, engine, tmp_path):
    out = tmp_path / "out $(folder)"
    options = ["--engine", engine, "--jobs", 2, "--empty-corpus", "--out", out]
    done = handlebench("fuzz", *faulty("pool->live[handle.lo] = 1"), *options, code=1)
    (failure,) = ElementTree.parse(out / "junit.xml").iter("failure")
    assert "minimal breaks" in failure.text and "FAILED" in (out / "summary.md").read_text()
    assert not list(out.glob(".work*"))
    replay = next(line for line in done.stdout.splitlines() if " replay " in line)
    words = shlex.split(replay[replay.rindex(" replay ") :])
    assert "minimal breaks" in handlebench(*words, code=1).stdout

    # Dropped into a corpus, it is found again before any fuzzing.
    (tmp_path / "corpus").mkdir()
    shutil.copy(words[1], tmp_path / "corpus")
    again = handlebench("fuzz", *words[2:], "--corpus", tmp_path / "corpus", code=1)
    assert "programs in" not in again.stdout


def test_afl_finds_leaks(handlebench):
    leak = faulty("static void *volatile lost; lost = malloc(9); lost = 0")
    done = handlebench("fuzz", *leak, "--engine", "afl", "--time", 1, "--empty-corpus", code=1)
    assert "leak" in done.stdout.lower()


@pytest.mark.parametrize("tool", [libfuzzer, afl])
@pytest.mark.parametrize("statement", ["abort()", "for (;;)"])
def test_a_starting_input_that_fails_is_a_failure(tool, statement, tmp_path):
    arguments = argparse.Namespace(impl=[str(MINIMAL)], cflags=[faulty(statement)[-1]])
    specs = [each.spec for each in implementations.resolve(arguments, tool.FLAVOUR)]
    seeds = [tmp_path / f"seed{number}" for number in range(8)]
    for seed in seeds:
        seed.write_bytes(random.Random(seed.name).randbytes(100))
    outcome = tool.run(campaigns.Campaign(specs, tmp_path, 30, seeds, jobs=2, hang_seconds=1))
    assert outcome.failures[0].read_bytes() in {seed.read_bytes() for seed in seeds}


def test_the_corpus_grows_across_engines_and_loses_nothing(handlebench, tmp_path):
    (tmp_path / "mine").write_bytes(b"an input of the user's own")
    options = ["fuzz", "--impl", MINIMAL, "--time", 1, "--corpus", tmp_path]
    hostile = {"ASAN_OPTIONS": "symbolize=1"}
    first = handlebench(*options, "--engine", "afl", "--empty-corpus", env=hostile)
    kept = set(campaigns.files_in(tmp_path))
    assert len(kept) > 1 and f"kept {len(kept) - 1} new inputs" in first.stdout
    assert f"from {len(corpus.seeds()) + len(kept):,} inputs" in handlebench(*options).stdout
    assert set(campaigns.files_in(tmp_path)) >= kept | {tmp_path / "mine"}


def test_a_newer_corpus_is_refused(handlebench, tmp_path):
    (tmp_path / "seeds-v99").mkdir()
    (tmp_path / "seeds-v99/input").write_bytes(b"x")
    assert "newer" in handlebench("fuzz", "--corpus", tmp_path, code=2).stderr
