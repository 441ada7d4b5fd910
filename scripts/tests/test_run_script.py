"""scripts/run, on a stand-in project and with stand-ins for apt, so that nothing is installed."""

import os
import shutil
import subprocess
import sys

import pytest

from handlebench.base import paths

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
file(APPEND ${PROJECT_BINARY_DIR}/configured x)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/handlebench)
add_custom_target(product ALL ${CMAKE_COMMAND} -E cat ${PROJECT_SOURCE_DIR}/impls/source VERBATIM)
"""
LAUNCHER = "import os, sys; print(sys.argv[1:], os.getcwd(), sys.stdin.read()); sys.exit(1)"
TOOLS = "bash cat cc cmake dirname env find flock getconf mkdir ninja readlink rm sed tail touch"


class Machine:
    """Has the tools for a build, and no others."""

    def __init__(self, folder):
        self.home, self.root, self.bin = folder, folder / "a clone", folder / "bin"
        shutil.copytree(paths.ROOT / "scripts/setup", self.root / "scripts/setup")
        shutil.copy(paths.ROOT / "scripts/run", self.root / "scripts")
        for name in ("impls", "fuzz", "bench", "scripts/cmake", self.bin):
            (self.root / name).mkdir()
        (self.root / "CMakeLists.txt").write_text(PROJECT)
        (self.root / "impls/source").write_text("build output")
        (self.root / "scripts/launch.py").write_text(LAUNCHER)
        for tool in TOOLS.split():
            (self.bin / tool).symlink_to(shutil.which(tool))

    def add(self, name, script=""):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def run(self, *arguments):
        environment = {"PATH": str(self.bin), "HOME": str(self.home), "HND_PYTHON": sys.executable}
        command = [self.root / "scripts/run", *arguments]
        return subprocess.run(
            command, cwd=self.home, env=environment, input="piped", capture_output=True, text=True
        )


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_the_command_gets_the_callers_arguments_folder_and_streams(machine):
    done = machine.run("list", "two words")
    assert done.stdout == f"['list', 'two words'] {machine.home} piped\n"
    assert done.returncode == 1 and "building" in done.stderr
    assert machine.run().stdout.startswith("['compare']")


def test_it_builds_only_when_something_changed(machine):
    machine.run("list")
    assert machine.run("list").stderr == ""
    os.utime(machine.root / "impls/source")
    assert "building" in machine.run("list").stderr
    assert (machine.root / "build/configured").read_text() == "x"
    machine.add("afl-clang-fast")
    machine.run("list")
    assert (machine.root / "build/configured").read_text() == "xx"
    machine.root = machine.root.rename(machine.home / "moved")
    assert machine.run("list").stdout.startswith("['list']")


def test_a_failed_build_exits_with_3_until_it_is_mended(machine):
    (machine.root / "impls/source").unlink()
    for _ in range(2):
        done = machine.run("list")
        assert (done.returncode, done.stdout) == (3, "") and "the build failed" in done.stderr


def test_without_apt_it_lists_what_the_command_needs(machine):
    wanted = machine.run("fuzz").stderr
    assert "please install" in wanted and "clang" in wanted
    assert "afl++" not in wanted and "hyperfine" not in wanted
    assert "afl++" in machine.run("fuzz", "--engine=afl").stderr
    assert "hyperfine" in machine.run().stderr


@pytest.mark.parametrize("user", [0, 1000])
def test_with_apt_it_installs_them(machine, user):
    machine.add("id", f"echo {user}")
    machine.add("sudo", 'echo sudo >>"$HOME/calls"; exec "$@"')
    machine.add("apt-cache", '[ "$2" = libclang-rt-dev ] || echo known')
    machine.add("apt-get", 'cat; echo "$@" >>"$HOME/calls"')
    done = machine.run("check")
    assert "installing clang" in done.stderr and done.stdout.endswith("piped\n")
    calls = (machine.home / "calls").read_text()
    assert calls.endswith("install -y --no-install-recommends clang llvm g++\n")
    assert ("sudo" in calls) == (user != 0)
