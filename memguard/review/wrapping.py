"""Fits styled text to the terminal, by the columns that each character takes."""

import re
from collections.abc import Iterable

from prompt_toolkit.utils import get_cwidth

# A piece is a style and a text. The text is never read as markup.
Piece = tuple[str, str]
Line = list[Piece]

_WORD_OR_SPACE = re.compile(r" +|[^ ]+")


def width_of(line: Iterable[Piece]) -> int:
    return sum(get_cwidth(text) for _, text in line)


def wrapped(pieces: Line, width: int, lead: Line | None = None) -> list[Line]:
    """The first line starts with `lead`, and the others are indented as far."""
    lead = lead or []
    margin = width_of(lead)
    room = max(width - margin, 2)
    lines: list[Line] = [[]]
    for word in _words(pieces):
        needed, left = width_of(word), room - width_of(lines[-1])
        if word[0][1].isspace():
            if lines[-1]:
                lines[-1] += word
        elif needed <= left:
            lines[-1] += word
        elif needed <= room:
            lines.append(word)
        else:
            _add_by_character(word, lines, room)
    indent = [("", " " * margin)]
    return [lead + lines[0], *(indent + line for line in lines[1:])]


def shortened(text: str, width: int) -> str:
    if get_cwidth(text) <= width:
        return text
    text = text[:width]
    while text and get_cwidth(text) >= width:
        text = text[:-1]
    return f"{text}…"


def _words(pieces: Line) -> list[Line]:
    """Runs of spaces, and words. A word has several pieces if its style changes within it."""
    words: list[Line] = []
    for style, text in pieces:
        for part in _WORD_OR_SPACE.findall(text):
            if words and not part.isspace() and not words[-1][-1][1].isspace():
                words[-1].append((style, part))
            else:
                words.append([(style, part)])
    return words


def _add_by_character(word: Line, lines: list[Line], room: int) -> None:
    """For a long path, and for scripts that set no spaces."""
    used = width_of(lines[-1])
    for style, text in word:
        for character in text:
            if used + get_cwidth(character) > room:
                lines.append([])
                used = 0
            lines[-1].append((style, character))
            used += get_cwidth(character)
