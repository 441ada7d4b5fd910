"""A flavour that cannot be linked is left out, with the compiler's message and a remedy."""

import shutil
import subprocess

import pytest

from handlebench.base import paths

# Fails as the real one does when a file is missing, and only if the probe asks for that file.
CLANG = """#!/bin/sh
case "$*" in
-v) echo "clang version 17.0.6"; echo "Selected GCC installation: /usr/lib/gcc/x86_64/14" ;;
*{flag}*) echo "ld: cannot find {file}" >&2; exit 1 ;;
esac
"""


@pytest.mark.parametrize(
    ("flag", "file", "remedy"),
    [
        ("-lstdc++", "-lstdc++", "libstdc++-14-dev"),
        ("address", "libclang_rt.asan.a", "libclang-rt-17-dev"),
    ],
)
def test_a_failed_probe(handlebench, tmp_path, flag, file, remedy):
    (clang := tmp_path / "clang").write_text(CLANG.format(flag=flag, file=file))
    clang.chmod(0o755)
    compilers = [f"-DHND_CLANG={clang}", f"-DHND_AFL_CLANG={clang}", "-DHND_BUILD_TESTS=OFF"]
    build = tmp_path / "build"
    subprocess.run(["cmake", "-S", paths.ROOT, "-B", build, *compilers], check=True)
    programs = build / "lib/handlebench"
    shutil.copy(paths.program("hnd-list"), programs)
    done = handlebench("fuzz", "--time", 1, code=3, env={"HND_PROGRAM_DIR": str(programs)})
    assert f"ld: cannot find {file}" in done.stderr and f"Install {remedy}" in done.stderr
