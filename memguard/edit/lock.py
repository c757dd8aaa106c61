"""The lock that memguard's writers take in turn.

It is the operating system's lock on a file, so it ends with its process, however that ends.
"""

import contextlib
import os
import time
from collections.abc import Iterator

from memguard.display.terminal import step
from memguard.errors import MemguardError
from memguard.git.runner import Git

LONGEST_WAIT = 60  # seconds


@contextlib.contextmanager
def writers_lock(git: Git | None, since: int) -> Iterator[bool]:
    """Holds the lock. Yields whether another writer may have held it after `since` (`time_ns`)."""
    # An agent's sandbox may keep the git directory read-only.
    if git is None or not os.access(git.git_dir, os.W_OK):
        with _locked(_lock_file_of_user()):
            yield True
        return
    record = os.path.join(git.git_dir, "memguard-writer.time")
    with _locked(os.path.join(git.git_dir, "memguard-writer.lock")):
        last_release = _take_time(record)
        try:
            yield last_release is None or last_release >= since
        finally:
            # Without the record, as on a full disk, the next writer merely plans twice.
            with contextlib.suppress(OSError), open(record, "w") as file:
                file.write(f"{time.time_ns()}\n")


def _take_time(record: str) -> int | None:
    """Reads and empties the record, so that a writer that gets killed leaves the time unknown."""
    try:
        with open(record, "r+b") as file:
            written = file.read().strip()
            file.truncate(0)
    except FileNotFoundError:
        return 0  # Nobody has written yet.
    except OSError:
        return None
    return int(written) if written.isdigit() else None


def _lock_file_of_user() -> str:
    """The one lock for all plain folders, as the root of one depends on where a command starts."""
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else "user"  # Windows has a folder for each user.
    return os.path.join(tempfile.gettempdir(), f"memguard-writer-{user}.lock")


@contextlib.contextmanager
def _locked(path: str) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(path, timeout=LONGEST_WAIT)
    try:
        with step("waiting for another memguard to finish writing"):
            lock.acquire()
    except filelock.Timeout as error:
        raise MemguardError(
            f"nothing was written: after {LONGEST_WAIT} seconds another memguard still holds "
            f"{path}; let it finish or end it, and run this again"
        ) from error
    try:
        yield
    finally:
        lock.release()
