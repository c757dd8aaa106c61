"""Chooses the pieces that leave an index for sub-indexes."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from memguard.edit.emphasis import emphasis
from memguard.edit.fold_pieces import Piece, heading_above
from memguard.edit.folding import Folding
from memguard.edit.sub_indexes import FILL, earlier_folds, is_marked_as_retired, notes_of
from memguard.markdown.blocks import Block, Kind
from memguard.memory.ages import last_change

RULES = 1  # the rank of feedback and user notes, and of what stands under a heading of rules
_UNLISTED = 3  # the rank of a piece that links no note: below every note


@dataclass
class Group:
    """Pieces that have one context and, where no heading names them, one type."""

    kind: str
    pieces: list[Piece] = field(default_factory=list)
    # The size of the sub-indexes that take them, counting the one that has room already.
    lines: int = 0
    units: int = 0
    new_links: int = 0

    @property
    def saved_lines(self) -> int:
        return sum(len(piece.all_lines) for piece in self.pieces) - self.new_links


class Choice(NamedTuple):
    groups: list[Group]
    suffices: bool  # once they are gone, the index is down to its target


def choose(folding: Folding, pieces: list[Piece]) -> Choice:
    """Takes the pieces that matter least, until the index has room or none is left."""
    groups: dict[tuple[Block, str], Group] = {}
    lines, units, budget = folding.excess_lines, folding.excess_units, folding.budget
    for piece in _least_first(folding, pieces):
        if lines <= 0 and units <= 0:
            break
        kind = _kind(folding, piece)
        if (piece.holder, kind) not in groups:
            groups[piece.holder, kind] = _new_group(folding, piece, kind)
        group, size = groups[piece.holder, kind], folding.size(piece.all_lines)
        files_before = _files(folding, group)
        group.pieces.append(piece)
        group.lines += len(piece.all_lines)
        group.units += size
        links = _files(folding, group) - files_before
        group.new_links += links
        lines -= len(piece.all_lines) - links
        units -= size - links * budget.entry
    useful = [group for group in groups.values() if _saves_room(folding, group)]
    for group in useful:
        group.pieces.sort(key=lambda piece: piece.block.start)
    useful.sort(key=lambda group: group.pieces[0].block.start)
    return Choice(useful, suffices=bool(useful) and lines <= 0 and units <= 0)


def _saves_room(folding: Folding, group: Group) -> bool:
    """One short line would only make way for the line that links it."""
    size = sum(folding.size(piece.all_lines) for piece in group.pieces)
    return group.saved_lines > 0 or size > group.new_links * folding.budget.entry * 2


def _new_group(folding: Folding, piece: Piece, kind: str) -> Group:
    earlier = [index.document.lines for index in earlier_folds(folding, piece, kind)]
    if not earlier:
        return Group(kind)
    roomiest = min(earlier, key=folding.share)
    return Group(kind, lines=len(roomiest), units=folding.size(roomiest))


def _kind(folding: Folding, piece: Piece) -> str:
    is_entry = piece.block.kind in (Kind.ITEM, Kind.ROW) and not piece.block.is_numbered
    if not is_entry or heading_above(folding.index, piece):
        return ""
    return next((note.type for note in notes_of(folding, piece)), "")


def _least_first(folding: Folding, pieces: list[Piece]) -> list[Piece]:
    """Without the pinned. Numbered steps leave from the end, so that both parts stay in order."""
    weights: dict[Block, tuple[float, float, int]] = {}
    movable = []
    for piece in reversed(pieces):
        weight = _weight(folding, piece)
        if piece.holder.is_numbered and piece.holder.kind is Kind.LIST:
            later = weights.get(piece.holder)
            is_last = piece.block is piece.holder.children[-1]
            if not (later or is_last):
                continue
            if later:
                weight = (*max(weight[:2], later[:2]), later[2] + 1)
            weights[piece.holder] = weight
        if weight[0] < 0:
            movable.append((weight, piece))
    return [piece for _, piece in sorted(movable, key=lambda pair: pair[0])]


def _weight(folding: Folding, piece: Piece) -> tuple[float, float, int]:
    """How much a piece should stay, with 0 first if it is pinned and must.

    Within a rank the newest stays, and of equals the later line is the newer.
    """
    notes = notes_of(folding, piece)
    times = (last_change(folding.repo.authorship, note.document) for note in notes)
    return -rank_of(folding, piece), max(times, default=0), piece.block.start


def rank_of(folding: Folding, piece: Piece) -> float:
    """The lowest stays longest: pinned (0), stressed, rules, facts, text, and what is retired."""
    rank = min((note.rank for note in notes_of(folding, piece)), default=_UNLISTED)
    if rank and (folding.index.is_retired(piece.block) or is_marked_as_retired(folding, piece)):
        return _UNLISTED + 1
    if degree := emphasis(folding.index, piece.block):
        # The more it is stressed, the nearer it comes to being pinned.
        return min(rank, RULES / degree)
    return rank


def _files(folding: Folding, group: Group) -> int:
    budget = folding.budget
    return math.ceil(max(group.lines / budget.lines, group.units / budget.units) / FILL)
