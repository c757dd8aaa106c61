"""What one commit, or one change under review, said and did. Nothing is ever fetched."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.git.blobs import Content, read_contents
from memguard.git.change import Change
from memguard.git.diffs import Difference, differences
from memguard.git.history import FileChange, History
from memguard.git.runner import Git, GitError

_LARGEST_FILE = 500_000  # In bytes.


class Versions(NamedTuple):
    """A file before and after. A side without the file is empty, and both are if one is unread."""

    path: str
    old: bytes = b""
    new: bytes = b""


class Contents:
    """The files and the message of a commit. A merge has what differs from all of its parents."""

    def __init__(self, history: History, commit: str = "") -> None:
        """Without a commit, it is the change that the snapshot makes beyond its commits."""
        assert history.snapshot.git is not None
        self._snapshot, self._git, self._commit = history.snapshot, history.snapshot.git, commit
        changes: list[Difference] | list[FileChange] = []
        with contextlib.suppress(GitError):  # A partial clone may lack even the trees.
            changes = list(differences(self._git, [commit])) if commit else history.pending_changes
        self._blobs = {one.path: (one.old[0] if one.old else "", one.new) for one in changes}
        self.added = [path for path, (old, _) in self._blobs.items() if not old]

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
        contents = dict(read_contents(self._git, blobs, _LARGEST_FILE))
        old, new = (contents.get(blob, b"") for blob in blobs)
        if not self._commit and path in self._blobs and path in self._snapshot.files:
            new = dict(self._snapshot.read_many([path], _LARGEST_FILE))[
                path
            ]  # It may have no blob.
        return (
            Versions(path, old, new)
            if isinstance(old, bytes) and isinstance(new, bytes)
            else Versions(path)
        )


class CommitContents:  # OBSOLETE
    """The files and the message of a commit. A merge has what differs from all of its parents."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._commit = commit
        try:
            files = [file for file in differences(git, [commit]) if not file.is_submodule]
        except GitError:  # A partial clone may lack even the trees.
            files = []
        self._blobs = {file.path: (file.old[0] if file.old else "", file.new) for file in files}
        self.added = [file.path for file in files if not file.old]

    def message_body(self) -> str:
        """The commit's message below its subject."""
        flags = ("--no-walk", "--format=%b", "--encoding=UTF-8")
        output = self._git.call("rev-list", *flags, self._commit, "--", allow=(0, 128))
        # The first line is git's own, and gives the id.
        return output.decode(errors="replace").partition("\n")[2].strip()

    def versions(self, paths: Iterable[str]) -> Iterator[Versions]:
        """Both versions of each of these files that the commit changes."""
        pairs = {path: self._blobs[path] for path in paths if path in self._blobs}
        blobs = (blob for pair in pairs.values() for blob in pair)
        contents = dict(read_contents(self._git, blobs, _LARGEST_FILE))
        for path, (old, new) in pairs.items():
            yield _versions(path, contents.get(old, b""), contents.get(new, b""))


class ChangeContents:
    """The same for the difference between two snapshots, of which one may not be committed."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self.added = sorted(change.added)

    def message_body(self) -> str:
        return ""

    def versions(self, paths: Iterable[str]) -> Iterator[Versions]:
        wanted = [path for path in paths if path in self._change.touched]
        before, after = (
            dict(side.read_many(side.files.keys() & wanted, _LARGEST_FILE))
            for side in (self._change.base, self._change.snapshot)
        )
        for path in wanted:
            yield _versions(path, before.get(path, b""), after.get(path, b""))


def _versions(path: str, old: Content, new: Content) -> Versions:
    if isinstance(old, bytes) and isinstance(new, bytes):
        return Versions(path, old, new)
    return Versions(path)
