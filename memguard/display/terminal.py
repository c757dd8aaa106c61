"""Colour, and commands that the reader can really run."""

import os
import re
import sys

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "advice": "1;36",
    "bold": "1",
    "dim": "2",
    "good": "32",
}
_OUR_COMMAND = re.compile(r"`memguard ([a-z][^`]*)`")


def paint(text: str, style: str) -> str:
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if not is_coloured or os.environ.get("TERM") == "dumb":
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
    import shlex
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
    program = [script] if script else [sys.executable, "-m", "memguard"]
    return f"{shlex.join(program)} {arguments}"


def _has_fix_hook() -> bool:
    try:
        with open(".pre-commit-config.yaml", "rb") as file:
            return re.search(rb"(?m)^[^#\n]*id: *[\"']?memguard-fix", file.read()) is not None
    except OSError:
        return False
