"""What one commit, or the uncommitted change, said and did. Nothing is ever fetched."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from memguard.git.blobs import Content, read_contents
from memguard.git.diffs import Difference, differences
from memguard.git.history import FileChange, History
from memguard.git.runner import GitError

_LARGEST_FILE = 500_000  # In bytes.


class Versions(NamedTuple):
    """A file before and after. A side without the file is empty, and both are if one is unread."""

    path: str
    old: bytes = b""
    new: bytes = b""


class Contents:
    """The files and the message of a commit. A merge has what differs from all of its parents."""

    def __init__(
        self, history: History, commit: str = "", changes: Sequence[Difference | FileChange] = ()
    ) -> None:
        """Without a commit, it is the change that the snapshot makes beyond its commits."""
        assert history.snapshot.git is not None
        self._snapshot, self._git, self._commit = history.snapshot, history.snapshot.git, commit
        self._read: dict[str, Content] = {}
        if not changes:
            with contextlib.suppress(GitError):  # A partial clone may lack even the trees.
                changes = (
                    list(differences(self._git, [commit])) if commit else history.pending_changes
                )
        self._blobs = {one.path: (one.old[0] if one.old else "", one.new) for one in changes}
        self.added = [path for path, (old, _) in self._blobs.items() if not old]

    @classmethod
    def of_many(cls, history: History, paths: dict[str, set[str]]) -> dict[str, "Contents"]:
        """Reads several commits, and the given files of each, with two git processes in all."""
        git = history.snapshot.git
        assert git is not None
        changes: dict[str, list[Difference]] = {commit: [] for commit in paths}
        with contextlib.suppress(GitError):  # Each is then read by itself.
            for one in list(differences(git, list(paths))):
                changes[one.commit].append(one)
        found = {commit: cls(history, commit, changes[commit]) for commit in paths}
        pairs = (found[commit]._blobs.get(path, ()) for commit in paths for path in paths[commit])
        read = dict(read_contents(git, {blob for pair in pairs for blob in pair}, _LARGEST_FILE))
        for contents in found.values():
            contents._read = read
        return found

    def message_body(self) -> str:
        """The commit's message below its subject."""
        if not self._commit:
            return ""
        flags = ("--no-walk", "--format=%b", "--encoding=UTF-8")
        output = self._git.call("rev-list", *flags, self._commit, "--", allow=(0, 128))
        # The first line is git's own, and gives the id.
        return output.decode(errors="replace").partition("\n")[2].strip()

    def versions(self, path: str) -> Versions:
        """Both versions of a file. They are empty if it is unchanged."""
        blobs = self._blobs.get(path, ("", ""))
        contents = self._read
        if any(blob and blob not in contents for blob in blobs):
            contents = dict(read_contents(self._git, blobs, _LARGEST_FILE))
        old, new = (contents.get(blob, b"") for blob in blobs)
        if not self._commit and path in self._blobs and path in self._snapshot.files:
            [(_, new)] = self._snapshot.read_many([path], _LARGEST_FILE)  # It may have no blob.
        if isinstance(old, bytes) and isinstance(new, bytes):
            return Versions(path, old, new)
        return Versions(path)
