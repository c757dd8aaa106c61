"""Packs pieces of an index into sub-indexes, and words the line that links each."""

from collections.abc import Iterator, Sequence

from memguard.clients.claude.budget import units
from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Declared, Edit
from memguard.edit.fold_pieces import Piece, carried_context, heading_above, joined, with_context
from memguard.edit.fold_text import title_of_text
from memguard.edit.folding import Folding
from memguard.edit.index.entry_text import escaped_title, shortened, summary_text, title_of
from memguard.edit.index.placement import outermost_item
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.document import Splice
from memguard.markdown.links import destination
from memguard.markdown.spans import plain_words
from memguard.memory.index import FOLD_MARK, Index
from memguard.memory.note import Note
from memguard.memory.topics import telling_words, topic_words
from memguard.secrets.scan import find_secrets

FILL = 0.9  # of a sub-index's budget
_LONGEST_NAME = 40  # characters, of a sub-index and of each title in the line that links it
_MOST_EXAMPLES = 8


def file_away(folding: Folding, pieces: list[Piece], kind: str) -> None:
    """Moves pieces of one holder to the sub-indexes that it links already, then to new ones."""
    waiting = pieces
    if all(piece.block.kind is pieces[0].block.kind for piece in pieces):
        for earlier in earlier_folds(folding, pieces[0], kind):
            taken, waiting = _fitting(folding, earlier.document.lines, waiting)
            if taken:
                _extend(folding, earlier, taken)
    if not waiting:
        return
    name = _name(folding, waiting[0], kind)
    frame = [FOLD_MARK, name, "", *with_context(folding.index, [waiting[0]._replace(lines=[])])]
    is_by_topic = all(map(_is_unordered, waiting)) and bool(_fitting(folding, frame, waiting)[1])
    if is_by_topic:
        waiting = sorted(waiting, key=lambda piece: _topic(folding, piece))
    while waiting:
        taken, waiting = _fitting(folding, frame, waiting)
        if not taken:
            taken, waiting = waiting[:1], waiting[1:]
        volume = _range_of_topics(folding, taken) if is_by_topic else ""
        taken.sort(key=lambda piece: piece.block.start)
        _create(folding, taken, f"{name}: {volume}" if volume else name)


def notes_of(folding: Folding, piece: Piece) -> list[Note]:
    paths = dict.fromkeys(link.path for link in piece.links)
    return [folding.store.notes[path] for path in paths if path in folding.store.notes]


def is_marked_as_retired(folding: Folding, piece: Piece) -> bool:
    """Whether an entry is retired by its own words or those of its note."""
    index, block = folding.index, piece.block
    entries = index.entries_between(block.start, block.start + 1)
    return any(
        index.is_marked_as_retired(entry) or folding.store.is_retired(entry.path)
        for entry in entries
    )


def earlier_folds(folding: Folding, piece: Piece, kind: str) -> Iterator[Index]:
    """The sub-indexes at whose end a piece would stand under the labels that it has."""
    store, top = folding.store, folding.index
    if not _is_unordered(piece):
        return
    # The link to a table's sub-index stands below the table.
    holder = piece.holder.parent if piece.holder.kind is Kind.TABLE else piece.holder
    assert holder
    for entry in top.entries_between(holder.start, holder.stop):
        index, own_list = store.indexes.get(entry.path), top.block_of(entry).parent
        if not (index and index.is_folded and own_list and own_list.parent is holder):
            continue
        if folding.writes(index.path) or not index.entries:
            continue
        last = outermost_item(index.block_of(index.entries[-1]))
        note = store.notes.get(index.entries[-1].path)
        if not note or last.kind is not piece.block.kind or (kind and note.type != kind):
            continue
        wanted = _label_words(top, carried_context(top, piece))
        labels = index.outline.context(last)
        untitled = [block for block in labels if block is not index.outline.title]
        is_alike = _label_words(index, labels) == wanted
        if is_alike or (not heading_above(top, piece) and _label_words(index, untitled) == wanted):
            yield index


def _label_words(index: Index, context: list[Block]) -> list[str]:
    return [line.lstrip("# ").rstrip() for block in context for line in index.outline.head(block)]


def _is_unordered(piece: Piece) -> bool:
    return piece.block.kind in (Kind.ITEM, Kind.ROW) and not piece.block.is_numbered


def _fitting(
    folding: Folding, lines: list[str], pieces: list[Piece]
) -> tuple[list[Piece], list[Piece]]:
    """The pieces that fit in a sub-index beside these lines, and the rest."""
    free_lines = folding.budget.lines * FILL - len(lines)
    free_units = folding.budget.units * FILL - folding.size(lines)
    for count, piece in enumerate(pieces):
        free_lines -= len(piece.all_lines)
        if piece.block.kind not in (Kind.ITEM, Kind.ROW):
            free_lines -= 1  # the blank line below it
        free_units -= folding.size(piece.all_lines)
        if free_lines < 0 or free_units < 0:
            return pieces[:count], pieces[count:]
    return pieces, []


def _name(folding: Folding, piece: Piece, kind: str) -> str:
    name = heading_above(folding.index, piece) or kind
    if not name and piece.block.kind is Kind.SECTION:
        return "More"
    if find_secrets(name):
        return "Notes"
    name = shortened(name, _LONGEST_NAME) or "Notes"
    return name[:1].upper() + name[1:]


