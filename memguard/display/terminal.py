"""The reader's terminal and shell: colour, progress, and commands that run as printed."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

from memguard import system

if TYPE_CHECKING:
    from threading import Event

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "advice": "1;36",
    "bold": "1",
    "dim": "2",
    "good": "32",
}
_PROGRESS_AFTER = 2  # seconds
_START = time.monotonic()
_steps: list[str] = []


def takes_escape_codes(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    # The old console of Windows prints them as text. The terminals that do not, name themselves.
    return not system.IS_WINDOWS or any(map(os.environ.get, ("WT_SESSION", "TERM_PROGRAM", "TERM")))


def paint(text: str, style: str) -> str:
    if os.environ.get("NO_COLOR") or not takes_escape_codes(sys.stdout):
        return text
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


@contextlib.contextmanager
def step(doing: str) -> Iterator[None]:
    """Shows on a terminal what a long run is doing. A short run shows nothing.

    Steps may nest. The line is wiped when the outermost ends, before anything is printed.
    """
    with contextlib.ExitStack() as cleanup:
        _steps.append(doing)
        cleanup.callback(_steps.pop)
        if len(_steps) == 1 and takes_escape_codes(sys.stderr):
            import threading

            done = threading.Event()
            painter = threading.Thread(target=_show_progress, args=(done,))
            painter.start()
            cleanup.callback(painter.join)
            cleanup.callback(done.set)
        yield


def _show_progress(done: "Event") -> None:
    is_shown = False
    while not done.wait(0.2):
        seconds = time.monotonic() - _START
        if seconds >= _PROGRESS_AFTER:
            _replace_line(f"memguard: {_steps[-1]} ({seconds:.0f} s)")
            is_shown = True
    if is_shown:
        _replace_line("")


def _replace_line(text: str) -> None:
    print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def command_line(words: Iterable[str]) -> str:
    """Quotes a command for the shell of the person who runs memguard."""
    import shlex

    return " ".join(map(_quoted_for_windows if system.IS_WINDOWS else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    """Uses double quotes, which cmd, PowerShell and Git Bash share, unless they are unsafe."""
    import shlex

    if re.fullmatch(r"[\w./:=+-][\w./:=+~-]*", word):
        return word
    # One of the three shells would read something into these, even between double quotes.
    if re.search(r"""[$`"%!\\“”„]""", word):
        return shlex.quote(word)
    return f'"{word}"'


def runnable(advice: str) -> str:
    """Spells each `memguard …` in our advice so that it works in the reader's shell."""
    return re.sub(r"`memguard (?=[a-z][^`]*`)", lambda _: f"`{own_command()} ", advice)


def own_command() -> str:
    """Returns the words that start memguard in the reader's shell."""
    import shutil

    scripts = os.path.dirname(sys.executable)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if os.environ.get("PRE_COMMIT") and folders[:1] == [scripts] and os.environ.get("VIRTUAL_ENV"):
        del folders[0]  # The hook's environment is on PATH only while the hook runs.
    if shutil.which("memguard", path=os.pathsep.join(folders)):
        return "memguard"
    script = shutil.which("memguard", path=scripts)
    program, *words = [script] if script else [sys.executable, "-m", "memguard"]
    # Every shell on Windows takes slashes, and Git Bash takes no backslash.
    return command_line([program.replace(os.sep, "/"), *words])
