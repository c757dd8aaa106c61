"""Fits a Markdown text to a size, by leaving out whole rows."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from memguard.display.quoting import counted, size_in_bytes

_LONGEST_ROW = 8000  # In bytes. One longer row must not cost the rows below it their place.


class Rows(NamedTuple):
    """One part of the text."""

    opening: str
    rows: list[str] | None  # With None, the opening is all. With no rows, the part is left out.
    closing: str = ""  # It ends the rows, as a fence does.
    ending: str = ""  # It comes after the count of the rows that were left out.


def fitted(parts: Sequence[Rows], limit: int) -> str:
    """Every part keeps the same number of rows, so a long list never crowds out a short one."""
    shown = [part for part in parts if part.rows is None or part.rows]
    longest = max(len(part.rows or []) for part in shown)
    most_rows = bisect_right(
        range(1, longest + 1), limit, key=lambda count: size_in_bytes(_text(shown, count))
    )
    # With very many stores, even the openings may not fit.
    while size_in_bytes(_text(shown, most_rows)) > limit:
        shown = shown[: len(shown) // 2]
    return _text(shown, most_rows)


def _text(parts: Sequence[Rows], most_rows: int) -> str:
    return "\n\n".join(_text_of_part(part, most_rows) for part in parts) + "\n"


def _text_of_part(part: Rows, most_rows: int) -> str:
    rows = part.rows or []
    kept = [row for row in rows[:most_rows] if size_in_bytes(row) <= _LONGEST_ROW]
    lines = [part.opening, *kept]
    if part.closing:
        lines.append(part.closing)
    if len(kept) < len(rows):
        left_out = counted(len(rows) - len(kept), "more row")
        lines.append(f"\n… and {left_out}, left out for lack of room.")
    if part.ending:
        lines.append(part.ending)
    return "\n".join(lines)
