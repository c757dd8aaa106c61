"""Merges two branches' versions of an index, block by block, or says why a person must.

Each version is cut into parts, and a part is known by its words and the labels above it. The merge
itself is naive. It is safe because `check_merge` then compares the result with both sides.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeVar

from memguard.display.quoting import git_add, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.safety import Line, describe_loss, evened, placed_lines
from memguard.edit.selection import Selection
from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.runner import Git
from memguard.limits import FILE_BYTES
from memguard.markdown.document import Document
from memguard.markdown.links import Files
from memguard.markdown.outline import Block, Kind
from memguard.memory.index import Entry, Index
from memguard.memory.index_wording import may_point_down
from memguard.memory.repository import Repository
from memguard.memory.retired import is_retired_label

_MARKER = r"(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7,}"
_BASE, _OURS, _THEIRS = 1, 2, 3  # git's numbers for the stages
_FEWEST_SORTED_PAIRS = 3  # fewer entries are often in order by chance
_TIGHT = (Kind.ITEM, Kind.ROW, Kind.DEFINITION)  # these need no blank line between two of them
# New parts in one place stand in this order, so that no label takes in the other side's lines.
# Sections come just before the last, the deepest first.
_FIRST, _STEP, _ITEM, _TEXT, _LEAD_IN, _LAST = 0, 1, 2, 3, 4, 11


class NotMergedError(Exception):
    """A person has to decide. The message says why."""


class Sides(NamedTuple):
    base: Document
    ours: Document
    theirs: Document

    @classmethod
    def parse(cls, path: str, contents: list[bytes]) -> "Sides":
        """Takes the three versions in that order. Raises UnreadableError."""
        if max(map(len, contents)) > FILE_BYTES:
            raise UnreadableError(f"it has more than {FILE_BYTES:,} bytes")
        sides = cls(*(Document(path, content) for content in contents))
        if any(document.conflict_lines for document in sides):
            raise UnreadableError("one version has conflict markers of its own")
        return sides


class _Part(NamedTuple):
    """An entry with its children, or the head of any other block."""

    kind: Kind
    rank: int
    labels: tuple[str, ...]
    lines: list[str]
    blanks: list[str]  # the blank lines above it
    entry: Entry | None

    @property
    def words(self) -> str:
        return "\n".join(self.lines if self.kind is Kind.CODE else map(evened, self.lines))

    @property
    def name(self) -> str:
        return quoted(self.lines[0].strip(), 60)


class _Key(NamedTuple):
    """What makes a part the same one in another version."""

    labels: tuple[str, ...]
    name: str
    copy: int = 0  # counts the parts that are otherwise alike
    after: str = ""  # of a new line of text: the words above it


_Version = dict[_Key, _Part]
_Thing = TypeVar("_Thing")


def resolve(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Merges each index that is in conflict, from git's three stages."""
    snapshot = repo.snapshot
    if not (snapshot.git and snapshot.unmerged):
        return
    for store in repo.stores:
        for path, index in store.indexes.items():
            stages = snapshot.unmerged.get(path, {})
            is_open = _OURS in stages and _THEIRS in stages and index.document.conflict_lines
            if is_open and selection.fixes("conflict-marker", path):
                try:
                    yield _resolved(index.document, _read_sides(snapshot.git, path, stages))
                except (NotMergedError, UnreadableError) as refusal:
                    yield Notice(path, f"not merged, as {refusal}")


def _read_sides(git: Git, path: str, stages: dict[int, str]) -> Sides:
    blobs = {"": b""} | blob_contents(git, stages.values())
    # There is no base if both branches created the index.
    ids = [stages.get(stage, "") for stage in (_BASE, _OURS, _THEIRS)]
    if not blobs.keys() >= set(ids):
        raise UnreadableError("one of the three versions cannot be read")
    return Sides.parse(path, [blobs[blob] for blob in ids])


def _resolved(document: Document, sides: Sides) -> Edit:
    content = merged_index(sides)
    # Someone may have typed a line that no version has, or deleted one that would come back.
    if not _texts(Document(document.path, content)) <= _texts(document) <= _texts(*sides):
        raise NotMergedError("it has been edited since the conflict, and that would be lost")
    if "\r\n" in document.source and b"\r\n" not in content:  # Git converts on checkout.
        content = content.replace(b"\n", b"\r\n")
    done = f"merged entry by entry; {git_add(document.path)} marks it as resolved"
    return Edit(document.path, document.raw, content, [done], is_merge=True)


def _texts(*documents: Document) -> set[str]:
    # Git puts a marker above a first line that is in conflict, BOM and all.
    lines = (line.removeprefix("\ufeff") for document in documents for line in document.lines)
    return {line for line in lines if line.strip() and not re.fullmatch(_MARKER, line)}


