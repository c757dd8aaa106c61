"""Merges two versions of an index entry by entry, from the three texts alone."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Files
from memguard.memory.index import Index

MARKER_SIZE = 7


class Token(NamedTuple):
    """An entry, known by its note whatever it says, or any other line, known by its text."""

    is_entry: bool
    key: str


class Merged(NamedTuple):
    content: bytes
    conflicts: int


class Rewrite(NamedTuple):
    """Lines of text that one side put in place of some of the base's."""

    old: list[int]
    gap: int
    new: list[Token]


class _Side:
    def __init__(self, index: Index, repeated: set[str]) -> None:
        self.tokens: list[Token] = []
        self.texts: dict[Token, list[str]] = {}
        self.sort_keys: dict[Token, tuple[str, str]] = {}
        lines, number = index.document.lines, 0
        entries = {one.start: one for one in index.entries if one.path not in repeated}
        while number < len(lines):
            entry = entries.get(number)
            token = Token(True, entry.path) if entry else Token(False, lines[number])
            self.tokens.append(token)
            if entry:
                self.texts[token] = lines[entry.start : entry.stop]
                self.sort_keys[token] = entry.sort_key
            number = entry.stop if entry else number + 1
        pairs = [pair for pair in pairwise(self.tokens) if pair[0].is_entry and pair[1].is_entry]
        in_order = all(self.sort_keys[one] <= self.sort_keys[other] for one, other in pairs)
        self.is_sorted = len(pairs) > 2 and in_order
        self.deleted: set[int] = set()
        self.inserted: dict[int, list[Token]] = {}
        self.rewrites: list[Rewrite] = []

    def compare_with(self, base: list[Token]) -> None:
        for start, stop, new in _differences(base, self.tokens):
            self.deleted.update(range(start, stop))
            self.inserted[start] = new
            old = [number for number in range(start, stop) if _is_text(base[number])]
            self.rewrites.append(Rewrite(old, start, list(filter(_is_text, new))))


def _differences(old: list[Token], new: list[Token]) -> Iterator[tuple[int, int, list[Token]]]:
    """Text is matched first: when an entry passes a heading, it is the entry that has moved."""
    old_texts, new_texts = (
        [n for n, one in enumerate(side) if _is_text(one)] for side in (old, new)
    )
    texts = SequenceMatcher(None, [old[n] for n in old_texts], [new[n] for n in new_texts], False)
    anchors = [
        (old_texts[a + n], new_texts[b + n])
        for a, b, size in texts.get_matching_blocks()
        for n in range(size)
    ]
    for (old_top, new_top), (old_end, new_end) in pairwise(
        [(-1, -1), *anchors, (len(old), len(new))]
    ):
        start, between = old_top + 1, new[new_top + 1 : new_end]
        for kind, a, b, c, d in SequenceMatcher(
            None, old[start:old_end], between, False
        ).get_opcodes():
            if kind != "equal":
                yield start + a, start + b, between[c:d]


def merge_index(
    base: Document, ours: Document, theirs: Document, marker_size: int = MARKER_SIZE
) -> Merged:
    indexes = [Index(document, Files(()), {}) for document in (base, ours, theirs)]
    counts = [Counter(entry.path for entry in index.entries) for index in indexes]
    repeated = {path for count in counts for path in count if count[path] > 1}
    merge = _Merge(*(_Side(index, repeated) for index in indexes), marker_size=marker_size)
    lines = merge.lines()
    # Only what differs is spliced in, so that every other line keeps its ending.
    differences = SequenceMatcher(None, ours.lines, lines, autojunk=False).get_opcodes()
    splices = [Splice(a, b, lines[c:d]) for kind, a, b, c, d in differences if kind != "equal"]
    return Merged(ours.spliced(splices), merge.conflicts)


class _Merge:
    def __init__(self, *sides: _Side, marker_size: int) -> None:
        self._base, self._ours, self._theirs = sides
        self._marker_size = marker_size
        self.conflicts = 0
        for side in sides[1:]:
            side.compare_with(self._base.tokens)

    def lines(self) -> list[str]:
        base, ours, theirs = self._base.tokens, self._ours, self._theirs
        clashes = self._clashes()
        lines: list[str] = []
        placed: set[Token] = set()
        for gap in range(len(base) + 1):
            tokens = self._joined(ours.inserted.get(gap, []), theirs.inserted.get(gap, []))
            if gap < len(base) and self._stays(gap):
                tokens.append(base[gap])
            lines += clashes.get(gap, ())
            for token in tokens:
                if not token.is_entry:
                    lines.append(token.key)
                elif token not in placed:
                    placed.add(token)
                    lines += self._entry(token)
        return lines

    def _stays(self, number: int) -> bool:
        """An entry that neither side has moved keeps its place; `_entry` decides what it says."""
        token, sides = self._base.tokens[number], (self._ours, self._theirs)
        if token.is_entry:
            return not any(number in side.deleted and token in side.texts for side in sides)
        return not any(number in side.deleted for side in sides)

    def _entry(self, token: Token) -> list[str]:
        old, ours, theirs = (
            one.texts.get(token, []) for one in (self._base, self._ours, self._theirs)
        )
        if _words(ours) == _words(theirs) or _words(theirs) == _words(old):
            return theirs if ours == old else ours
        return theirs if _words(ours) == _words(old) else self._conflict(ours, theirs)

    def _joined(self, ours: list[Token], theirs: list[Token]) -> list[Token]:
        """Entries come first: below the other side's new heading, they would change section."""
        shared = len(
            list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False)))
        )
        rests = ours[shared:], theirs[shared:]
        leads = [list(takewhile(lambda token: token.is_entry, rest)) for rest in rests]
        entries = leads[0] + leads[1]
        if all(leads) and self._ours.is_sorted and self._theirs.is_sorted:
            entries.sort(key=(self._theirs.sort_keys | self._ours.sort_keys).__getitem__)
        tails = [rest[len(lead) :] for rest, lead in zip(rests, leads, strict=True)]
        if all(tails) and tails[0][0] == tails[1][0]:
            return ours[:shared] + entries + self._joined(*tails)
        return (
            ours[:shared]
            + entries
            + tails[0]
            + [one for one in tails[1] if not (_is_text(one) and one in tails[0])]
        )

    def _clashes(self) -> dict[int, list[str]]:
        """Takes out the text that both sides changed, and gives the lines to put in its place."""
        clashes: dict[int, list[str]] = {}
        by_line = {number: rewrite for rewrite in self._theirs.rewrites for number in rewrite.old}
        for ours in self._ours.rewrites:
            rivals = {by_line[n].gap: by_line[n] for n in ours.old if n in by_line}.values()
            new = [token for theirs in rivals for token in theirs.new]
            if not rivals or not (ours.new or new):
                continue
            for side, rewrites in (
                (self._ours, [ours] * (ours.new != new)),
                (self._theirs, rivals),
            ):
                for gap in (rewrite.gap for rewrite in rewrites):
                    side.inserted[gap] = [one for one in side.inserted[gap] if not _is_text(one)]
            if ours.new != new:
                texts = ([token.key for token in tokens] for tokens in (ours.new, new))
                clashes[ours.gap] = self._conflict(*texts)
        return clashes

    def _conflict(self, ours: list[str], theirs: list[str]) -> list[str]:
        self.conflicts += 1
        size = self._marker_size
        return [f"{'<' * size} ours", *ours, "=" * size, *theirs, f"{'>' * size} theirs"]


def _is_text(token: Token) -> bool:
    return not token.is_entry and bool(token.key.strip())


def _words(lines: list[str]) -> list[str]:
    return " ".join(lines).split()
