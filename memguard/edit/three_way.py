"""Merges two versions of an index block by block, from the three texts alone."""

import codecs
from collections import Counter
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.comparison import merge_objection, merged_count, outline_of
from memguard.edit.merge_parts import Part, Version
from memguard.edit.merge_siblings import Match, NotMergedError, Siblings, changed_one, name_of
from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Files
from memguard.memory.index import Index

MARKER_SIZE = 7


class Merged(NamedTuple):
    content: bytes
    clashes: list[str]  # the reason for each entry that stands between conflict markers


class Sides(NamedTuple):
    base: Document
    ours: Document
    theirs: Document


class Clash(NamedTuple):
    """An entry that the two sides changed in different ways."""

    match: Match
    reason: str


Piece = str | Clash  # of the result


def merge_index(sides: Sides, marker_size: int = MARKER_SIZE) -> Merged:
    """Raises NotMergedError where the result is in doubt, or the verifier objects to it."""
    base, ours, theirs = _roots(sides)
    pieces = _merged_children(base.children, ours.children, theirs.children)
    pieces += sides.ours.lines[ours.stop :]
    clashes = [piece for piece in pieces if isinstance(piece, Clash)]
    settled = [piece for piece in pieces if isinstance(piece, str)]
    content = _content_like(sides.ours, settled)
    # A person settles the clashes. The verifier answers for everything else.
    verify(_without(sides, [clash.match for clash in clashes]), content)
    if clashes:
        content = _content_like(sides.ours, _with_markers(pieces, marker_size))
    return Merged(content, [clash.reason for clash in clashes])


def verify(sides: Sides, content: bytes) -> None:
    """Raises NotMergedError unless `content` is a sound merge of the sides."""
    result = Document(sides.ours.path, content)
    if objection := merge_objection(*sides, result):
        raise NotMergedError(objection)
    base, ours, theirs, merged = (_listed_notes(document) for document in (*sides, result))
    for path, count in merged.items():
        # Two entries for one note can differ in every line, so the lines do not show this.
        is_new_twice = not base[path] and count > max(ours[path], theirs[path])
        if is_new_twice or count > merged_count(base[path], ours[path], theirs[path])[-1]:
            raise NotMergedError(f"the two sides disagree on where to list {quoted(path)}")


def whole_conflict(sides: Sides, marker_size: int) -> bytes:
    """Markers around all that differs, for a merge in which git itself sees no conflict."""
    ours, theirs = sides.ours.lines, sides.theirs.lines
    top = _equal_lines(ours, theirs)
    bottom = _equal_lines(ours[top:][::-1], theirs[top:][::-1])
    our_stop, their_stop = len(ours) - bottom, len(theirs) - bottom
    conflict = _conflict(ours[top:our_stop], theirs[top:their_stop], marker_size)
    return _content_like(sides.ours, [*ours[:top], *conflict, *ours[our_stop:]])


def _equal_lines(ours: list[str], theirs: list[str]) -> int:
    """How many lines the two start with alike."""
    count = 0
    while count < min(len(ours), len(theirs)) and ours[count] == theirs[count]:
        count += 1
    return count


def _conflict(ours: list[str], theirs: list[str], marker_size: int) -> list[str]:
    opening, middle, closing = (character * marker_size for character in "<=>")
    return [f"{opening} ours", *ours, middle, *theirs, f"{closing} theirs"]


def _content_like(document: Document, lines: list[str]) -> bytes:
    """The lines as a file with the document's BOM. A line that it has keeps its ending."""
    *ended_lines, _ = document.source.split("\n")
    usual = "\r\n" if document.source.count("\r\n") * 2 > len(ended_lines) else "\n"
    endings = {}
    for line in ended_lines:
        endings[line.removesuffix("\r")] = "\r\n" if line.endswith("\r") else "\n"
    endings[""] = usual
    text = "".join(line + endings.get(line, usual) for line in lines)
    # Git and editors see a conflict marker only at the very start of a line.
    keeps_bom = document.raw.startswith(codecs.BOM_UTF8) and not text.startswith("<<<")
    return text.encode("utf-8-sig" if keeps_bom else "utf-8")


def _roots(sides: Sides) -> list[Part]:
    """If each version has a title, or an introduction, that can be reworded by itself."""
    outlines = [outline_of(document) for document in sides]
    preamble = []
    for blocks in (
        [outline.title for outline in outlines],
        [outline.introduction for outline in outlines],
    ):
        if all(blocks):
            preamble += [block for block in blocks if block]
    return [Version(outline, preamble).root for outline in outlines]


def _merged_children(base: list[Part], ours: list[Part], theirs: list[Part]) -> list[Piece]:
    siblings = Siblings(base, ours, theirs)
    pieces: list[Piece] = []
    above = None
    for match in siblings.in_order():
        if merged := _merged_part(match):
            pieces += siblings.blanks_between(above, match)
            pieces += merged
            above = match
    return pieces


def _merged_part(match: Match) -> list[Piece]:
    _, base, ours, theirs = match
    if ours and theirs:
        return _merged_from_both(match, ours, theirs)
    if base is None:
        return [*match.part.lines]
    if match.part.says_the_same_as(base):
        return []
    name = name_of(base)
    return _clash(match, f"one side changed {name}, which the other removed, moved or reworded")


def _merged_from_both(match: Match, ours: Part, theirs: Part) -> list[Piece]:
    base = match.base or Part(ours.kind, 0, [])
    if theirs.lines in (base.lines, ours.lines):
        return [*ours.lines]
    if ours.lines == base.lines:
        return [*theirs.lines]
    if ours.wording(ours.head) == theirs.wording(theirs.head):
        head = changed_one(base.head, ours.head, theirs.head)
        return [*head, *_merged_children(base.children, ours.children, theirs.children)]
    # The part was reworded, so nothing else in it may have changed on the other side.
    if theirs.says_the_same_as(base):
        return [*ours.lines]
    if ours.says_the_same_as(base):
        return [*theirs.lines]
    return _clash(match, f"both sides changed {name_of(ours)}")


def _clash(match: Match, reason: str) -> list[Piece]:
    """An entry is a whole, so markers can stand around it alone. Other text is left to git."""
    if not match.part.entry:
        raise NotMergedError(reason)
    return [Clash(match, reason)]


def _with_markers(pieces: list[Piece], marker_size: int) -> list[str]:
    lines = []
    for piece in pieces:
        if isinstance(piece, str):
            lines.append(piece)
        else:
            parts = (piece.match.ours, piece.match.theirs)
            ours, theirs = (part.lines if part else [] for part in parts)
            lines += _conflict(ours, theirs, marker_size)
    return lines


def _without(sides: Sides, clashes: list[Match]) -> Sides:
    def cut(document: Document, parts: list[Part | None]) -> Document:
        splices = [Splice(part.start, part.stop) for part in parts if part]
        return Document(document.path, document.spliced(splices)) if splices else document

    return Sides(
        cut(sides.base, [clash.base for clash in clashes]),
        cut(sides.ours, [clash.ours for clash in clashes]),
        cut(sides.theirs, [clash.theirs for clash in clashes]),
    )


def _listed_notes(document: Document) -> Counter[str]:
    entries = Index(document, Files(()), {}).entries
    return Counter(entry.path for entry in entries if entry.is_plain)
