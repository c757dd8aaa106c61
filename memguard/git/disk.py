"""Reads a file of the work tree, and says why if it cannot."""

import os
import stat

from memguard.errors import AbsentError, UnreadableError

LEADS_NOWHERE = "it is a symlink that leads out of the repository, in a loop, or to no file"


def read_file(path: str, limit: int) -> bytes | UnreadableError:
    """A symlink is not followed: only a snapshot knows whether it stays inside the repository."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return UnreadableError(LEADS_NOWHERE)
        if not stat.S_ISREG(status.st_mode):
            return UnreadableError("it is not a regular file")
        if status.st_size > limit:
            return too_large(status.st_size, limit)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return AbsentError("it is not in the work tree")
    except OSError as error:
        return UnreadableError(str(error.strerror).lower())


def too_large(size: int, limit: int) -> UnreadableError:
    return UnreadableError(f"it has {size:,} bytes, and the limit is {limit:,}")
