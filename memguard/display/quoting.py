"""Puts users' text, counts and commands into messages, so that text stays text."""

import os
import re
import sys
import unicodedata
from collections.abc import Sequence

from memguard.display.terminal import command_line
from memguard.secrets.scan import mask
from memguard.text import shortened

_WHOLE = sys.maxsize  # A command that is cut short would do something else.
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # part of ordinary emoji, Persian and Indic text
# Joiners and variation selectors can carry hidden text: in a run, or where no script needs them.
_CARRIERS = r"[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}|(?<=[ -~])[\u200c\u200d]+"


def printable(text: str) -> str:
    """Returns one line, with secrets masked and with control and direction characters spelt out."""
    text = mask(text).replace("\n", " ").replace("\t", " ")
    if not text.isascii():
        text = re.sub(_CARRIERS, lambda run: "".join(map(_spelt_out, run[0])), text)
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def without_escapes(text: str) -> str:
    """Spells out control characters, apart from line ends and tabs."""
    control = r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    return re.sub(control, lambda found: _spelt_out(found[0]), text)


def _visible(character: str) -> str:
    if unicodedata.category(character) in _INVISIBLE and character not in _JOINERS:
        return _spelt_out(character)
    return character


def _spelt_out(character: str) -> str:
    return f"<U+{ord(character):04X}>"


def quoted(text: str, width: int = 160) -> str:
    """Returns a code span, in which nothing is a link, a mention or a terminal command."""
    text = shortened(printable(text).strip() or " ", width)
    longest_run = _most_backticks(text)
    fence = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def fenced(text: str, language: str = "") -> str:
    """Returns a block of code, in a fence that nothing in it can close."""
    fence = fence_for(text)
    return f"{fence}{language}\n{text}\n{fence}"


def fence_for(text: str) -> str:
    return "`" * max(3, _most_backticks(text) + 1)


def _most_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def size_in_bytes(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """Joins items as in "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def listed_up_to(most: int, items: Sequence[str]) -> str:
    """Joins the first items and counts the rest, as in "a, b and 7 more"."""
    rest = [f"{len(items) - most:,} more"] if len(items) > most else []
    return listed([*items[:most], *rest])


def git_add(*paths: str, force: bool = False) -> str:
    """Returns the command that stages these files, wherever in the repository it is pasted."""
    if os.path.exists(".git"):
        words = [f"./{path}" if path.startswith(("-", ":")) else path for path in paths]
    else:
        words = [f":/{path}" for path in paths]  # Git reads such a path from the root.
    command = ["git", "add", "--force"] if force else ["git", "add"]
    return quoted(command_line([*command, *words]), width=_WHOLE)


def memguard_command(*words: str) -> str:
    """Returns a command of ours, ready to paste at the repository root."""
    return quoted(command_line(["memguard", *words]), width=_WHOLE)


def bar(share: float, width: int = 10) -> str:
    """Draws a gauge, which is empty only if the share is nothing at all."""
    filled = min(round(share * width), width)
    if share > 0:
        filled = max(filled, 1)
    return "█" * filled + "░" * (width - filled)