def merged_index(sides: Sides) -> bytes:
    """Returns the merged index. Raises NotMergedError where the result is in doubt."""
    preamble = _preamble(sides)
    versions = base, ours, theirs = _keyed([_parts(document, preamble) for document in sides])
    _refuse_rival_text(base, ours, theirs)
    parts = {
        key: part
        for key in _order(base, ours, theirs)
        if (part := _changed_part(base.get(key), ours.get(key), theirs.get(key)))
    }
    content = _encoded_like(sides.ours, list(_spaced_lines(parts, versions)))
    check_merge(sides, content)
    _refuse_new_neighbours(parts, base, ours, theirs)
    return content


def _preamble(sides: Sides) -> set[str]:
    """Returns the lines of the titles and introductions. They are no labels, unless they retire."""
    heads = [
        document.outline.head(block)
        for document in sides
        for block in (document.outline.title, document.outline.introduction)
        if block
    ]
    return {evened(line) for head in heads if not is_retired_label(" ".join(head)) for line in head}


def _parts(document: Document, preamble: set[str]) -> list[_Part]:
    """Cuts an index into parts, which between them hold every line."""
    index, outline = Index(document, Files(()), {}), document.outline

    @cache
    def label(block: Block) -> str:
        words = map(evened, outline.head(block))
        return "\n".join(line for line in words if line not in preamble)

    openings: dict[int, tuple[Block, Entry | None]] = {}
    if document.body_line:
        openings[0] = outline.root, None
    done = 0
    for block in outline.blocks:
        if block.start < done or block.head_stop == block.start:
            continue
        entries = index.entries_between(block.start, block.stop) if block.kind in _TIGHT else []
        is_entry = [entry.start for entry in entries] == [block.start]
        openings[block.start] = block, entries[0] if is_entry else None
        if is_entry:
            done = block.stop
        if block.is_closed:
            openings[block.stop - 1] = block, None
    parts, done = [], 0
    for start, stop in pairwise([*sorted(openings), len(document.lines)]):
        block, entry = openings[start]
        while stop > start + 1 and not document.lines[stop - 1].strip():
            stop -= 1
        is_first = block in (outline.root, outline.title, outline.introduction)
        context, rank = outline.context(block), _FIRST if is_first else _rank(block)
        if start > block.start:  # `</details>`
            context, rank = [*context, block], _LAST
        labels = () if block.kind is Kind.DEFINITION else tuple(filter(None, map(label, context)))
        lines, blanks = document.lines[start:stop], document.lines[done:start]
        parts.append(_Part(block.kind, rank, labels, lines, blanks, entry))
        done = stop
    return parts


def _rank(block: Block) -> int:
    if block.kind in (Kind.SECTION, Kind.DEFINITION):
        return _LAST - block.level
    if block.kind in (Kind.ITEM, Kind.ROW):
        return _STEP if block.is_numbered else _ITEM
    return _LEAD_IN if block.kind is Kind.LEAD_IN else _TEXT


def _keyed(versions: list[list[_Part]]) -> list[_Version]:
    """Keys an entry by its note, unless its list has that note twice, and the rest by words."""
    repeated = set()
    for parts in versions:
        counts = Counter((part.labels, part.entry.path) for part in parts if part.entry)
        repeated |= {place for place, count in counts.items() if count > 1}
    keyed: list[_Version] = []
    for parts in versions:
        keyed.append({})
        copies = Counter[_Key]()
        labels = {label for part in parts for label in part.labels}
        above = ""
        for part in parts:
            key = _Key(part.labels, part.words)
            if part.entry and (part.labels, part.entry.path) not in repeated:
                key = _Key(part.labels, f"\0{part.entry.path}")  # No text has a NUL.
            copies[key] += 1
            key = key._replace(copy=copies[key] - 1)
            is_text = not part.entry and _FIRST < part.rank <= _TEXT and key.name not in labels
            if is_text and keyed[1:] and key not in keyed[0]:
                # "Ask first" speaks of its neighbour, so each side that adds it keeps its own.
                key = key._replace(after=above)
            keyed[-1][key], above = part, part.words
    return keyed


