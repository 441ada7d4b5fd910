"""The installed command and each way to embed the library, away from the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from handlebench.base import paths

pytestmark = pytest.mark.packaging

BUILD = paths.PROGRAMS.parent.parent
NOBODY = 65534


def run(*command, code=0, **options):
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, errors="replace", **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def place():
    """A folder with a space in its name, which any user can enter."""
    with tempfile.TemporaryDirectory(prefix="handle bench ") as folder:
        Path(folder).chmod(0o755)
        for name in ("consumer", "plugins"):
            shutil.copytree(Path(__file__).parent / name, Path(folder) / name)
        yield Path(folder)


@pytest.fixture(scope="module")
def prefix(place):
    run("cmake", "--install", BUILD, "--prefix", place / "first")
    return (place / "first").rename(place / "moved prefix")


@pytest.fixture(scope="module")
def installed(place, prefix):
    """Runs the installed command as a user who is not root, in a German Latin-1 locale."""
    home = place / "home"
    home.mkdir()
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", place / "de_DE")
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(home)}
    environment |= {"LOCPATH": str(place), "LC_ALL": "de_DE"}
    user = {}
    if os.geteuid() == 0:
        os.chown(home, NOBODY, NOBODY)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    return lambda *words, code=0: run(
        "handlebench", *words, code=code, cwd=home, env=environment, **user
    )


def test_the_installed_command_does_every_job(installed, place, prefix):
    before = sorted(prefix.rglob("*"))
    assert re.match(r"handlebench \d+\.\d+\.\d+", installed("--version"))
    assert "generational" in installed("list")
    assert "  handlebench check --impl mine.cpp" in installed("new", "mine", "--cpp")
    installed("check", "--impl", "mine.cpp", "--time", 1)
    for engine in ("libfuzzer", "afl"):
        installed("fuzz", "--impl", "mine.cpp", "--engine", engine, "--time", 1, "--empty-corpus")
    trace = min((prefix / "share/handlebench/corpus/traces").glob("*.gz"))
    installed("trace", trace)
    cells = ["--workload", "churn", "--size", 1000, "--trace", trace]
    installed("compare", "--impl", "mine.cpp", *cells, "--rounds", 2, "--out", "a run")
    (place / "home/a run/report.html").unlink()
    installed("report", "a run")
    assert "mine" in (place / "home/a run/report.html").read_text(encoding="utf-8")

    assert sorted(prefix.rglob("*")) == before
    written = {path.name for path in (place / "home").iterdir()}
    assert written == {".cache", "a run", "handlebench-results", "mine.cpp"}


def test_no_installed_script_or_setting_points_at_the_checkout(prefix):
    for path in prefix.rglob("*"):
        if path.is_file() and b"\0" not in (content := path.read_bytes()):
            assert os.fsencode(f"{paths.ROOT}/") not in content, path


def assert_embeds(program):
    assert run(program) == "live\ndead\n"
    needed = re.findall(r"NEEDED.*\[lib([^.]+)", run("readelf", "-d", program))
    assert set(needed) <= {"c", "m", "stdc++", "gcc_s"}


@pytest.mark.parametrize("route", ["find_package", "FetchContent"])
def test_cmake_gives_the_library_and_builds_plug_ins(route, place, prefix, installed):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}"]
    if route == "FetchContent":
        commit = run("git", "-C", paths.ROOT, "rev-parse", "HEAD").strip()
        options = [f"-DGIT_URL=file://{paths.ROOT}", f"-DGIT_TAG={commit}"]
    build = place / route
    run("cmake", "-S", place / "consumer", "-B", build, *options)
    run("cmake", "--build", build, "--parallel", 2)
    assert_embeds(build / "from_c")
    assert_embeds(build / "from_cpp")
    assert not list(build.rglob("hnd-*"))
    assert "not instrumented" not in installed("check", "--impl", build / "sound.so", "--time", 1)
    assert "heap-buffer-overflow" in installed("check", "--impl", build / "overflowing.so", code=1)


@pytest.mark.parametrize("compiler", [["cc"], ["c++", "-x", "c++"]])
def test_pkg_config_gives_the_library(compiler, place, prefix):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "handlebench", env=environment))
    run(*compiler, place / "consumer/main.c", *flags, "-o", place / "program")
    assert_embeds(place / "program")


def test_the_packages_hold_a_working_command(place):
    run("cpack", "-B", place / "packages", cwd=BUILD)
    (deb,) = (place / "packages").glob("*.deb")
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libc6", "libjansson", "clang", "python3-scipy"))
    run("dpkg-deb", "--extract", deb, place / "deb")
    (tarball,) = (place / "packages").glob("*.tar.gz")
    shutil.unpack_archive(tarball, place / "tarball")
    for folder in ("deb", "tarball"):
        (command,) = (place / folder).glob("*/bin/handlebench")
        run(command, "check", "--impl", place / "plugins/minimal.c", "--time", 0.5, cwd=place)


def test_a_c_compiler_and_cmake_alone_give_the_library_and_the_checker(place, tmp_path):
    tools = tmp_path  # make cannot itself live in a path with a space.
    for tool in ("cmake", "make", "cc", "as", "ld", "ar", "ranlib", "sh", "uname"):
        (tools / tool).symlink_to(shutil.which(tool))
    bare = {"env": {"PATH": str(tools)}}
    hidden = ["-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", "-DCMAKE_BUILD_TYPE=Debug"]
    run("cmake", "-S", paths.ROOT, "-B", place / "bare", *hidden, **bare)
    run("cmake", "--build", place / "bare", "--parallel", 2, **bare)
    assert "CMAKE_CXX_COMPILER:FILEPATH=NOTFOUND" in (place / "bare/CMakeCache.txt").read_text()
    assert list((place / "bare").rglob("libhandlebench.a"))
    environment = {**os.environ, "HND_PROGRAM_DIR": str(place / "bare/lib/handlebench")}
    check = ["check", "--impl", place / "plugins/minimal.c", "--time", 0.5]
    assert "minimal" in run(
        sys.executable, paths.ROOT / "scripts/launch.py", *check, env=environment
    )
