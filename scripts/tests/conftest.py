import os
import subprocess
import sys
from pathlib import Path

import pytest

# Not pytest's `pythonpath` setting, which Ubuntu 22.04's version lacks.
sys.path.insert(0, str(Path(__file__).parents[1]))

from handlebench.base import paths  # noqa: E402


def pytest_runtest_setup(item):
    """A test whose parameter is an engine is skipped where that engine could not be built."""
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    for engine in ("libfuzzer", "afl"):
        named = any(value == engine for value in values if isinstance(value, str))
        if named and not (paths.PROGRAMS / f"hnd-fuzz-{engine}").exists():
            pytest.skip(f"hnd-fuzz-{engine} is not built")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    # Compiling the command anew would add a third of a second to each of its hundreds of starts.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HND_RESULTS_DIR"] = str(tmp_path_factory.mktemp("results"))


@pytest.fixture(scope="session")
def handlebench():
    """Runs the command as a user does, and checks its exit code."""

    def run(*arguments, code=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "handlebench", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(paths.ROOT / "scripts"), **options.pop("env", {})},
            capture_output=True,
            text=True,
            **options,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
