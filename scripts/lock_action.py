"""Writes action/requirements.txt from pyproject.toml, less what the Action has no use for."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = "\n".join(
        requirement
        for requirement in project["dependencies"]
        if not requirement.startswith(("pre-commit", "prompt_toolkit", "snowballstemmer"))
    )
    flags = (
        "--universal",
        "--python-version=3.11",
        "--generate-hashes",
        "--no-header",
        "--no-annotate",
    )
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", *flags, "-"]
    locked = subprocess.run(
        command, input=wanted, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    (ROOT / "action/requirements.txt").write_text(f"# Written by scripts/lock_action.py.\n{locked}")
