"""Fits a Markdown text to a size, by leaving out whole rows."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from memguard.display.quoting import counted

_LONGEST_ROW = 8000  # bytes; one such row must not cost the rows below it their place


class Rows(NamedTuple):
    opening: str
    rows: list[str] | None  # None: the opening is all; without rows, the part is left out
    closing: str = ""  # it ends the rows, as a fence does
    ending: str = ""  # it comes after the count of the rows that were left out


def fitted(parts: Sequence[Rows], limit: int) -> str:
    """Every part keeps the same number of rows, so a long list never crowds out a short one."""
    shown = [part for part in parts if part.rows is None or part.rows]
    counts = range(1, max(len(part.rows or ()) for part in shown) + 1)
    most = bisect_right(counts, limit, key=lambda count: _size(_text(shown, count)))
    while _size(text := _text(shown, most)) > limit:  # very many stores, each with a part
        shown = shown[: len(shown) // 2]
    return text


def _text(parts: Sequence[Rows], most: int) -> str:
    blocks = []
    for opening, rows, closing, ending in parts:
        kept = [row for row in (rows or [])[:most] if _size(row) <= _LONGEST_ROW]
        left = len(rows or ()) - len(kept)
        more = f"\n… and {counted(left, 'more row')}, left out for lack of room." if left else ""
        blocks.append("\n".join([opening, *kept, *filter(None, [closing, more, ending])]))
    return "\n\n".join(blocks) + "\n"


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))