def _create(folding: Folding, pieces: list[Piece], name: str) -> None:
    index = folding.index
    # A heading that is carried along is title enough.
    title = [] if heading_above(index, pieces[0]) else [f"# {name}", ""]
    content = folding.encoded([FOLD_MARK, *title, *with_context(index, pieces)])
    path = folding.free_path(name, "MEMORY-")
    edit = Edit(path, None, content, [f"lists {_count(pieces)}"], Declared(neutral=title))
    if leftover := folding.store.leftovers.get(path):
        edit = edit._replace(before=leftover.raw)
    folding.write(edit)
    link_title = escaped_title(name if name == "More" else f"More: {name}")
    head = folding.style.head(f"[{link_title}]({destination(path, index.path)})")
    room = folding.budget.entry - units(head + folding.store.usual_separator + "Includes ")
    if examples := _examples(folding, pieces, room):
        head += f"{folding.store.usual_separator}Includes {examples}"
    folding.link(pieces, head)
    folding.take_out(pieces, _moved(folding, pieces, path))


def _extend(folding: Folding, index: Index, pieces: list[Piece]) -> None:
    document, top = index.document, folding.index
    end = outermost_item(index.block_of(index.entries[-1])).stop
    lines = joined(top, pieces)
    splices = [Splice(end, end, lines)]
    known = set(document.lines)
    definitions = [
        line
        for block in top.outline.definitions_used(lines)
        for line in top.outline.lines(block)
        if line not in known
    ]
    if definitions:
        splices.append(Splice(len(document.lines), len(document.lines), ["", *definitions]))
    title = index.outline.title
    is_own_title = title is not None and not heading_above(top, pieces[0])
    neutral = index.outline.head(title) if title and is_own_title else []
    messages = [f"lists {_count(pieces)} more"]
    declared = Declared(written=definitions, neutral=neutral)
    folding.write(Edit(index.path, document.raw, document.spliced(splices), messages, declared))
    folding.take_out(pieces, _moved(folding, pieces, index.path))


def _examples(folding: Folding, pieces: list[Piece], room: int) -> str:
    """As many titles as fit, drawn evenly from all: `“Ports”, “Deploys” and “Redis”`."""
    # A title alone would pass a retired entry off as current.
    current = [piece for piece in pieces if not is_marked_as_retired(folding, piece)]
    titles = list(dict.fromkeys(_titles(folding, current)))
    has_untitled_lines = any(
        piece.block.children and piece.block.kind is not Kind.SECTION for piece in pieces
    )
    for count in range(min(len(titles), _MOST_EXAMPLES), 0, -1):
        chosen = [f"“{titles[place * len(titles) // count]}”" for place in range(count)]
        if count < len(titles) or len(current) < len(pieces) or has_untitled_lines:
            chosen.append("others")
        text = f"{', '.join(chosen[:-1])} and {chosen[-1]}" if chosen[1:] else chosen[0]
        if units(text) <= room:
            return text
    return ""


def _titles(folding: Folding, pieces: list[Piece]) -> Iterator[str]:
    store, index = folding.store, folding.index
    for piece in pieces:
        entries = index.entries_between(piece.block.start, piece.block.stop)
        notes = notes_of(folding, piece)
        if piece.block.kind is Kind.SECTION:
            title = plain_words(piece.lines[0])
        elif entries and _is_words(entries[0].title):
            title = plain_words(entries[0].title).removeprefix("More: ")
        elif notes:
            title = title_of(notes[0], store.settings.types)
        else:
            title = title_of_text(piece.lines)
        if not find_secrets(title) and (short := summary_text(title, _LONGEST_NAME)):
            yield short


def _is_words(title: str) -> bool:
    """False for a file name, a name such as `feedback_ports`, and a link by reference."""
    is_name = " " not in title and ("_" in title or "-" in title or "." in title)
    return not is_name and "][" not in title


def _range_of_topics(folding: Folding, pieces: Sequence[Piece]) -> str:
    """As on the spine of an encyclopedia: "backups to deploys"."""
    ends = [_topic(folding, piece)[0] for piece in (pieces[0], pieces[-1])]
    return " to ".join(dict.fromkeys(ends)) if all(ends) else ""


def _topic(folding: Folding, piece: Piece) -> tuple[str, ...]:
    """Notes that start with the same word are about the same thing, as a rule."""
    notes = notes_of(folding, piece)
    if not notes:
        return ("",)
    wanted = topic_words(notes[0], folding.store)
    words = [word for word in telling_words(notes[0].stem) if word in wanted]
    return *(words or [""]), notes[0].path


def _moved(folding: Folding, pieces: list[Piece], path: str) -> str:
    return f"moved {_count(pieces)} to {quoted(folding.store.relative(path))}"


def _count(pieces: list[Piece]) -> str:
    if pieces[0].block.kind is Kind.SECTION:
        return counted(len(pieces), "section")
    if not any(piece.links for piece in pieces):
        return counted(len(pieces), "passage")
    return counted(len(pieces), "entry", "entries")
