"""Whether any source file still has a word.

Reading all of the source takes seconds, so it is cut into batches of neighbouring files, and each
batch's words are cached by the blobs in it. A commit then costs the batches that it touches.
"""

import base64
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from memguard import limits
from memguard.errors import AbsentError
from memguard.git.cache import digest
from memguard.git.snapshot import Content, Snapshot
from memguard.stale.flags import flags_used_in
from memguard.stale.source import is_code, keeps_names_alive, words_of

# On average. Small batches are quick to read again, but each has to be looked up.
_FILES_IN_A_BATCH = 12
_FILES_IN_A_BATCH_OF_A_LARGE_TREE = 48
_LARGE_TREE = 10_000


class Absence(NamedTuple):
    names: set[str]
    gap: str  # Why some of them may be there after all.


class _Batches(NamedTuple):
    by_key: dict[str, list[str]]
    loose: list[str]  # These files have no blob yet, so nothing is cached about them.


def absent_from_source(snapshot: Snapshot, names: Iterable[str]) -> Absence:
    """The names that no source file has, neither in its text nor as its own name.

    Words are compared by checksum, so about one absent name in ten thousand passes for present.
    """
    wanted = {crc32(name.encode()): name for name in names}
    if not wanted:
        return Absence(set(), "")
    batches = _cut_into_batches(snapshot, keeps_names_alive)
    unread = list(batches.loose)
    for _, checksums, lacking in _vocabularies(snapshot, batches):
        unread += lacking
        wanted = {key: name for key, name in wanted.items() if not _holds(checksums, key)}
        if not wanted:
            return Absence(set(), "")
    words, lacking = _words_in(snapshot.read_many(unread, limits.SOURCE_BYTES))
    stems = {path.rpartition("/")[2].partition(".")[0] for path in snapshot.files}
    absent = {name for name in wanted.values() if name.encode() not in words} - stems
    return Absence(absent, "this clone lacks the content of some source files" if lacking else "")


def found_in_code(snapshot: Snapshot, texts: set[str]) -> set[str]:
    """Those of the texts that some file of code has. It is slow, so it is for a few texts."""
    if not texts:
        return set()
    batches = _cut_into_batches(snapshot, is_code)

    def search(questions: list[str]) -> dict[str, bool]:
        answers: dict[str, bool] = {}
        for key, asked in _by_batch(questions).items():
            code = _joined(_read_batch(snapshot, batches.by_key[key], is_code))
            answers |= {f"{key} {text}": text.encode() in code for text in asked}
        return answers

    questions = [f"{key} {text}" for key in batches.by_key for text in texts]
    answers = snapshot.cache.get_or_compute("code has", questions, search)
    found = {question.partition(" ")[2] for question, is_there in answers.items() if is_there}
    loose_code = _joined(snapshot.read_many(batches.loose, limits.SOURCE_BYTES))
    return found | {text for text in texts if text.encode() in loose_code}


def code_files_with(snapshot: Snapshot, words: set[str]) -> dict[str, set[str]]:
    """The files of code that may have some of the words, each with those words."""
    if not words:
        return {}
    batches = _cut_into_batches(snapshot, keeps_names_alive)
    wanted = {word: crc32(word.encode()) for word in words}
    # Nothing is known about a file that has no blob, or whose blob the clone lacks.
    files = {path: set(words) for path in batches.loose}
    questions = []
    for key, checksums, lacking in _vocabularies(snapshot, batches):
        files |= {path: set(words) for path in lacking}
        questions += [f"{key} {word}" for word in words if _holds(checksums, wanted[word])]

    def search(unknown: list[str]) -> dict[str, list[str]]:
        answers: dict[str, list[str]] = {question: [] for question in unknown}
        for key, asked in _by_batch(unknown).items():
            code = filter(is_code, batches.by_key[key])
            for path, content in snapshot.read_stored(code, limits.SOURCE_BYTES):
                for word in asked:
                    if isinstance(content, bytes) and word.encode() in content:
                        answers[f"{key} {word}"].append(path)
        return answers

    for question, paths in snapshot.cache.get_or_compute("files with", questions, search).items():
        for path in paths:
            files.setdefault(path, set()).add(question.partition(" ")[2])
    return {path: found for path, found in files.items() if is_code(path)}


def _by_batch(questions: list[str]) -> dict[str, list[str]]:
    """A question is the key of a batch, a space and a text. This gives each batch's texts."""
    texts: dict[str, list[str]] = {}
    for question in questions:
        key, _, text = question.partition(" ")
        texts.setdefault(key, []).append(text)
    return texts


def _cut_into_batches(snapshot: Snapshot, is_wanted: Callable[[str], bool]) -> _Batches:
    """A path alone decides whether a batch ends at it, so a new file changes only its own batch.

    Batches hold files of every kind: asking `is_wanted` about each would cost more than the rest.
    """
    stored = dict(snapshot.files)
    loose = []
    for path in snapshot.without_blob:
        del stored[path]
        if is_wanted(path) and path not in snapshot.symlinks:
            loose.append(path)
    paths, blobs = list(stored), list(stored.values())
    size = _FILES_IN_A_BATCH if len(paths) < _LARGE_TREE else _FILES_IN_A_BATCH_OF_A_LARGE_TREE
    starts = [
        place
        for place, path in enumerate(paths)
        if crc32(path.encode("utf-8", "replace")) % size == 0
    ]
    by_key = {}
    for start, end in pairwise([0, *starts, len(paths)]):
        by_key[digest("\0".join(paths[start:end] + blobs[start:end]))] = paths[start:end]
    return _Batches(by_key, loose)


def _read_batch(
    snapshot: Snapshot, paths: list[str], is_wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Content]]:
    wanted = [path for path in paths if is_wanted(path) and path not in snapshot.symlinks]
    return snapshot.read_stored(wanted, limits.SOURCE_BYTES)


def _vocabularies(
    snapshot: Snapshot, batches: _Batches
) -> Iterator[tuple[str, "array[int]", list[str]]]:
    """Each batch's key, sorted checksums and files that the clone lacks. Cached ones come first."""
    known = snapshot.cache.get("vocabulary", batches.by_key)
    for key, (packed, lacking) in known.items():
        yield key, array("I", base64.b64decode(packed)), lacking
    fresh = {}
    try:
        for key, paths in batches.by_key.items():
            if key not in known:
                words, lacking = _words_in(_read_batch(snapshot, paths, keeps_names_alive))
                checksums = array("I", sorted(map(crc32, words)))
                fresh[key] = (base64.b64encode(checksums).decode(), lacking)
                yield key, checksums, lacking
    finally:
        # The search stops as soon as all names are found, and what it has read by then is kept.
        snapshot.cache.put("vocabulary", fresh)


def _words_in(files: Iterable[tuple[str, Content]]) -> tuple[set[bytes], list[str]]:
    words: set[bytes] = set()
    lacking = []
    for path, content in files:
        if isinstance(content, AbsentError):
            lacking.append(path)
        elif isinstance(content, bytes) and b"\0" not in content[:8000]:  # As git tells binaries.
            words.update(words_of(content), flags_used_in(path, content))
    return words, lacking


def _holds(checksums: "array[int]", wanted: int) -> bool:
    place = bisect_left(checksums, wanted)
    return place < len(checksums) and checksums[place] == wanted


def _joined(files: Iterable[tuple[str, Content]]) -> bytes:
    return b"\0".join(content for _, content in files if isinstance(content, bytes))
