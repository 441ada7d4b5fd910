"""Runs the manual's examples, each page's in order in one empty folder.

A block that opens with ```sh test is run, and must succeed; with ```sh test exit=1, it must exit
with 1. A block that opens with ```c file=NAME, in any language, is saved under that name.
Both `handlebench` and `scripts/run` start the command that is already built.
"""

import os
import re
import shlex
import subprocess
import sys

import pytest

from handlebench.base import paths

BLOCK = re.compile(r"^```\w+ (?:test(?: exit=(\d))?|file=(\S+))\n(.*?)^```$", re.M | re.S)
PAGES = [
    page
    for page in [*paths.ROOT.glob("README.md"), *sorted(paths.ROOT.glob("docs/*.md"))]
    if page.name in ("README.md", "plugins.md") or BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    launch = shlex.join([sys.executable, str(paths.ROOT / "scripts/launch.py")])
    (tmp_path / "scripts").mkdir()
    for name in ("run", "handlebench"):
        (tmp_path / "scripts" / name).write_text(f'#!/bin/sh\nexec {launch} "$@"\n')
        (tmp_path / "scripts" / name).chmod(0o755)
    (tmp_path / "corpus").symlink_to(paths.CORPUS)
    (tmp_path / "scripts/templates").symlink_to(paths.TEMPLATES)
    environment = {**os.environ, "PATH": f"{tmp_path / 'scripts'}:{os.environ['PATH']}"}

    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    assert any(not name for _, name, _ in blocks), "no example is marked to be run"
    for code, name, text in blocks:
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
            continue
        done = subprocess.run(
            ["sh", "-ec", text], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == int(code or 0), text + done.stdout + done.stderr
        assert "Traceback" not in done.stderr