def _refuse_rival_text(base: _Version, ours: _Version, theirs: _Version) -> None:
    """Raises NotMergedError where both sides changed text that has no note to be known by."""

    def new_text(side: _Version) -> set[str]:
        return {key.name for key, part in side.items() if key not in base and not part.entry}

    def steps(version: _Version) -> dict[tuple[str, ...], list[_Key]]:
        found: dict[tuple[str, ...], list[_Key]] = {}
        for key, part in version.items():
            if part.rank == _STEP:
                found.setdefault(key.labels, []).append(key)
        return found

    # A rewording shows as a removal and an addition, so two of them would pass for additions.
    are_rivals = new_text(ours) != new_text(theirs)
    for key, part in base.items():
        if key not in ours and key not in theirs and (key.copy or (are_rivals and not part.entry)):
            raise NotMergedError(f"both sides changed {part.name}")
    old, our, their = map(steps, (base, ours, theirs))
    for key, part in (ours | theirs).items():
        if part.rank == _STEP and not part.entry:
            before, mine, other = (version.get(key.labels) for version in (old, our, their))
            if before != mine != other != before:
                raise NotMergedError(f"both sides changed the numbered steps around {part.name}")


def _refuse_new_neighbours(merged: _Version, base: _Version, *sides: _Version) -> None:
    """Raises NotMergedError where a new remark would point down at another line."""
    ours, theirs = ({key.name for key in side if key not in base} for side in sides)
    of_one_side = ours ^ theirs
    for key, below in pairwise(merged):
        if key.labels != below.labels or any(key in side and below in side for side in sides):
            continue
        part = merged[key]
        is_text = not part.entry and _FIRST < part.rank <= _TEXT and part.kind is not Kind.ROW
        if is_text and key.name in of_one_side and may_point_down(part.words):
            raise NotMergedError(f"the other side changed what stands beside {part.name}")


def _order(base: _Version, ours: _Version, theirs: _Version) -> Iterator[_Key]:
    """Yields the parts of one side, and each part that only the other has after its neighbour."""
    old, our, their = (
        [key for key in version if key in base and key in ours and key in theirs]
        for version in (base, ours, theirs)
    )
    if old != our != their != old:
        moved = next(key for key, other in zip(our, their, strict=True) if key != other)
        raise NotMergedError(f"both sides changed the order around {ours[moved].name}")
    first, second = (ours, theirs) if their in (old, our) else (theirs, ours)
    parts, sorted_lists = second | first, _sorted_lists(ours) & _sorted_lists(theirs)
    to_come = set(second)

    def stays_above(key: _Key, new: _Part) -> bool:
        """Whether a new part goes past this one, which stands right after its neighbour."""
        part = parts[key]
        if key in to_come:
            return False
        if len(part.labels) != len(new.labels):
            return len(part.labels) > len(new.labels)
        if key in base or key in second:
            return part.rank < new.rank
        if part.entry and new.entry and part.rank == new.rank and new.labels in sorted_lists:
            return part.entry.sort_key <= new.entry.sort_key
        return part.rank <= new.rank

    following: dict[_Key | None, _Key | None] = dict(pairwise([None, *first, None]))
    above = None
    for key, part in second.items():
        to_come.remove(key)
        if key not in first:
            while (below := following[above]) and stays_above(below, part):
                above = below
            following[key], following[above] = below, key
        above = key
    below = following[None]
    while below:
        yield below
        below = following[below]


def _sorted_lists(version: _Version) -> set[tuple[str, ...]]:
    """Returns the labels of the lists whose entries are in the order of their titles."""
    in_order: dict[tuple[str, ...], list[bool]] = {}
    for above, part in pairwise(version.values()):
        if above.entry and part.entry and above.labels == part.labels and part.rank == _ITEM:
            in_order.setdefault(part.labels, []).append(above.entry.sort_key <= part.entry.sort_key)
    long = (labels for labels, pairs in in_order.items() if len(pairs) >= _FEWEST_SORTED_PAIRS)
    return {labels for labels in long if all(in_order[labels])}


def _changed_part(old: _Part | None, our: _Part | None, their: _Part | None) -> _Part | None:
    """Returns a part as the side that changed it has it. Raises NotMergedError if both did."""
    before, mine, other = (part.words if part else None for part in (old, our, their))
    if mine == before and (other != before or (old and our and our.lines == old.lines)):
        return their
    if other in (before, mine):
        return our
    changed = our or their
    assert changed
    if our and their:
        raise NotMergedError(f"both sides changed {changed.name}")
    raise NotMergedError(f"one side changed {changed.name}, which the other removed or moved")


def _spaced_lines(parts: _Version, versions: list[_Version]) -> Iterator[str]:
    """Yields the parts' lines, with the blank lines that the authors set between such parts."""
    by_neighbours = [
        {(above, key): version[key].blanks for above, key in pairwise([None, *version]) if key}
        for version in versions
    ]
    fewest: dict[tuple[Kind, Kind], list[str]] = {}
    for upper, lower in (pair for side in versions[1:] for pair in pairwise(side.values())):
        kinds = upper.kind, lower.kind
        fewest[kinds] = min(fewest.get(kinds, lower.blanks), lower.blanks, key=len)
    above = None
    for key, part in parts.items():
        old, our, their = (blanks.get((above, key)) for blanks in by_neighbours)
        known = [gap for gap in (their if our == old else our, our, their) if gap is not None]
        if known:
            yield from known[0]
        elif above:
            is_tight = parts[above].kind is part.kind and part.kind in _TIGHT
            yield from fewest.get((parts[above].kind, part.kind), [] if is_tight else [""])
        yield from part.lines
        above = key


