"""Colour, and commands that the reader can really run."""

import os
import re
import sys
from typing import TextIO

from memguard import system
from memguard.display.shell import command_line

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "advice": "1;36",
    "bold": "1",
    "dim": "2",
    "good": "32",
}
_OUR_COMMAND = re.compile(r"`memguard ([a-z][^`]*)`")


def takes_escape_codes(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    # The old console of Windows prints them as text. The terminals that do not, name themselves.
    return not system.IS_WINDOWS or any(map(os.environ.get, ("WT_SESSION", "TERM_PROGRAM", "TERM")))


def paint(text: str, style: str) -> str:
    if os.environ.get("NO_COLOR") or not takes_escape_codes(sys.stdout):
        return text
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def runnable(advice: str) -> str:
    """Our advice, with each `memguard …` in it spelt so that it works in the reader's shell."""
    return _OUR_COMMAND.sub(lambda command: f"`{_command_line(command[1])}`", advice)


def own_command() -> str:
    """The words that start memguard in the reader's shell."""
    return _command_line("").rstrip()


def _command_line(arguments: str) -> str:
    """The shortest way in which the reader can run memguard with these arguments."""
    import shutil

    scripts = os.path.dirname(sys.executable)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    in_hook = bool(os.environ.get("PRE_COMMIT"))
    if in_hook and folders[:1] == [scripts] and os.environ.get("VIRTUAL_ENV"):
        del folders[0]  # the hook's environment is on PATH only while the hook runs
    path = os.pathsep.join(folders)
    if shutil.which("memguard", path=path):
        return f"memguard {arguments}"
    if in_hook and arguments == "fix" and _has_fix_hook():
        for runner in ("pre-commit", "prek"):
            if shutil.which(runner, path=path):
                return f"{runner} run memguard-fix --hook-stage manual --all-files"
    script = shutil.which("memguard", path=scripts)
    program, *words = [script] if script else [sys.executable, "-m", "memguard"]
    # Every shell on Windows takes slashes, and Git Bash takes no backslash.
    return f"{command_line([program.replace(os.sep, '/'), *words])} {arguments}"


def _has_fix_hook() -> bool:
    try:
        with open(".pre-commit-config.yaml", "rb") as file:
            return re.search(rb"(?m)^[^#\n]*id: *[\"']?memguard-fix", file.read()) is not None
    except OSError:
        return False
