"""Reads many blobs with a fixed number of git processes."""

import io
from collections.abc import Iterable, Iterator
from typing import IO

from memguard import limits
from memguard.git.runner import Git, GitError, as_input

_EMPTY = ("e69de29bb2d1", "473a0f4c3be8")  # These start its id in SHA-1 and in SHA-256.
_SHA256_DIGITS = 64


def is_empty(blob: str) -> bool:
    return blob.startswith(_EMPTY)


def blob_id(content: bytes, like: str = "") -> str:
    """The id that git gives this content, in a repository whose ids look like `like`."""
    import hashlib

    algorithm = "sha256" if len(like) == _SHA256_DIGITS else "sha1"
    hasher = hashlib.new(algorithm, b"blob %d\0" % len(content), usedforsecurity=False)
    hasher.update(content)
    return hasher.hexdigest()


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """The size of each blob that this clone has."""
    wanted = dict.fromkeys(blob for blob in blobs if blob)
    if not wanted:
        return {}
    try:
        listing = git.run("cat-file", "--batch-check", "--buffer", stdin=as_input(wanted))
    except GitError:
        # In a partial clone, some versions of git give up at the first absent blob.
        listing = git.run("cat-file", "--batch-check", "--batch-all-objects", "--unordered")
    rows = (line.split() for line in listing.decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob" and row[0] in wanted}


def read_blobs(
    git: Git, sizes: dict[str, int], limit: int = limits.FILE_BYTES
) -> Iterator[tuple[str, bytes]]:
    """The id and content of each blob that `blob_sizes` found, but for those over the limit."""
    wanted = {blob: size for blob, size in sizes.items() if size <= limit}
    if not wanted:
        return
    with git.stream("cat-file", "--batch", "--buffer", lines=wanted) as output:
        yield from _contents_in(output, wanted)


def read_present_blobs(git: Git, sizes: dict[str, int], limit: int) -> Iterator[tuple[str, bytes]]:
    """Like `read_blobs`, for the files of a snapshot.

    Every commit of a note needs its last version, which is not worth importing GitPython for.
    """
    if not sizes or sum(sizes.values()) > limit:
        return read_blobs(git, sizes, limit)
    output = git.run("cat-file", "--batch", "--buffer", stdin=as_input(sizes))
    return _contents_in(io.BytesIO(output), sizes)


def _contents_in(output: IO[bytes], sizes: dict[str, int]) -> Iterator[tuple[str, bytes]]:
    for blob, size in sizes.items():
        header = output.readline()
        content = output.read(size)
        if not header.startswith(blob.encode()) or output.read(1) != b"\n":
            raise GitError("cat-file", f"could not read {blob}".encode())
        yield blob, content


def blob_contents(git: Git, blobs: Iterable[str]) -> dict[str, bytes]:
    """A few blobs by id. Those that are absent or too large are left out."""
    return dict(read_blobs(git, blob_sizes(git, blobs)))
