"""Installs the locked dependencies under RUNNER_TEMP, and runs memguard from the Action's files."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def pip(scratch: str) -> list[str]:
    """The Python's own pip or, where it has none, one in a throw-away environment."""
    python = [sys.executable, "-I", "-B"]
    has_pip = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pip'))"
    if subprocess.run([*python, "-c", has_pip]).returncode:
        subprocess.run([*python, "-m", "venv", f"{scratch}/pip"], check=True)
        python[0] = f"{scratch}/pip/{'Scripts' if os.name == 'nt' else 'bin'}/python"
    return [*python, "-m", "pip"]


def install() -> str:
    scratch = tempfile.mkdtemp(prefix="memguard-", dir=os.environ.get("RUNNER_TEMP"))
    target = os.path.join(scratch, "packages")
    locked = (
        "--require-hashes",
        "--only-binary=:all:",
        "--no-deps",
        "-r",
        "action/requirements.txt",
    )
    quiet = (
        "--quiet",
        "--no-input",
        "--no-compile",
        "--no-cache-dir",
        "--disable-pip-version-check",
    )
    env = {name: value for name, value in os.environ.items() if name != "MEMGUARD_TOKEN"}
    env |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0", "PIP_ROOT_USER_ACTION": "ignore"}
    command = [*pip(scratch), "install", "--target", target, *locked, *quiet]
    subprocess.run(command, cwd=ROOT, env=env, check=True)
    return target


def main() -> int:
    try:
        sys.path[:0] = [str(ROOT), install()]
    except subprocess.CalledProcessError:
        print(
            "::error title=memguard::pip could not install memguard's dependencies; its message is "
            "above. The runner needs a Python with pip or venv, and a package index within reach."
        )
        return 2
    from memguard import cli

    return cli.main(["action"])


if __name__ == "__main__":
    sys.exit(main())
