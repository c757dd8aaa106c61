"""Reads many blobs with a fixed number of git processes."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO

from memguard.repo.git import Git, GitError

_HELD_BYTES = 16_000_000


def blob_sizes(git: Git, ids: Iterable[str]) -> dict[str, int]:
    """The size of each blob that this clone has."""
    wanted = dict.fromkeys(ids)
    if not wanted:
        return {}
    try:
        listing = git.run("cat-file", "--batch-check", "--buffer", stdin=_lines(wanted))
    except GitError:
        # In a partial clone, some versions of git give up at the first absent blob.
        listing = git.run("cat-file", "--batch-check", "--batch-all-objects", "--unordered")
    rows = (line.split() for line in listing.decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob" and row[0] in wanted}


def read_blobs(git: Git, sizes: dict[str, int]) -> Iterator[tuple[str, bytes]]:
    """The id and content of each blob that `blob_sizes` found."""
    if not sizes:
        return
    command, ids = ("cat-file", "--batch", "--buffer"), _lines(sizes)
    source: AbstractContextManager[IO[bytes]]
    if sum(sizes.values()) < _HELD_BYTES:
        source = nullcontext(io.BytesIO(git.run(*command, stdin=ids)))
    else:
        source = git.stream(*command, stdin=ids)
    with source as output:
        for blob, size in sizes.items():
            header, content = output.readline(), output.read(size)
            if not header.startswith(blob.encode()) or output.read(1) != b"\n":
                raise GitError("cat-file", f"could not read {blob}".encode())
            yield blob, content


def _lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in ids).encode()
