"""How action/start.sh reads the input `python`."""

import os
import subprocess

import pytest

from tests.support import PROJECT


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a shell script")
@pytest.mark.parametrize(
    ("typed", "is_found"),
    [
        (".venv/Scripts/python.exe", True),
        (r".venv\Scripts\python.exe", True),
        (r".\.venv/Scripts\python.exe", True),
        ("WORKSPACE/.venv/Scripts/python.exe", True),
        (r"\.venv\Scripts\python.exe", False),
        ("python.exe", False),  # A bare name is for PATH, and never a file of the checkout.
    ],
)
def test_a_relative_path_starts_at_the_workspace(tmp_path, typed, is_found):
    for python in (tmp_path / ".venv/Scripts/python.exe", tmp_path / "python.exe"):
        python.parent.mkdir(parents=True, exist_ok=True)
        python.write_text("#!/bin/sh\necho started\n")
        python.chmod(0o755)
    environment = {
        "PATH": "/usr/bin:/bin",
        "GITHUB_ACTION_PATH": str(PROJECT),
        "MEMGUARD_PYTHON": typed.replace("WORKSPACE", str(tmp_path)),
    }
    command = ["bash", PROJECT / "action/start.sh"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout == "started\n") == (0 if is_found else 2, is_found)
