"""Matches up the children that one part has in the three versions, and puts them in one order."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeVar

from memguard.display.quoting import quoted
from memguard.edit.merge_parts import FIRST, ORDINARY, Part
from memguard.markdown.blocks import Kind

_Value = TypeVar("_Value")
_LISTED = (Kind.ITEM, Kind.ROW)
_TIGHT = (*_LISTED, Kind.DEFINITION)  # these need no blank line between two of them
_FEWEST_SORTED_PAIRS = 3  # fewer entries are often in order by chance


class NotMergedError(Exception):
    """A person has to decide. The message says why."""


class Key(NamedTuple):
    """What makes a part the same one in another version."""

    kind: Kind
    name: str
    copy: int = 0  # counts the siblings that are alike in every line


class Match(NamedTuple):
    """One part in each of the versions that have it."""

    key: Key
    base: Part | None
    ours: Part | None
    theirs: Part | None

    @property
    def part(self) -> Part:
        part = self.ours or self.theirs or self.base
        assert part is not None
        return part


def changed_one(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """The value of the side that changed it, and ours if both did."""
    return theirs if ours == base else ours


def name_of(part: Part) -> str:
    return quoted(part.head[0].strip(), 60)


class Siblings:
    def __init__(self, base: list[Part], ours: list[Part], theirs: list[Part]) -> None:
        self._base, self._ours, self._theirs = _keyed([base, ours, theirs])
        self._versions = (self._base, self._ours, self._theirs)
        self._blanks = [_blanks_by_neighbours(version) for version in self._versions]
        self._fewest_blanks = _fewest_blanks([ours, theirs])
        self._is_sorted = _is_sorted(ours) and _is_sorted(theirs)

    def in_order(self) -> list[Match]:
        """The parts of the base, each followed by those that the sides put after it."""
        self._refuse_unclear_copies()
        self._refuse_rival_steps()
        self._refuse_rival_rewrites()
        order = self._order_of_old_parts()
        our_runs, their_runs = (
            _new_runs(self._base, self._ours),
            _new_runs(self._base, self._theirs),
        )
        matches = []
        for anchor in (None, *order):
            if anchor:
                matches.append(self._match(anchor))
            if anchor in our_runs or anchor in their_runs:
                matches += self._joined(our_runs.get(anchor, []), their_runs.get(anchor, []))
        return sorted(matches, key=lambda match: match.part.rank)

    def blanks_between(self, above: Match | None, below: Match) -> list[str]:
        neighbours = (above.key if above else None, below.key)
        base, ours, theirs = (blanks.get(neighbours) for blanks in self._blanks)
        for blanks in (changed_one(base, ours, theirs), ours, theirs):
            if blanks is not None:
                return blanks
        part = below.part
        kinds = (above.part.kind if above else None, part.kind)
        if above is None:
            return self._fewest_blanks.get(kinds, part.blanks)
        if above.part.kind is part.kind and part.kind in _TIGHT:
            return self._fewest_blanks.get(kinds, [])
        # Without a blank line, HTML such as `</details>` takes in the heading below it.
        if part.kind is Kind.SECTION and not above.part.lines[-1].lstrip().startswith("<"):
            return self._fewest_blanks.get(kinds, part.blanks or [""])
        return part.blanks or [""]

    def _match(self, key: Key) -> Match:
        return Match(key, self._base.get(key), self._ours.get(key), self._theirs.get(key))

    def _order_of_old_parts(self) -> list[Key]:
        ours = [key for key in self._ours if key in self._base]
        theirs = [key for key in self._theirs if key in self._base]
        we_moved = ours != [key for key in self._base if key in self._ours]
        they_moved = theirs != [key for key in self._base if key in self._theirs]
        if not (we_moved or they_moved):
            return list(self._base)
        if we_moved and they_moved:
            our_order = [key for key in ours if key in self._theirs]
            their_order = [key for key in theirs if key in self._ours]
            for our_key, their_key in zip(our_order, their_order, strict=True):
                if our_key != their_key:
                    name = name_of(self._ours[our_key])
                    raise NotMergedError(f"both sides changed the order around {name}")
        order = dict.fromkeys(ours if we_moved else theirs)
        # What that side removed must still be matched, as the other side may have changed it.
        return [*order, *(key for key in self._base if key not in order)]

    def _joined(self, our_keys: list[Key], their_keys: list[Key]) -> list[Match]:
        """What the two sides added in one place. A part that both added stands where we put it."""
        shared = _shared_start(
            [key for key in our_keys if self._ours[key].rank == ORDINARY],
            [key for key in their_keys if self._theirs[key].rank == ORDINARY],
        )
        ours, theirs = [], []
        for match in map(self._match, our_keys):
            is_one_part = match.key in shared or _is_unique(match)
            ours.append(match if is_one_part else match._replace(theirs=None))
        for match in map(self._match, their_keys):
            if not (match.ours and (match.key in shared or _is_unique(match))):
                theirs.append(match._replace(ours=None))
        # Items go first: below the other side's new text, they would have left their list.
        our_items, their_items = (list(takewhile(_is_listed, run)) for run in (ours, theirs))
        items = our_items + their_items
        if our_items and their_items:
            items.sort(key=lambda match: not match.part.is_step)
            if self._is_sorted and all(_sort_key(match.part) for match in items):
                items.sort(key=lambda match: _sort_key(match.part))
        our_rest, their_rest = ours[len(our_items) :], theirs[len(their_items) :]
        if any(_is_lead_in(match.part) for match in our_rest):
            # A lead-in would take in the other side's blocks, if they came after it.
            return items + their_rest + our_rest
        return items + our_rest + their_rest

    def _refuse_unclear_copies(self) -> None:
        """Of several equal lines, nothing shows whether the two sides removed the same one."""
        for key, part in self._base.items():
            if key.copy and key not in self._ours and key not in self._theirs:
                raise NotMergedError(f"both sides removed one of the copies of {name_of(part)}")

    def _refuse_rival_steps(self) -> None:
        """Nothing shows how two new versions of a procedure fit together. Entries are no steps."""
        base, ours, theirs = (
            [key for key, part in version.items() if part.is_step] for version in self._versions
        )
        if base in (ours, theirs) or ours == theirs:
            return
        for version, steps in ((self._ours, ours), (self._theirs, theirs)):
            for key in steps:
                if not version[key].entry:
                    name = name_of(version[key])
                    raise NotMergedError(f"both sides changed the numbered steps around {name}")

    def _refuse_rival_rewrites(self) -> None:
        """Reworded text shows as a removal and an addition, which must not pass for two edits."""
        lost = [
            key
            for key, part in self._base.items()
            if not part.entry and key not in self._ours and key not in self._theirs
        ]
        if not lost:
            return
        ours, theirs = (_replacements(self._base, side) for side in self._versions[1:])
        for key in lost:
            if ours[key] != theirs[key]:
                raise NotMergedError(f"both sides changed {name_of(self._base[key])}")


def _keyed(versions: list[list[Part]]) -> list[dict[Key, Part]]:
    """Gives each part the loosest key that tells it from its siblings in every version."""
    repeated: set[Key] = set()
    for parts in versions:
        counts = Counter(key for part in parts for key in _loose_keys(part))
        repeated.update(key for key, count in counts.items() if count > 1)
    keyed: list[dict[Key, Part]] = []
    for parts in versions:
        keyed.append({})
        copies = Counter[str]()
        for part in parts:
            key = next((key for key in _loose_keys(part) if key not in repeated), None)
            if key is None:
                wording = part.wording(part.lines)
                key = Key(part.kind, wording, copies[wording])
                copies[wording] += 1
            keyed[-1][key] = part
    return keyed


def _loose_keys(part: Part) -> Iterator[Key]:
    """An entry is known by its note whatever it says, and any other part by its head."""
    if part.rank == FIRST:
        yield Key(part.kind, "front matter")
    if part.entry:
        yield Key(part.kind, f"\0{part.entry.path}")  # No text has a NUL.
    yield Key(part.kind, part.wording(part.head))


def _new_runs(base: dict[Key, Part], side: dict[Key, Part]) -> dict[Key | None, list[Key]]:
    """The parts that a side added, by the old part that they follow. None stands for the top."""
    runs: dict[Key | None, list[Key]] = {}
    anchor = None
    for key in side:
        if key in base:
            anchor = key
        else:
            runs.setdefault(anchor, []).append(key)
    return runs


def _replacements(base: dict[Key, Part], side: dict[Key, Part]) -> dict[Key, str]:
    """For each part of the base, the new text that a side has where that part is or was."""
    texts = {}
    for anchor, run in _new_runs(base, side).items():
        text = "\n".join(key.name for key in run if not side[key].entry)
        texts[anchor] = sys.intern(text)  # It may be compared once for each removed part.
    replacements = {}
    anchor = None
    for key in base:
        if key in side:
            anchor = key
        replacements[key] = texts.get(anchor, "")
    return replacements


def _shared_start(ours: list[Key], theirs: list[Key]) -> set[Key]:
    """All that one side added, if the other side began by adding just that."""
    shorter, longer = sorted((ours, theirs), key=len)
    return set(shorter) if longer[: len(shorter)] == shorter else set()


def _is_unique(match: Match) -> bool:
    """Whether it is one part when both sides add it, whatever they add around it.

    A line such as "Ask first" is not: it speaks of its neighbours, so each side keeps its own.
    """
    if match.part.entry or match.part.rank != ORDINARY or match.part.kind is Kind.DEFINITION:
        return True
    return any(part and part.children for part in (match.ours, match.theirs))


def _is_listed(match: Match) -> bool:
    return match.part.kind in _LISTED


def _is_lead_in(part: Part) -> bool:
    return part.kind is Kind.PARAGRAPH and bool(part.children)


def _sort_key(part: Part) -> tuple[str, ...]:
    """Empty for a part that is never sorted."""
    return part.entry.sort_key if part.entry and not part.is_step else ()


def _is_sorted(parts: list[Part]) -> bool:
    keys = [_sort_key(part) for part in parts]
    pairs = [(above, below) for above, below in pairwise(keys) if above and below]
    return len(pairs) >= _FEWEST_SORTED_PAIRS and all(above <= below for above, below in pairs)


def _blanks_by_neighbours(version: dict[Key, Part]) -> dict[tuple[Key | None, Key], list[str]]:
    above: list[Key | None] = [None, *version]
    return {(above[place], key): part.blanks for place, (key, part) in enumerate(version.items())}


def _fewest_blanks(sides: list[list[Part]]) -> dict[tuple[Kind | None, Kind], list[str]]:
    """How closely the authors set one kind of part below another."""
    fewest: dict[tuple[Kind | None, Kind], list[str]] = {}
    for parts in sides:
        above = None
        for part in parts:
            kinds = (above, part.kind)
            fewest[kinds] = min(fewest.get(kinds, part.blanks), part.blanks, key=len)
            above = part.kind
    return fewest
