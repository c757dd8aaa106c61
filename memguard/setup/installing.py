"""Has pre-commit write git's hooks.

A hook names the Python that installed it. So the user's own pre-commit is preferred to ours, which
goes when memguard is uninstalled.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from memguard.errors import MemguardError
from memguard.git.runner import Git
from memguard.setup.configured import runs_pre_commit

_OUR_OWN = [sys.executable, "-P", "-m", "pre_commit"]
_PYTHON_OF_A_HOOK = re.compile(r"(?m)^INSTALL_PYTHON=(.+)$")
# pre-commit builds the hooks' environment with its own Python. These are the floors of our hooks.
_IS_NEW_ENOUGH = """\
import sys
from pre_commit.constants import VERSION
release = tuple(map(int, VERSION.split(".")[:2]))
sys.exit(sys.version_info < (3, 11) or release < (3, 2))
"""


def install_hooks(git: Git, stages: list[str]) -> None:
    """`stages` must have no hook yet, as pre-commit would move it aside."""
    theirs = shutil.which("pre-commit") or ""
    failure = ""
    needs_ours = True
    if os.path.isabs(theirs):  # A relative path would be a program of the repository.
        failure = _install([theirs], git, stages)
        if any(_is_another_tools(git, stage) for stage in stages):
            # Ours would move that hook aside and run it as well.
            needs_ours = False
        else:
            needs_ours = bool(failure) or not _can_run_us(git, stages[0])
    if needs_ours:
        failure = _install(_OUR_OWN, git, stages)
    if failure:
        raise MemguardError(f"`pre-commit install` failed: {failure}")


def _install(program: list[str], git: Git, stages: list[str]) -> str:
    """Returns what went wrong, or ""."""
    if others := [f"--hook-type={stage}" for stage in stages if stage != "pre-merge-commit"]:
        failure = _run([*program, "install", *others], git.root)
        if failure:
            return failure
    if "pre-merge-commit" in stages:
        # A branch from before the set-up has no settings, and must still be able to merge.
        flags = ["-t", "pre-merge-commit", "--allow-missing-config"]
        return _run([*program, "install", *flags], git.root)
    return ""


def _can_run_us(git: Git, stage: str) -> bool:
    python = _python_of(git, stage)
    return bool(python) and not _run([python, "-c", _IS_NEW_ENOUGH], f"{git.common_dir}/hooks")


def _is_another_tools(git: Git, stage: str) -> bool:
    """prek is often installed under the name `pre-commit`, and its hook names no Python."""
    return runs_pre_commit(_script_of(git, stage)) and not _python_of(git, stage)


def _python_of(git: Git, stage: str) -> str:
    """The Python that a hook of pre-commit runs, or "" if there is no such hook."""
    found = _PYTHON_OF_A_HOOK.search(_script_of(git, stage))
    try:
        return "".join(shlex.split(found[1])) if found else ""
    except ValueError:
        return ""


def _script_of(git: Git, stage: str) -> str:
    path = Path(git.common_dir, "hooks", stage)
    return path.read_text(errors="replace") if path.is_file() else ""


def _run(command: list[str], folder: str) -> str:
    """Returns what went wrong, or ""."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    except OSError as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return (done.stdout + done.stderr).strip() or f"it ended with status {done.returncode}"