def whole_conflict(sides: Sides, marker_size: int) -> bytes:
    """Returns markers around all that differs, for a merge in which git sees no conflict."""
    ours, theirs = sides.ours.lines, sides.theirs.lines
    head = _common_start(ours, theirs)
    ours, theirs = ours[len(head) :], theirs[len(head) :]
    tail = _common_start(ours[::-1], theirs[::-1])[::-1]
    ours, theirs = ours[: len(ours) - len(tail)], theirs[: len(theirs) - len(tail)]
    opening, middle, closing = (character * marker_size for character in "<=>")
    conflict = [f"{opening} ours", *ours, middle, *theirs, f"{closing} theirs"]
    return _encoded_like(sides.ours, [*head, *conflict, *tail])


def _common_start(ours: list[str], theirs: list[str]) -> list[str]:
    return ours[: len(list(takewhile(bool, map(str.__eq__, ours, theirs))))]


def _encoded_like(document: Document, lines: list[str]) -> bytes:
    """Returns the lines as a file with the document's BOM and its usual line ending."""
    text = "".join(line + document.line_ending for line in lines)
    # Git and editors see a conflict marker only at the very start of a line.
    keeps_bom = document.raw.startswith(codecs.BOM_UTF8) and not text.startswith("<<<")
    return text.encode("utf-8-sig" if keeps_bom else "utf-8")


def check_merge(sides: Sides, content: bytes) -> None:
    """Raises NotMergedError unless `content` has each line and link as often as the sides call for.

    A line counts together with its labels. So where one side rewords a heading or an item, and the
    other changes what stands under it, a person has to look.
    """
    documents, preamble = (*sides, Document(sides.ours.path, content)), _preamble(sides)
    versions = [
        [line._replace(labels=tuple(filter(None, line.labels))) for line in lines]
        for lines in (placed_lines(document, preamble) for document in documents)
    ]
    lines: list[Counter[Line]] = list(map(Counter, versions))
    missing, surplus = _miscounted(lines)
    for line in missing:
        raise NotMergedError(describe_loss(line, surplus))
    for line in surplus:
        name = quoted(line.text, 60)
        raise NotMergedError(f"the line {name} would stand where neither side wants it")
    # Where the two sides moved one line to different places, each place is right by itself.
    for text in _miscounted([Counter(line.text for line in version) for version in versions])[1]:
        raise NotMergedError(f"the line {quoted(text, 60)} would be there too often")
    # A line can stay as it is, while the definition of its link is removed or gets a rival.
    missing_links, surplus_links = _miscounted(list(map(_destinations, documents)))
    for text, _ in (*missing_links, *surplus_links):
        raise NotMergedError(f"a link in the line {quoted(text, 60)} would lead elsewhere")
    # Two entries for one note can differ in every line, so the lines do not show this.
    base, ours, theirs, merged = notes = list(map(_listed_notes, documents))
    twice = [path for path in merged - (ours | theirs) if not base[path]]
    for path in (*twice, *_miscounted(notes)[1]):
        raise NotMergedError(f"the two sides disagree on where to list {quoted(path)}")


def _miscounted(counts: list[Counter[_Thing]]) -> tuple[list[_Thing], list[_Thing]]:
    """Returns what the last count, of the result, has too seldom, and what it has too often."""
    missing, surplus = [], []
    for thing in dict.fromkeys([*counts[1], *counts[2], *counts[3]]):
        base, ours, theirs, found = (count[thing] for count in counts)
        least = most = max(ours + theirs - base, 0)
        # Where both sides added a line, or both removed it, they may have meant the same copy.
        if min(ours, theirs) > base:
            least = max(ours, theirs)
        elif max(ours, theirs) < base:
            most = min(ours, theirs)
        if found < least:
            missing.append(thing)
        elif found > most:
            surplus.append(thing)
    return missing, surplus


def _destinations(document: Document) -> Counter[tuple[str, str]]:
    """Counts the links by their line and their destination."""
    line_of = cache(lambda number: evened(document.lines[number - 1]))
    links = document.markdown.links
    return Counter((line_of(document.position(link.start)[0]), link.text) for link in links)


def _listed_notes(document: Document) -> Counter[str]:
    entries = Index(document, Files(()), {}).entries
    return Counter(entry.path for entry in entries if entry.is_plain)
