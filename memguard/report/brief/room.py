"""Shares the brief's room among its sections."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memguard.display.quoting import size_in_bytes
from memguard.model import Finding

_SURE_SHARE = 1 / 8  # Of the room, for each section. A long one never crowds out a short one.


class Item(NamedTuple):
    """One row of a list. It is never shown without the paragraphs that it stands under."""

    under: tuple[str, ...]  # From the outermost. Neighbours that share one get it once.
    row: str
    finding: Finding  # What it tells of, or only the place of that.


class Section:
    """Items are made only as they are taken, since their evidence takes time to gather."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.text = ""
        self.taken: list[Finding] = []
        self._items = iter(items)
        self._next = next(self._items, None)
        self._under: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self._next is None

    def take(self, room: int) -> int:
        """Takes items in their order for as long as they fit, and returns the bytes used."""
        used = 0
        while self._next is not None:
            addition = self._text_of(self._next)
            if used + size_in_bytes(addition) > room:
                break
            used += size_in_bytes(addition)
            self.text += addition
            self.taken.append(self._next.finding)
            self._under = self._next.under
            self._next = next(self._items, None)
        return used

    def _text_of(self, item: Item) -> str:
        for depth in range(len(item.under)):
            if item.under[: depth + 1] != self._under[: depth + 1]:
                paragraphs = "".join(f"\n{paragraph}\n" for paragraph in item.under[depth:])
                return f"{paragraphs}\n{item.row}\n"
        return f"{item.row}\n"


def filled(lists: Sequence[Iterable[Item]], room: int) -> list[Section]:
    """Each section gets a sure share. What remains goes to the earlier ones first."""
    sections = [Section(items) for items in lists]
    sure_share = int(room * _SURE_SHARE)
    for section in sections:
        room -= section.take(sure_share)
    for section in sections:
        room -= section.take(room)
    return sections
