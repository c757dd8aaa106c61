"""Packs lines into sub-indexes, and words the line that links each."""

from collections import Counter
from typing import NamedTuple

from memguard.clients.claude.budget import units
from memguard.display.quoting import counted, quoted
from memguard.fixes.edit import Edit
from memguard.fixes.entry_text import escaped_title, summary_text, title_of
from memguard.fixes.folding import Folding
from memguard.markdown.document import Splice
from memguard.markdown.links import destination
from memguard.memory.index import FOLD_MARK, LIST_ITEM, Block, Index, Section
from memguard.memory.note import Note
from memguard.memory.topics import telling_words, topic_words
from memguard.secrets.scan import mask

FILL = 0.9  # of a sub-index's budget


class Piece(NamedTuple):
    start: int
    lines: list[str]
    notes: list[Note]
    title: str = ""  # of a whole section, or of a sub-index


def file_away(
    folding: Folding, section: Section, pieces: list[Piece], title: str, kind: str = ""
) -> bool:
    """Moves pieces to the sub-indexes that a section links already, then to new ones."""
    waiting = sorted(pieces)
    is_of_entries = not any(piece.title for piece in pieces)
    for block, earlier in earlier_folds(folding, section, kind) if is_of_entries else ():
        taken, waiting = _fitting(folding, earlier.document.lines, waiting)
        if taken:
            _extend(folding, block, earlier, taken)
    is_by_topic = is_of_entries and folding.share(_text(waiting)) > FILL
    if is_by_topic:
        waiting.sort(key=lambda piece: _topic(folding, piece))
    while len(_text(waiting)) > 1:  # one line would only make way for the line that links it
        taken, waiting = _fitting(folding, [FOLD_MARK, title, ""], waiting)
        if not taken:
            taken, waiting = waiting[:1], waiting[1:]
        name = title[:1].upper() + title[1:] or "Notes"
        topics = (_topic(folding, piece)[0] for piece in (taken[0], taken[-1]))
        if is_by_topic and (span := " to ".join(dict.fromkeys(filter(None, topics)))):
            name += f": {span}"
        _create(folding, section, sorted(taken), name)
    return len(waiting) < len(pieces)


def _create(folding: Folding, section: Section, pieces: list[Piece], name: str) -> None:
    path, lines = (
        folding.free_path(name, "MEMORY-"),
        [FOLD_MARK, f"# {mask(name)}", "", *_text(pieces)],
    )
    while not lines[-1].strip():
        lines.pop()
    folding.write(Edit(path, None, folding.encoded(lines), [f"lists {_count(pieces)}"]))
    title = escaped_title(name if name == "More" else f"More: {name}")
    link = f"[{title}]({destination(path, folding.index.path)})"
    head = folding.style.head(link) + folding.store.usual_separator
    folding.append(section, [head + _contents(folding, pieces, folding.budget.entry - units(head))])
    _take_out(folding, pieces, path)


def earlier_folds(folding: Folding, section: Section, kind: str) -> list[tuple[Block, Index]]:
    store, found = folding.store, []
    for block in folding.index.blocks(section):
        index = store.indexes.get(block.entries[0].path) if block.entries else None
        if (
            index
            and index.is_folded
            and len(index.sections) <= 2
            and not folding.writes(index.path)
        ):
            notes = [
                store.notes[entry.path] for entry in index.entries if entry.path in store.notes
            ]
            if notes and (not kind or notes[0].type == kind):
                found.append((block, index))
    return found


def _fitting(
    folding: Folding, lines: list[str], pieces: list[Piece]
) -> tuple[list[Piece], list[Piece]]:
    budget = folding.budget
    free_lines = budget.lines * FILL - len(lines)
    free_units = budget.units * FILL - folding.size(lines)
    for count, piece in enumerate(pieces):
        free_lines -= len(_text([piece]))
        free_units -= folding.size(piece.lines)
        if free_lines < 0 or free_units < 0:
            return pieces[:count], pieces[count:]
    return pieces, []


def _extend(folding: Folding, link: Block, index: Index, pieces: list[Piece]) -> None:
    document = index.document
    end = len(document.lines)
    after = document.spliced([Splice(end, end, _text(pieces))])
    folding.write(Edit(index.path, document.raw, after, [f"lists {_count(pieces)} more"]))
    room = folding.budget.entry - units(link.lines[-1]) - 2
    if len(link.lines) == 1 and (more := _contents(folding, pieces, room)) and "…" not in more:
        folding.replace(link, [f"{link.lines[0]}; {more}"])
    _take_out(folding, pieces, index.path)


def _take_out(folding: Folding, pieces: list[Piece], path: str) -> None:
    for piece in pieces:
        folding.remove(piece.start, piece.start + len(piece.lines))
    folding.say(f"moved {_count(pieces)} to {quoted(folding.store.relative(path))}")


def _contents(folding: Folding, pieces: list[Piece], room: int) -> str:
    """Every title if they fit; else the words that most set these notes apart from the others."""
    store = folding.store
    titles = [
        title
        for piece in pieces
        for title in ([piece.title] if piece.title else _titles(folding, piece.notes))
    ]
    whole = summary_text("; ".join(titles), room)
    if not whole.endswith("…"):
        return whole
    here = Counter(word for title in titles for word in telling_words(title))
    everywhere = folding.topics
    ranked = sorted(here, key=lambda word: -(here[word] ** 2) / max(everywhere[word], here[word]))
    words = [word for word in ranked if word not in store.settings.types]
    return summary_text(", ".join(words), room) or whole


def _titles(folding: Folding, notes: list[Note]) -> list[str]:
    store = folding.store
    listed = ((note, store.entries.get(note.path)) for note in notes)
    return [
        entry.title
        if entry and not entry.title.endswith(".md")
        else title_of(note, store.settings.types)
        for note, entry in listed
    ]


def _topic(folding: Folding, piece: Piece) -> tuple[str, ...]:
    """Notes that start with the same word are about the same thing, as a rule."""
    note = piece.notes[0] if piece.notes else None
    wanted = topic_words(note, folding.store) if note else set()
    words = [word for word in telling_words(note.stem if note else "") if word in wanted]
    return *(words or [""]), note.path if note else ""


def _text(pieces: list[Piece]) -> list[str]:
    """A table or paragraph needs blank lines around it; list items follow each other."""
    lines: list[str] = []
    for piece in pieces:
        is_item = LIST_ITEM.match(piece.lines[0]) is not None
        lines += piece.lines if is_item or piece.title else ["", *piece.lines, ""]
    return lines


def _count(pieces: list[Piece]) -> str:
    if pieces[0].lines[0].startswith("#"):
        return counted(len(pieces), "section")
    return counted(len(pieces), "entry", "entries")
