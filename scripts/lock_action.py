"""Resolves the dependencies in pyproject.toml, and writes two files.

action/requirements.txt is the Action's lock file. tests/wheels.json lists the wheels that each
dependency has, so that a test can tell without a network whether some platform needs a compiler.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
import urllib.parse
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOT_FOR_THE_ACTION = ("pre-commit", "prompt_toolkit", "psutil", "snowballstemmer")


def resolve(requirements: list[str], output: Path, *flags: str) -> str:
    """uv keeps the versions that it finds in `output`, and takes the format from its name."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--universal", "-"]
    command += ["--python-version=3.11", "--no-header", f"--output-file={output}", *flags]
    subprocess.run(command, input="\n".join(requirements), text=True, check=True)
    return output.read_text(encoding="utf-8")


def summary_of(package: dict[str, Any]) -> dict[str, Any]:
    """The start of each wheel's hash, by the file's name. Addresses differ between machines."""
    wheels = {}
    for wheel in package.get("wheels", []):
        name = urllib.parse.unquote(wheel["url"].rpartition("/")[2])
        wheels[name] = wheel["hashes"]["sha256"][:16]
    return {"name": package["name"], "version": package["version"], "wheels": wheels}


def main() -> None:
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for_the_action = [line for line in dependencies if not line.startswith(NOT_FOR_THE_ACTION)]
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "requirements.txt")
        locked = resolve(for_the_action, pins, "--generate-hashes", "--no-annotate")
        everything = resolve(dependencies, Path(scratch, "pylock.toml"), f"--constraints={pins}")
    packages = [summary_of(package) for package in tomllib.loads(everything)["packages"]]
    record = json.dumps({"dependencies": dependencies, "packages": packages}, indent=1)
    (ROOT / "action/requirements.txt").write_text(f"# Written by scripts/lock_action.py.\n{locked}")
    (ROOT / "tests/wheels.json").write_text(f"{record}\n")


if __name__ == "__main__":
    main()
