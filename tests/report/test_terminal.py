"""Colour and progress show on a terminal, and nowhere else."""

import contextlib
import os
import shutil
import subprocess

import pytest

from tests.support import store

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal")


def on_a_terminal(repo, **env):
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    subprocess.run(["memguard", "check"], cwd=repo.root, env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


def test_colour(repo):
    repo.commit(store("oven"))
    assert "\x1b[1;33mwarning[not-loaded]" in on_a_terminal(repo)
    assert "\x1b[1" not in on_a_terminal(repo, NO_COLOR="1") + repo.run("check").out


def test_a_long_run_shows_progress_and_wipes_it(wired, tmp_path):
    wired.commit(store(oven="See `a/b.py`.\n"))
    slow = f'#!/bin/sh\ncase "$*" in *--raw*) sleep 3;; esac\nexec {shutil.which("git")} "$@"\n'
    (tmp_path / "git").write_text(slow)
    (tmp_path / "git").chmod(0o755)
    shown = on_a_terminal(wired, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert "memguard: checking stale-path (" in shown
    assert shown.endswith(
        "\r\x1b[KNo findings in 1 note and 1 instruction file; no document verified.\r\n"
    )
