"""Puts users' text and counts into messages."""

import re
import unicodedata

from memguard.secrets.scan import mask

_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # part of ordinary emoji, Persian and Indic text


def printable(text: str) -> str:
    """One line, with secrets masked and with control and direction characters spelt out."""
    text = mask(text).replace("\n", " ").replace("\t", " ")
    if text.isprintable():
        return text
    return "".join(
        f"<U+{ord(character):04X}>"
        if unicodedata.category(character) in _INVISIBLE and character not in _JOINERS
        else character
        for character in text
    )


def quoted(text: str, width: int = 160) -> str:
    """The text as a code span, in which nothing is a link, a mention or a terminal command."""
    text = printable(text).strip() or " "
    if len(text) > width:
        text = text[: width - 1] + "…"
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest_run + 1), " " if longest_run else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def git_add(*paths: str) -> str:
    """The command that stages these files, ready to paste at the top of the repository."""
    import shlex

    words = (f"./{path}" if path.startswith("-") else path for path in paths)
    return quoted(shlex.join(["git", "add", *words]), width=2000)


def bar(share: float, width: int = 10) -> str:
    filled = min(max(round(share * width), share > 0), width)
    return "█" * filled + "░" * (width - filled)
