"""Lays out styled text on the terminal: wrapping, scrolling, the bar and the keys."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from memguard.display.quoting import counted
from memguard.text import shortened

_WIDEST_TEXT = 120  # Longer lines are hard to read.
_FEWEST_ROWS_OF_FINDINGS = 8  # With less room, the heading scrolls too.

# A piece is a style and a text. The text is never read as markup.
Piece = tuple[str, str]
Line = list[Piece]


class Hint(NamedTuple):
    key: str
    label: str


class Page(NamedTuple):
    heading: list[Line]
    body: list[Line]


class Screen(NamedTuple):
    lines: list[Line]
    scrolled: int  # How far the body could really be scrolled.
    rows: int  # How many lines of the body fit.


def text_width(columns: int) -> int:
    return min(columns - 2, _WIDEST_TEXT)


def lay_out(
    page: Page,
    progress: str,
    message: Piece,
    hints: list[list[Hint]],
    scrolled: int,
    size: tuple[int, int],
) -> Screen:
    """Returns the whole screen. The keys are always shown, and the body gets the rest."""
    height, columns = size
    width = text_width(columns)
    footer = wrapped([message], width)[:4]
    footer += [line for row in hints if row for line in _hint_lines(row, width)]
    room = height - len(footer) - 2  # The bar and the rule take a line each.
    heading, body = [[], *page.heading, []], page.body
    if room - len(heading) < _FEWEST_ROWS_OF_FINDINGS:
        heading, body = [], [*page.heading, [], *body]
    rows = max(room - len(heading), 1)
    scrolled = max(min(scrolled, len(body) - rows), 0)
    shown = body[scrolled : scrolled + rows]
    rule = _rule(scrolled, len(body) - scrolled - len(shown), columns)
    blank: list[Line] = [[] for _ in range(rows - len(shown))]
    above = [[("", " "), *line] for line in (*heading, *shown, *blank)]
    below = [[("", " "), *line] for line in footer]
    lines = [_bar(progress, columns), *above, rule, *below]
    return Screen(lines[-height:], scrolled, rows)


def _bar(progress: str, columns: int) -> Line:
    name, progress = " memguard review", f"{progress} "
    if len(name) + len(progress) >= columns:
        name = ""
    return [("class:bar", shortened(name + progress.rjust(columns - len(name)), columns))]


def _rule(above: int, below: int, columns: int) -> Line:
    parts = []
    if above:
        parts.append(f"↑ {above}")
    if below:
        parts.append(f"↓ {counted(below, 'more line')}")
    label = f" {'  '.join(parts)} " if parts else ""
    return [
        ("class:dim", "─" * (columns - len(label) - 2)),
        ("class:key", label),
        ("class:dim", "──"),
    ]


def _hint_lines(hints: list[Hint], width: int) -> list[Line]:
    """Wraps the hints, so that a key never parts from its label."""
    lines: list[Line] = [[]]
    for key, label in hints:
        hint = [("class:key", key), ("", f" {shortened(label, width - len(key) - 1, get_cwidth)}")]
        if not lines[-1]:
            lines[-1] = hint
        elif width_of(lines[-1]) + 3 + width_of(hint) <= width:
            lines[-1] += [("", "   "), *hint]
        else:
            lines.append(hint)
    return lines


def width_of(line: Iterable[Piece]) -> int:
    return sum(get_cwidth(text) for _, text in line)


def wrapped(pieces: Line, width: int, lead: Line | None = None) -> list[Line]:
    """Wraps text by its columns. The first line starts with `lead`; the others align."""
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


def _words(pieces: Line) -> list[Line]:
    """Splits into spaces and words. A word has several pieces if its style changes within it."""
    words: list[Line] = []
    for style, text in pieces:
        for part in re.findall(r" +|[^ ]+", text):
            if words and not part.isspace() and not words[-1][-1][1].isspace():
                words[-1].append((style, part))
            else:
                words.append([(style, part)])
    return words


def _add_by_character(word: Line, lines: list[Line], room: int) -> None:
    """Breaks a word anywhere, for a long path and for scripts that set no spaces."""
    used = width_of(lines[-1])
    for style, text in word:
        for character in text:
            if used + get_cwidth(character) > room:
                lines.append([])
                used = 0
            lines[-1].append((style, character))
            used += get_cwidth(character)
