"""Spells a command for the shell of the person who runs memguard."""

import re
from collections.abc import Iterable

from memguard import system

_PLAIN_ON_WINDOWS = re.compile(r"[\w./:=+-][\w./:=+~-]*")
# One of the three shells would read something into these, even between double quotes.
_LIVE_IN_DOUBLE_QUOTES = re.compile(r"""[$`"%!\\“”„]""")


def command_line(words: Iterable[str]) -> str:
    import shlex

    if not system.IS_WINDOWS:
        return shlex.join(words)
    return " ".join(map(_for_windows, words))


def _for_windows(word: str) -> str:
    """cmd, PowerShell and Git Bash share double quotes. cmd takes single quotes for text."""
    import shlex

    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _LIVE_IN_DOUBLE_QUOTES.search(word):
        return shlex.quote(word)
    return f'"{word}"'
