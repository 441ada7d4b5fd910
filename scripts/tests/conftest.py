import os
import subprocess
import sys

import pytest

from handlebench.base import paths


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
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
