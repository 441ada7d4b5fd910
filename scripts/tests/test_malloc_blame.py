"""A malloc in a fixed pool is held against it if it is the pool's own, and only then."""

from pathlib import Path

import pytest

POOL = Path(__file__).parent / "plugins" / "thread_local_pool.cpp"


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "program.txt"
    path.write_text("handlebench program 1\nopen A capacity=2\nchurn A 3000\nfill A 3\n")
    return path


def test_thread_local_storage_and_a_thrown_failure_are_the_runtimes(handlebench, program):
    assert "agrees" in handlebench("replay", program, "--impl", POOL).stdout


@pytest.mark.parametrize("create", [1, 2500])
def test_one_malloc_of_the_pools_own_is_found(handlebench, program, create):
    done = handlebench("replay", program, "--impl", POOL, f"--cflags=-DMALLOCS_AT={create}", code=1)
    assert "breaks fixed-capacity" in done.stdout and "asked malloc for memory" in done.stdout
