"""Exit codes that survive lost output, and no process or half-written file left behind."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from waiting import allow_interrupts, is_running, wait_until

from handlebench.base import paths

COMMAND = [sys.executable, str(paths.ROOT / "scripts/launch.py")]
OLD = paths.ROOT / "scripts/tests/released/plugin.c"
BROKEN = ["--impl", OLD, "--cflags", "-DKEEPS_GENERATION"]


def run_without_output(how, *arguments):
    command = [*COMMAND, *map(str, arguments)]
    if how == "closed":
        return subprocess.run(["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *command]).returncode
    reader, writer = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("wb") as full, os.fdopen(writer, "wb") as pipe:
        out = full if how == "full" else pipe
        return subprocess.run(command, stdout=out, stderr=out).returncode


@pytest.mark.parametrize("how", ["reader gone", "full", "closed"])
def test_lost_output_changes_no_verdict(how, tmp_path):
    program = OLD.parent / "files/program.txt"
    assert run_without_output(how, "replay", program, "--impl", "bitmap") == 0
    assert run_without_output(how, "check", *BROKEN, "--out", tmp_path / "check") == 1
    assert (tmp_path / "check/check.json").is_file() and any(tmp_path.glob("check/finding*.txt"))
    assert run_without_output(how, "report", tmp_path / "missing") == 2
    assert run_without_output(how, "--help") == 0


def test_a_failed_gate_is_not_lost_with_its_output(tmp_path):
    minimal = paths.ROOT / "scripts/tests/plugins/minimal.c"
    slow = "new=-DON_DESTROY='for (volatile int i = 0; i < 300; i++)'"
    gate = ["--impl", f"old={minimal}", "--impl", f"new={minimal}", "--cflags", slow]
    gate += ["--baseline", "old", "--fail-if-slower", 5, "--workload", "churn", "--size", "1K"]
    assert run_without_output("reader gone", "compare", *gate, "--out", tmp_path) == 1
    assert (tmp_path / "report.html").is_file() and (tmp_path / "results.csv").is_file()


def test_output_that_is_cut_short_is_said():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "list"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0 and "No space left" in done.stderr


def started_with(mark):
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "exe").readlink().name
        except OSError:
            continue
    return found


def kill_while_running(tmp_path, name, count, arguments, how):
    """Waits until so many of the command's descendants have such a name, and kills it."""
    mark = str(tmp_path)
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        env={**os.environ, "TEST_MARK": mark},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=allow_interrupts,
    ) as command:
        try:
            wait_until(lambda: sum(name in each for each in started_with(mark).values()) >= count)
            command.send_signal(how)
            command.wait(timeout=30)
        finally:
            command.kill()
    wait_until(lambda: not any(map(is_running, started_with(mark))), seconds=30)


@pytest.mark.parametrize("engine", ["libfuzzer", "afl"])
def test_no_engine_outlives_a_kill(engine, tmp_path):
    arguments = ["fuzz", "--engine", engine, "--impl", "bitmap", "--jobs", 2, "--time", 600]
    kill_while_running(tmp_path, "fuzz", 3, [*arguments, "--empty-corpus"], signal.SIGKILL)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_supervisor_outlives_the_command(how, tmp_path):
    kill_while_running(tmp_path, "hnd-check", 2, ["check", "--impl", "ids", "--time", 600], how)


def test_no_compiler_outlives_a_kill(tmp_path):
    os.mkfifo(tmp_path / "never-written.h")
    (source := tmp_path / "pool.c").write_text('#include "never-written.h"\n')
    kill_while_running(tmp_path, "cc1", 1, ["list", "--impl", source], signal.SIGKILL)


def test_an_export_is_whole_or_absent(tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    arguments = ["trace", paths.CORPUS / "traces/jq.valgrind.gz", "--csv", tmp_path / "events.csv"]
    done = subprocess.run(
        [*COMMAND, *arguments], preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert done.returncode == 2 and not list(tmp_path.iterdir())
