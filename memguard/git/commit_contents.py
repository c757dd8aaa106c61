"""What some commits, or the uncommitted change, did to files. Nothing is ever fetched."""

import contextlib
from collections.abc import Collection, Mapping

from memguard.git.blobs import read_contents
from memguard.git.diffs import differences
from memguard.git.history import History
from memguard.git.runner import GitError

UNCOMMITTED = ""  # In the place of a commit's id.
_LARGEST_FILE = 500_000  # In bytes.


class Contents:
    """The files that commits changed. A merge has what differs from all of its parents."""

    def __init__(self, history: History, paths: Mapping[str, Collection[str]]) -> None:
        """Reads these commits, and the given files of each, with two git processes in all."""
        self._snapshot, git = history.snapshot, history.snapshot.git
        assert git is not None
        self._blobs: dict[str, dict[str, tuple[str, str]]] = {commit: {} for commit in paths}
        with contextlib.suppress(GitError):  # A partial clone may lack even the trees.
            for pending in history.pending_changes if UNCOMMITTED in paths else ():
                self._blobs[UNCOMMITTED][pending.path] = "".join(pending.old[:1]), pending.new
            commits = [commit for commit in paths if commit != UNCOMMITTED]
            for one in differences(git, commits) if commits else ():
                self._blobs[one.commit][one.path] = "".join(one.old[:1]), one.new
        pairs = (self._blobs[commit].get(path, ()) for commit in paths for path in paths[commit])
        wanted = {blob for pair in pairs for blob in pair}
        self._read = dict(read_contents(git, wanted, _LARGEST_FILE))

    def added(self, commit: str) -> list[str]:
        return [path for path, (old, _) in self._blobs[commit].items() if not old]

    def versions(self, commit: str, path: str) -> tuple[bytes, bytes]:
        """Returns a file before and after. Both are empty if it is unchanged or cannot be read."""
        changed = self._blobs[commit]
        old, new = (self._read.get(blob, b"") for blob in changed.get(path, ("", "")))
        if commit == UNCOMMITTED and path in changed and path in self._snapshot.files:
            [(_, new)] = self._snapshot.read_many([path], _LARGEST_FILE)  # It may have no blob.
        return (old, new) if isinstance(old, bytes) and isinstance(new, bytes) else (b"", b"")
