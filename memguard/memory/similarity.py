"""Which texts say nearly the same, in any script, without comparing every pair.

A text is the set of its runs of three words, and two texts are as similar as the share of those
runs that they have in common (Jaccard). Chinese, Japanese, Korean and Thai count each character
as a word.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple, TypeVar
from zlib import crc32

from memguard.memory.note import Note

NEARLY_THE_SAME = 0.6
_TEMPLATE_FROM = 10  # wording that so many notes share is a template, not a fact told twice
_SAMPLES = 16
_RAREST = 24  # the runs by which a note is looked up
_HOLDERS = 10  # the latest notes with each run, which are its candidates
_COMPARED = 5  # the candidates that it is compared with

# For `bytes.translate`: ASCII letters go to lower case, and ASCII punctuation becomes a space.
_LOWER_CASE_WORDS = bytes(
    code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)
).lower()

Shingles = frozenset[int]
Word = TypeVar("Word")


class Match(NamedTuple):
    note: Note
    similarity: float  # 1.0 for the same words


def words(text: str) -> list[bytes]:
    """Returns the words without case, punctuation or markup, as bytes, which split faster."""
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]+", _spaced, unicodedata.normalize("NFC", text))
    return text.encode().translate(_LOWER_CASE_WORDS).split()


def shingles(text: str) -> Shingles:
    # Unlike a string's, the hash of a tuple of numbers is the same in every run.
    codes = list(map(crc32, words(text)))
    return frozenset(map(hash, _runs_of_three(codes)))


def _runs_of_three(found: list[Word]) -> Iterable[tuple[Word, ...]]:
    """Returns each three neighbouring words. A text of one or two words is one run."""
    if len(found) >= 3:
        return zip(found, found[1:], found[2:], strict=False)
    return [tuple(found)] if found else []


def wording(note: Note) -> str:
    """Returns what a note says: its description and its body."""
    return f"{note.description}\n{note.document.body}"


def near_duplicates(text: str, notes: Iterable[Note]) -> list[Match]:
    """Returns the notes that say nearly what a new text says, the closest first.

    The text is a description, a body or both; it is compared with each of these.
    """
    new = _content(text)
    matches = []
    for note in notes:
        parts = (wording(note), note.description, note.document.body)
        similarity = max(jaccard(new, _content(part)) for part in parts)
        if similarity >= NEARLY_THE_SAME:
            matches.append(Match(note, similarity))
    return sorted(matches, key=lambda match: -match.similarity)


def duplicates(notes: Sequence[Note]) -> Iterator[tuple[Note, Match]]:
    """Yields each note that repeats an earlier one, with the closest of those."""
    contents = {place: _content(wording(notes[place])) for place in _suspects(notes)}
    counts = Counter[int]()
    for content in contents.values():
        counts.update(content)
    template = frozenset(run for run, count in counts.items() if count >= _TEMPLATE_FROM)

    first_with_content: dict[Shingles, int] = {}
    holders: dict[int, list[int]] = {}
    for place, content in contents.items():
        note = notes[place]
        first = first_with_content.setdefault(content, place)
        if first != place:
            yield note, Match(notes[first], 1.0)
            continue
        matches = []
        for other in _look_up_and_add(place, content, counts, holders):
            similarity = jaccard(content, contents[other])
            if similarity < NEARLY_THE_SAME:
                continue
            if jaccard(content - template, contents[other] - template) >= NEARLY_THE_SAME / 2:
                matches.append(Match(notes[other], similarity))
        if matches:
            yield note, max(matches, key=lambda match: match.similarity)


def _look_up_and_add(
    place: int, content: Shingles, counts: Counter[int], holders: dict[int, list[int]]
) -> list[int]:
    """Returns the earlier notes with most of a note's rarest runs, and adds it to `holders`."""
    shared = sorted(run for run in content if counts[run] > 1)
    votes = Counter[int]()
    for run in sorted(shared, key=counts.__getitem__)[:_RAREST]:
        earlier = holders.setdefault(run, [])
        votes.update(earlier[-_HOLDERS:])
        earlier.append(place)
    return [other for other, _ in votes.most_common(_COMPARED)]


def _suspects(notes: Sequence[Note]) -> list[int]:
    """Returns the notes whose sampled runs often occur in others too. Most stores have none."""
    # Joined, the words take far less memory, and splitting them again is quick.
    texts = [b" ".join(words(_without_labels(wording(note)))) for note in notes]
    samples = [_sample(text.split()) for text in texts]
    sampled = set[tuple[bytes, ...]]().union(*samples)
    holders = Counter[tuple[bytes, ...]]()
    for text in texts:
        holders.update(sampled.intersection(_runs_of_three(text.split())))
    suspects = []
    for place, sample in enumerate(samples):
        repeated = [run for run in sample if holders[run] > 1]
        if sample and len(repeated) * 3 >= len(sample):
            suspects.append(place)
    return suspects


def _sample(found: list[bytes]) -> set[tuple[bytes, ...]]:
    """Returns runs from all over a text, evenly spaced."""
    if len(found) < 3:
        return set(_runs_of_three(found))
    step = max(len(found) // _SAMPLES, 1)
    return {tuple(found[start : start + 3]) for start in range(0, len(found) - 2, step)}


def _without_labels(text: str) -> str:
    return text.replace("**Why:**", "").replace("**How to apply:**", "")


def _content(text: str) -> Shingles:
    return shingles(_without_labels(text))


def jaccard(first: Set[Word], second: Set[Word]) -> float:
    """Returns the share of their members that two sets have in common."""
    shared = len(first & second)
    if not shared:
        return 0.0
    return shared / (len(first) + len(second) - shared)


def _spaced(run: re.Match[str]) -> str:
    return "".join(map(_as_in_a_word, run[0]))


@cache
def _as_in_a_word(character: str) -> str:
    """Returns a space for punctuation, and a whole word for a character of an unspaced script."""
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    is_unspaced = unicodedata.east_asian_width(character) == "W" or "\u0e00" <= character < "\u0f00"
    return f" {character} " if is_unspaced else character.casefold()
