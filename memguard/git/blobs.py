"""Reads the content of files: from git's blobs, from the work tree, and from Git LFS."""

import os
import re
import stat
from collections.abc import Iterable, Iterator

from memguard import limits
from memguard.errors import AbsentError, UnreadableError
from memguard.git.runner import Git, GitError, as_input

Content = bytes | UnreadableError  # A file's bytes, or why there are none.

LACKS_CONTENT = "this clone lacks its content"
LEADS_NOWHERE = "it is a symlink that leads out of the repository, in a loop, or to no file"
_LFS_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:oid sha256:([0-9a-f]{64}))?"
_EMPTY = ("e69de29bb2d1", "473a0f4c3be8")  # These start its id in SHA-1 and in SHA-256.
_SHA256_DIGITS = 64


def is_empty(blob: str) -> bool:
    """Whether an id is that of the empty blob."""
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


def read_contents(
    git: Git, blobs: Iterable[str], limit: int = limits.FILE_BYTES
) -> Iterator[tuple[str, Content]]:
    """Each blob's id with its content, or with why it cannot be read.

    That takes one process. Only after a blob that is absent or too large are sizes asked for.
    """
    waiting = dict.fromkeys(filter(None, blobs))
    for blob, content in _read_until_obstacle(git, list(waiting), limit):
        del waiting[blob]
        yield blob, content
    sizes = blob_sizes(git, waiting)
    readable = [blob for blob in waiting if blob in sizes and sizes[blob] <= limit]
    for blob, content in _read_until_obstacle(git, readable, limit):
        del waiting[blob]
        yield blob, content
    for blob in waiting:
        if blob not in sizes:
            yield blob, AbsentError(LACKS_CONTENT)
        elif sizes[blob] > limit:
            yield blob, _too_large(sizes[blob], limit)
        else:
            raise GitError("cat-file", f"could not read {blob}".encode())


def _read_until_obstacle(git: Git, blobs: list[str], limit: int) -> Iterator[tuple[str, bytes]]:
    if not blobs:
        return
    with git.stream("cat-file", "--batch", "--buffer", stdin=as_input(blobs)) as output:
        for blob in blobs:
            *header, size = output.readline().split() or [b""]
            if header != [blob.encode(), b"blob"] or int(size) > limit:
                return
            content = output.read(int(size))
            if output.read(1) != b"\n":
                return
            yield blob, content


def blob_contents(git: Git, blobs: Iterable[str]) -> dict[str, bytes]:
    """The content of a few blobs, by id. Those that are absent or too large are left out."""
    return {blob: raw for blob, raw in read_contents(git, blobs) if isinstance(raw, bytes)}


def read_file(path: str, limit: int) -> Content:
    """Reads a file on disk. A symlink is not followed, as it might leave the repository."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return UnreadableError(LEADS_NOWHERE)
        if not stat.S_ISREG(status.st_mode):
            return UnreadableError("it is not a regular file")
        if status.st_size > limit:
            return _too_large(status.st_size, limit)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return AbsentError("it is not in the work tree")
    except OSError as error:
        return UnreadableError(str(error.strerror).lower())


def _too_large(size: int, limit: int) -> UnreadableError:
    return UnreadableError(f"it has {size:,} bytes, and the limit is {limit:,}")


def behind_pointer(content: Content, git: Git | None) -> Content:
    """What a Git LFS pointer stands for, if the clone has it. Other content comes back as it is."""
    if not (isinstance(content, bytes) and content.startswith(b"version https://git-lfs")):
        return content
    pointer = re.match(_LFS_POINTER, content)
    if pointer is None:
        return content
    if git and pointer[1]:
        name = pointer[1].decode()
        path = f"{git.common_dir}/lfs/objects/{name[:2]}/{name[2:4]}/{name}"
        stored = read_file(path, limits.FILE_BYTES)
        if not isinstance(stored, AbsentError):
            return stored
    return AbsentError("Git LFS holds its content, and only a pointer is at hand")
