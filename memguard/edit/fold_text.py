"""Moves the prose and long bullets of an index into notes of their own."""

import posixpath
import re

from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit
from memguard.edit.fold_pieces import Piece, heading_above, with_context
from memguard.edit.folding import Folding
from memguard.edit.index.entry_text import summary_text
from memguard.edit.new_note import note_lines
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.document import Document
from memguard.markdown.spans import plain_words
from memguard.memory.index import LIST_ITEM, says_nothing
from memguard.memory.note import Note
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets

_LONG = 2  # entries' worth; such a bullet is a fact of its own
_TITLE_WORDS = 7
_FEWEST_TELLING_WORDS = 8
_ADDRESS = re.compile(
    r"(?a)(?<![\w.~@:/\\-])(?![\d/]+\b(?![/.]\w))[\w.~:-]*[/\\@][\w.~@:/\\-]*\w/?"
)
# A note of these types owes the reader its reason, which text from an index does not give.
_TYPES_WITH_REASONS = ("feedback", "project")


def to_notes(folding: Folding, texts: list[Piece], ranks: dict[Block, float], room: float) -> bool:
    """Moves texts until the rest takes no more than `room` of the budget."""
    budget, has_moved = folding.budget, False
    lines_left, size_left = len(_lines(texts)), folding.size(_lines(texts))
    excess_lines, excess_units = folding.excess_lines, folding.excess_units
    for pieces in sorted(_groups(folding, texts), key=lambda group: _turn(folding, group, ranks)):
        lines, size = len(_lines(pieces)), folding.size(_lines(pieces))
        saves_lines = excess_lines > 0 and lines_left > room * budget.lines and lines > 1
        saves_units = excess_units > 0 and size_left > room * budget.units and size > budget.entry
        if saves_lines or saves_units:
            _move(folding, pieces)
            has_moved = True
            lines_left -= lines
            size_left -= size
            excess_lines -= lines - 1
            excess_units -= size - budget.entry
    return has_moved


def _turn(folding: Folding, pieces: list[Piece], ranks: dict[Block, float]) -> tuple[float, float]:
    """What matters least goes first, and of that the largest."""
    rank = min(ranks[piece.block] for piece in pieces)
    return -rank, -folding.share(_lines(pieces))


def _groups(folding: Folding, texts: list[Piece]) -> list[list[Piece]]:
    """Each long bullet alone, and the other text of each holder together."""
    groups: dict[Block, list[Piece]] = {}
    for piece in texts:
        if piece.block.kind is Kind.ROW or piece.holder.is_numbered:
            continue  # among entries, a row or a step makes sense only in its place
        is_long = folding.size(piece.lines) > folding.budget.entry * _LONG
        key = piece.block if is_long and piece.block.kind is Kind.ITEM else piece.holder
        groups.setdefault(key, []).append(piece)
    return list(groups.values())


def _move(folding: Folding, pieces: list[Piece]) -> None:
    store, index = folding.store, folding.index
    body, moved = with_context(index, pieces), counted(len(_lines(pieces)), "line")
    for note in store.notes.values():
        # A fold that was killed has written this note, and it has been listed since.
        if (
            note.path in store.indexed
            and note.document.lines[note.document.body_line + 1 :] == body
        ):
            name = quoted(store.relative(note.path))
            folding.take_out(pieces, f"moved {moved} of text to {name}", is_copied=True)
            return
    title = heading_above(index, pieces[0]) if len(pieces) > 1 else ""
    if not title or find_secrets(title):
        title = title_of_text(_lines(pieces))
    path = folding.free_path(title)
    summary = _summary(folding, title, _lines(pieces))
    # The entry stands under the labels of the text, and the note has to name them.
    description = ": ".join([*_labels(folding, pieces[0]), summary])
    folding.write(
        Edit(path, None, _note(folding, path, description, body), [f"holds {moved} of the index"])
    )
    folding.new_notes[path] = pieces
    as_listed = Note(Document(path, _note(folding, path, summary, body)))
    folding.link(pieces, folding.style.line(as_listed, index.path, title))
    folding.take_out(pieces, f"moved {moved} of text to {quoted(store.relative(path))}")


def _note(folding: Folding, path: str, description: str, body: list[str]) -> bytes:
    store, name = folding.store, posixpath.basename(path).removesuffix(".md")
    description = summary_text(description, folding.budget.entry)
    return folding.encoded(note_lines(store, name, description, _type(store), body))


def _labels(folding: Folding, piece: Piece) -> list[str]:
    """The heading above a text, such as "Never do these", unless it says nothing."""
    heading = heading_above(folding.index, piece)
    if says_nothing(heading) or find_secrets(heading) or _ADDRESS.search(heading):
        return []
    return [heading.rstrip(":：")]


def title_of_text(lines: list[str]) -> str:
    """Its first few words, up to the first pause."""
    clauses = _clauses(lines)
    opening = re.split(r"\s[—–-]\s|[:：。]|[.,;]\s|\s[(（]", clauses[0] if clauses else "")[0]
    return " ".join(opening.split()[:_TITLE_WORDS]) or "Notes"


def _summary(folding: Folding, title: str, lines: list[str]) -> str:
    """What the text says after its title."""
    description = "; ".join(_clauses(lines)).replace("`", "")
    if re.match(rf"{re.escape(title)}(?:[:：;]| [—–-] )", description):
        description = description[len(title) :].lstrip(" :：;—–-")
    description = _up_to_an_address(folding, description[: folding.budget.entry * 2])
    if len(description.split()) < _FEWEST_TELLING_WORDS:
        return f"This is what the index said: {description or title}"
    return description


def _up_to_an_address(folding: Folding, text: str) -> str:
    """A copy of a path that is gone, or of someone's address, would be a new finding."""
    for found in _ADDRESS.finditer(text):
        is_two_words = re.fullmatch(r"[\w-]+/[\w-]+", found[0])  # such as "read/write"
        if not (is_two_words or folding.repo.snapshot.exists(found[0].rstrip("/"))):
            start = text[: found.start()].rstrip(" ,;:([—–-")
            return f"{start}…" if start else ""
    return text


def _clauses(lines: list[str]) -> list[str]:
    """The opening bullets and paragraphs as plain words. Text with a secret gives none."""
    if find_secrets("\n".join(lines)):
        return []
    clauses: list[str] = []
    is_in_fence = False
    for line in lines[:40]:
        if line.lstrip().startswith(("```", "~~~")):
            is_in_fence = not is_in_fence
            continue
        line = re.sub(r"~~[^~]+~~", "", line)  # What is struck through no longer holds.
        if is_in_fence or not re.search(r"\w", line) or line.lstrip().startswith("<"):
            continue
        marker = LIST_ITEM.match(line)
        words = plain_words(line[marker.end() if marker else 0 :][:1000].replace("<!--", ""))
        if clauses and not marker and not line.startswith("|"):
            clauses[-1] += " " + words.strip("> |")
        else:
            clauses.append(words.strip("> |"))
    return [clause.rstrip(".。:：;") for clause in clauses]


def _type(store: Store) -> str:
    types = store.settings.types
    if not store.uses_types:
        return ""
    plain = [name for name in types if name not in (*_TYPES_WITH_REASONS, "user")]
    return next(iter([*plain, *types]), "")


def _lines(pieces: list[Piece]) -> list[str]:
    return [line for piece in pieces for line in piece.lines]
