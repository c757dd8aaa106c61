"""Searches all of the source for words.

Reading all of the source takes seconds, so it is cut into batches of neighbouring files, and each
batch's words are cached by the blobs in it. A commit then costs the batches that it touches.
"""

from array import array
from binascii import a2b_base64, b2a_base64
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from memguard import limits
from memguard.errors import AbsentError
from memguard.git.blobs import Content
from memguard.git.cache import digest
from memguard.git.snapshot import Snapshot
from memguard.stale.flags import flags_used_in
from memguard.stale.source import (
    LACKS_SOURCE,
    is_binary,
    is_code,
    keeps_names_alive,
    without_comments,
    words_of,
)

# On average. Small batches are quick to read again, but each has to be looked up.
_FILES_IN_A_BATCH = 4
_FILES_IN_A_BATCH_OF_A_LARGE_TREE = 48
_LARGE_TREE = 10_000
_STEPS_OF_A_SEARCH = 10  # A binary search costs as much as going through so many numbers.
_ONLY_IN_COMMENTS = b"#"  # A vocabulary has such a word twice: as it is, and with this before it.

# Given a path, its content and some texts, this gives what the file says about each.
Reader = Callable[[str, bytes, list[str]], dict[str, list[str]]]
_Filter = Callable[[str], bool]
_Results = dict[str, dict[str, list[str]]]  # By text and path.


class Absence(NamedTuple):
    """Names that the snapshot lacks."""

    names: set[str]
    gap: str  # Why some of them may be there after all.


class _Index(NamedTuple):
    batches: dict[str, list[str]]  # The paths, by a digest of them and their blobs.
    loose: list[str]  # These files have no blob yet, so nothing is cached about them.
    # For each batch read so far, the sorted checksums of its words and the files that are absent.
    vocabularies: dict[str, tuple["array[int]", list[str]]]


_INDEXES: WeakKeyDictionary[Snapshot, _Index] = WeakKeyDictionary()


def absent_from_source(
    snapshot: Snapshot, names: Iterable[str], *, comments_count: bool = False
) -> Absence:
    """Returns the names that no source file has, neither in its code nor as its own name.

    Words are compared by checksum, so about one absent name in ten thousand passes for present.
    """
    wanted = {crc32(name.encode()): name for name in names}
    if not wanted:
        return Absence(set(), "")

    def strike_off(checksums: "array[int]") -> None:
        for checksum in _among(checksums, wanted):
            marked = crc32(_ONLY_IN_COMMENTS + wanted[checksum].encode())
            if comments_count or not _among(checksums, [marked]):
                del wanted[checksum]

    unread = list(filter(keeps_names_alive, _index_of(snapshot).loose))
    for _, checksums, lacking in _vocabularies(snapshot):
        unread += lacking
        strike_off(checksums)
        if not wanted:
            return Absence(set(), "")
    checksums, lacking = _vocabulary_of(snapshot.read_many(unread, limits.SOURCE_BYTES))
    strike_off(checksums)
    stems = {path.rpartition("/")[2].partition(".")[0] for path in snapshot.files}
    return Absence(set(wanted.values()) - stems, LACKS_SOURCE if lacking else "")


def found_in_code(snapshot: Snapshot, texts: set[str], *, or_settings: bool = False) -> set[str]:
    """Returns those of the texts that some file of code has, or else of settings if asked."""

    def read(path: str, content: bytes, asked: list[str]) -> dict[str, list[str]]:
        return {text: [] for text in asked if text.encode() in content}

    topic, is_read = ("source has", keeps_names_alive) if or_settings else ("code has", is_code)
    found, _ = read_code_with(snapshot, texts, topic, read, is_read)
    return {text for text, files in found.items() if files}


