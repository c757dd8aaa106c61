"""Which texts say nearly the same, in any script, without comparing every pair.

A text is the set of its runs of three words, and two texts are as similar as the share of those
runs that they have in common (Jaccard). Chinese, Japanese, Korean and Thai count each character
as a word.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple
from zlib import crc32

from memguard.memory.note import Note

NEARLY_THE_SAME = 0.6
_TEMPLATE_FROM = 10  # wording that so many notes share is a template, not a fact told twice
_SAMPLES = 16
_RAREST = 24  # the runs by which a note is looked up
_COMPARED = 5  # the candidates that it is compared with

_LOWER_CASE_WORDS = bytes(
    ord(chr(byte).lower()) if chr(byte).isalnum() else ord(" ") for byte in range(128)
) + bytes(range(128, 256))

Shingles = frozenset[int]


class Match(NamedTuple):
    note: Note
    similarity: float  # 1.0 for the same words


def words(text: str) -> list[bytes]:
    """The words in UTF-8, without case, punctuation or markup. Bytes split several times faster."""
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]+", _spaced, unicodedata.normalize("NFC", text))
    return text.encode().translate(_LOWER_CASE_WORDS).split()


def shingles(text: str) -> Shingles:
    # Unlike a string's, the hash of a tuple of numbers is the same in every run.
    codes = list(map(crc32, words(text)))
    runs = zip(codes, codes[1:], codes[2:], strict=False) if codes[2:] else [tuple(codes)]
    return frozenset(map(hash, runs) if codes else ())


def wording(note: Note) -> str:
    """What a note says: its description and its body."""
    return f"{note.description}\n{note.document.body}"


def near_duplicates(text: str, notes: Iterable[Note]) -> list[Match]:
    """The notes that say nearly what a new text says, the closest first.

    The text is a description, a body or both; it is compared with each of these.
    """
    new = _content(text)
    matches = []
    for note in notes:
        parts = (wording(note), note.description, note.document.body)
        similarity = max(_jaccard(new, _content(part)) for part in parts)
        if similarity >= NEARLY_THE_SAME:
            matches.append(Match(note, similarity))
    return sorted(matches, key=lambda match: -match.similarity)


def duplicates(notes: Sequence[Note]) -> Iterator[tuple[Note, Match]]:
    """Each note that repeats an earlier one, with the closest of those."""
    suspects, counts = _suspects(notes), Counter[int]()
    contents = {place: _content(wording(notes[place])) for place in suspects}
    for place in suspects:
        counts.update(contents[place])
    template = frozenset(run for run, count in counts.items() if count >= _TEMPLATE_FROM)
    firsts: dict[Shingles, int] = {}
    holders: dict[int, list[int]] = {}
    for place in suspects:
        content = contents[place]
        if (first := firsts.setdefault(content, place)) != place:
            yield notes[place], Match(notes[first], 1.0)
            continue
        shared = sorted(run for run in content if counts[run] > 1)
        votes = Counter[int]()
        for run in sorted(shared, key=counts.__getitem__)[:_RAREST]:
            earlier = holders.setdefault(run, [])
            votes.update(earlier[-_TEMPLATE_FROM:])
            earlier.append(place)
        matches = [
            Match(notes[other], similarity)
            for other, _ in votes.most_common(_COMPARED)
            if (similarity := _jaccard(content, contents[other])) >= NEARLY_THE_SAME
            and _jaccard(content - template, contents[other] - template) >= NEARLY_THE_SAME / 2
            and not _differ_in_subject(notes[place], notes[other])
        ]
        if matches:
            yield notes[place], max(matches, key=lambda match: match.similarity)


def _differ_in_subject(one: Note, other: Note) -> bool:
    """Two copies of a form, each filled in with what its own name says."""
    ours, theirs = (set(words(note.document.body)) for note in (one, other))
    return all(
        own.intersection(words(note.name))
        for own, note in ((ours - theirs, one), (theirs - ours, other))
    )


def _suspects(notes: Sequence[Note]) -> list[int]:
    """The notes of which a few sampled runs occur in others too. In most stores there is none."""
    samples = []
    for note in notes:
        found = _words_of(wording(note))
        starts = range(0, max(len(found) - 2, 1), max(len(found) // _SAMPLES, 1))
        samples.append({tuple(found[start : start + 3]) for start in starts})
    sampled = set[tuple[bytes, ...]]().union(*samples)
    holders = Counter[tuple[bytes, ...]]()
    for note in notes:
        found = _words_of(wording(note))
        runs = zip(found, found[1:], found[2:], strict=False) if found[2:] else [tuple(found)]
        holders.update(sampled.intersection(runs))
    return [
        place
        for place, sample in enumerate(samples)
        if sum(holders[run] > 1 for run in sample) * 3 >= len(sample) and sample != {()}
    ]


def _words_of(text: str) -> list[bytes]:
    return words(_without_labels(text))


def _without_labels(text: str) -> str:
    return text.replace("**Why:**", "").replace("**How to apply:**", "")


def _content(text: str) -> Shingles:
    return shingles(_without_labels(text))


def _jaccard(one: Shingles, other: Shingles) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)


def _spaced(run: re.Match[str]) -> str:
    return "".join(map(_spelling, run[0]))


@cache
def _spelling(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    is_unspaced = unicodedata.east_asian_width(character) == "W" or "\u0e00" <= character < "\u0f00"
    return f" {character} " if is_unspaced else character.casefold()
