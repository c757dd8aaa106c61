"""Chooses the entries that leave an index for sub-indexes."""

import math
from collections import Counter

from memguard.fixes.folding import Folding
from memguard.fixes.sub_indexes import FILL, Piece, earlier_folds, file_away
from memguard.memory.ages import last_change
from memguard.memory.index import Block, Section
from memguard.memory.note import Note

_UNLISTED = 3  # the rank of a line that links no note: below every note


def by_section(folding: Folding, must_suffice: bool) -> bool:
    """Moves the entries that matter least. Each section links the sub-indexes that take its own."""
    has_sections = len({section.start for section, block in folding.blocks if block.entries}) > 1
    candidates = [
        (section, block, _notes(folding, block))
        for section, block in folding.blocks
        if block.entries and not (block.is_text or _links_an_index(folding, block))
        if all(note.rank for note in _notes(folding, block))
    ]
    candidates.sort(key=lambda one: _importance(folding, one[2], one[1].start))
    groups: dict[tuple[int, str], tuple[Section, list[Piece]]] = {}
    moved_lines, moved_units = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    lines, units, budget = folding.excess_lines, folding.excess_units, folding.budget
    for section, block, notes in candidates:
        if lines <= 0 and units <= 0:
            break
        kind = "" if has_sections else next((note.type for note in notes), "")
        key, size = (section.start, kind), folding.size(block.lines)
        if key not in groups and (earlier := earlier_folds(folding, section, kind)):
            roomiest = min((index.document.lines for _, index in earlier), key=folding.share)
            moved_lines[key], moved_units[key] = len(roomiest), folding.size(roomiest)
        files_before = _files(folding, moved_lines[key], moved_units[key])
        moved_lines[key] += len(block.lines)
        moved_units[key] += size
        links = _files(folding, moved_lines[key], moved_units[key]) - files_before
        lines, units = lines - len(block.lines) + links, units - size + links * budget.entry
        groups.setdefault(key, (section, []))[1].append(Piece(block.start, block.lines, notes))
    if must_suffice and (lines > 0 or units > 0):
        return False
    titles = {
        key: key[1] or (section.title if has_sections else "")
        for key, (section, _) in groups.items()
    }
    moved = [file_away(folding, *groups[key], titles[key], key[1]) for key in sorted(groups)]
    return any(moved)


def whole_sections(folding: Folding) -> bool:
    """With very many sections, their headings alone fill the index, so they go too."""
    lines, sections = folding.index.document.lines, folding.index.sections
    by_start: dict[int, list[Block]] = {}
    for section, block in folding.blocks:
        by_start.setdefault(section.start, []).append(block)
    pieces = []
    for section in sections:
        blocks = by_start.get(section.start, [])
        notes = [note for block in blocks for note in _notes(folding, block)]
        whole = Block(
            section.start, [line for block in blocks for line in block.lines], section.entries
        )
        is_heading = section.level and section.start > sections[0].start
        if is_heading and not whole.is_text and all(note.rank for note in notes):
            pieces.append(
                Piece(section.start, lines[section.start : section.stop], notes, section.title)
            )
    if len(pieces) * 4 < folding.budget.lines / 2:
        return False
    pieces.sort(key=lambda piece: _importance(folding, piece.notes, piece.start))
    return file_away(folding, sections[0], _enough(folding, pieces), "More")


def nested(folding: Folding) -> bool:
    """The last resort: even the links to sub-indexes are too many."""
    by_start: dict[int, tuple[Section, list[Piece]]] = {}
    for section, block in folding.blocks:
        if block.entries and _links_an_index(folding, block) and not block.is_text:
            piece = Piece(block.start, block.lines, [], block.entries[0].title)
            by_start.setdefault(section.start, (section, []))[1].append(piece)
    moved = [
        file_away(folding, section, pieces, section.title or "More")
        for section, pieces in by_start.values()
        if len(pieces) > 1
    ]
    return any(moved)


def _enough(folding: Folding, pieces: list[Piece]) -> list[Piece]:
    lines = units = 0
    for count, piece in enumerate(pieces, 1):
        lines, units = lines + len(piece.lines), units + folding.size(piece.lines)
        links = _files(folding, lines, units) + 1
        has_room = lines - links >= folding.excess_lines
        if has_room and units - links * folding.budget.entry >= folding.excess_units:
            return pieces[:count]
    return pieces


def _importance(folding: Folding, notes: list[Note], line: int) -> tuple[int, float, int]:
    """Rules of conduct before facts, then the newest; of equals, the later line is the newer."""
    rank = min((note.rank for note in notes), default=_UNLISTED)
    times = (last_change(folding.facts.history, note.document) for note in notes)
    return -rank, max(times, default=0), line


def _files(folding: Folding, lines: int, units: int) -> int:
    return math.ceil(max(lines / folding.budget.lines, units / folding.budget.units) / FILL)


def _notes(folding: Folding, block: Block) -> list[Note]:
    paths = dict.fromkeys(link.path for entry in block.entries for link in entry.links)
    return [folding.store.notes[path] for path in paths if path in folding.store.notes]


def _links_an_index(folding: Folding, block: Block) -> bool:
    return block.entries[0].path in folding.store.indexes