def read_code_with(
    snapshot: Snapshot, texts: set[str], topic: str, read: Reader, is_read: _Filter = is_code
) -> tuple[_Results, str]:
    """Returns what `read` finds for each text in each file of code, and why there may be more.

    Only batches that have a text's longest word are read. The results are cached under `topic`, in
    one value for each batch that grows as texts are asked for.
    """
    if not texts:
        return {}, ""
    wanted: dict[int, list[str]] = {}
    for text in texts:
        word = max(words_of(text.encode()), key=len, default=b"")
        wanted.setdefault(crc32(word), []).append(text)
    unread = list(_index_of(snapshot).loose)
    held = {}
    for key, checksums, lacking in _vocabularies(snapshot):
        unread += lacking
        if among := _among(checksums, wanted):
            held[key] = [text for checksum in among for text in wanted[checksum]]

    absent = []

    def by_text(files: Iterable[tuple[str, Content]], asked: list[str]) -> _Results:
        results: _Results = {text: {} for text in asked}
        for path, content in files:
            if isinstance(content, AbsentError):
                absent.append(path)
            elif isinstance(content, bytes):
                for text, result in read(path, content, asked).items():
                    results[text][path] = result
        return results

    known: dict[str, _Results] = snapshot.cache.get(topic, held)
    fresh = {}
    for key, asked in held.items():
        earlier = known.get(key, {})
        if unknown := [text for text in asked if text not in earlier]:
            fresh[key] = earlier | by_text(_read_batch(snapshot, key, is_read), unknown)
    snapshot.cache.put(topic, fresh)
    found = by_text(snapshot.read_many(filter(is_read, unread), limits.SOURCE_BYTES), list(texts))
    for results in (known | fresh).values():
        for text in texts.intersection(results):
            found[text].update(results[text])
    return found, LACKS_SOURCE if absent else ""


def _index_of(snapshot: Snapshot) -> _Index:
    """Returns the snapshot's files in batches.

    A path alone decides whether a batch ends at it, so a new file changes only its own batch.
    Batches hold files of every kind, as sorting those out would cost more than the rest.
    """
    if snapshot not in _INDEXES:
        loose = snapshot.without_blob
        # The base of a change lists the changed files last, and would share no batch with them.
        paths = sorted(path for path in snapshot.files if path not in loose)
        blobs = list(map(snapshot.files.__getitem__, paths))
        size = _FILES_IN_A_BATCH if len(paths) < _LARGE_TREE else _FILES_IN_A_BATCH_OF_A_LARGE_TREE
        starts = [
            place
            for place, path in enumerate(paths)
            if crc32(path.encode("utf-8", "replace")) % size == 0
        ]
        batches = {
            digest("\0".join(paths[start:end] + blobs[start:end])): paths[start:end]
            for start, end in pairwise([0, *starts, len(paths)])
        }
        _INDEXES[snapshot] = _Index(batches, list(loose - snapshot.symlinks), {})
    return _INDEXES[snapshot]


def _read_batch(
    snapshot: Snapshot, key: str, is_wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Content]]:
    paths = _index_of(snapshot).batches[key]
    wanted = [path for path in paths if is_wanted(path) and path not in snapshot.symlinks]
    return snapshot.read_stored(wanted, limits.SOURCE_BYTES)


def _vocabularies(snapshot: Snapshot) -> Iterator[tuple[str, "array[int]", list[str]]]:
    """Yields each batch's key, sorted checksums and absent files. Cached batches come first."""
    batches, _, known = _index_of(snapshot)
    cached = snapshot.cache.get("vocabulary", [key for key in batches if key not in known])
    for key, (packed, lacking) in cached.items():
        known[key] = array("I", a2b_base64(packed)), lacking
    for key, (checksums, lacking) in known.items():
        yield key, checksums, lacking
    fresh = {}
    try:
        for key in batches:
            if key not in known:
                checksums, lacking = _vocabulary_of(_read_batch(snapshot, key, keeps_names_alive))
                known[key] = checksums, lacking
                fresh[key] = b2a_base64(checksums, newline=False).decode(), lacking
                yield key, checksums, lacking
    finally:
        # The search stops as soon as all names are found, and what it has read by then is kept.
        snapshot.cache.put("vocabulary", fresh)


def _vocabulary_of(files: Iterable[tuple[str, Content]]) -> tuple["array[int]", list[str]]:
    """Returns the sorted checksums of the files' words, and the files that are absent."""
    words: set[bytes] = set()
    in_code: set[bytes] = set()
    lacking = []
    for path, content in files:
        if isinstance(content, AbsentError):
            lacking.append(path)
        elif isinstance(content, bytes) and not is_binary(content):
            words.update(words_of(content))
            # Many parsers make a flag from a plain name, and then only a comment spells it.
            in_code.update(words_of(without_comments(path, content)), flags_used_in(path, content))
    marked = {_ONLY_IN_COMMENTS + word for word in words - in_code}
    return array("I", sorted(set(map(crc32, words | in_code | marked)))), lacking


def _among(checksums: "array[int]", wanted: Collection[int]) -> list[int]:
    """Returns those of the wanted numbers that a sorted array has."""
    last = len(checksums) - 1
    if last < _STEPS_OF_A_SEARCH * len(wanted):
        return list(filter(wanted.__contains__, checksums))
    return [
        number for number in wanted if checksums[bisect_left(checksums, number, 0, last)] == number
    ]
