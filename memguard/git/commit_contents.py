"""What one commit, or one change under review, said and did. Nothing is ever fetched."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.errors import AbsentError
from memguard.git.blobs import LACKS_CONTENT as LACKS_CONTENT  # MOVED
from memguard.git.blobs import Content, read_contents
from memguard.git.change import Change
from memguard.git.diffs import differences
from memguard.git.runner import Git, GitError
from memguard.git.snapshot import Snapshot

LARGEST_FILE = 500_000  # In bytes.
_TOO_LARGE = "it is too large to compare"


class Versions(NamedTuple):
    """A file before and after. A side on which there is no such file is empty."""

    path: str
    old: bytes = b""
    new: bytes = b""
    gap: str = ""  # Why the two could not be read.


class CommitContents:
    """For a merge, it has only what differs from all of the parents."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._commit = commit
        try:
            files = [file for file in differences(git, [commit]) if not file.is_submodule]
        except GitError:  # A partial clone may lack even the trees.
            files = []
        self._blobs = {file.path: (file.old[0] if file.old else "", file.new) for file in files}
        self.added = [file.path for file in files if not file.old]
        self.deleted = [file.path for file in files if not file.new]
        self.edited = [file.path for file in files if file.old and file.new]

    def message_body(self) -> str:
        """The commit's message below its subject."""
        flags = ("--no-walk", "--format=%b", "--encoding=UTF-8")
        output = self._git.call("rev-list", *flags, self._commit, "--", allow=(0, 128))
        # The first line is git's own, and gives the id.
        return output.decode(errors="replace").partition("\n")[2].strip()

    def versions(self, paths: Iterable[str]) -> Iterator[Versions]:
        blobs_by_path = {path: self._blobs[path] for path in paths if path in self._blobs}
        blobs = (blob for pair in blobs_by_path.values() for blob in pair)
        contents: dict[str, Content] = {"": b""}
        contents.update(read_contents(self._git, blobs, LARGEST_FILE))
        for path, (old_blob, new_blob) in blobs_by_path.items():
            old, new = contents[old_blob], contents[new_blob]
            if isinstance(old, bytes) and isinstance(new, bytes):
                yield Versions(path, old, new)
            elif isinstance(old, AbsentError) or isinstance(new, AbsentError):
                yield Versions(path, gap=LACKS_CONTENT)
            else:
                yield Versions(path, gap=_TOO_LARGE)


class ChangeContents:
    """The same for the difference between two snapshots, of which one may not be committed."""

    def __init__(self, change: Change) -> None:
        self._change = change
        written = change.touched - change.gone_from_base
        self.added = sorted(written - change.base.files.keys())
        self.deleted = sorted(change.gone_from_base)
        self.edited = sorted(written & change.base.files.keys())

    def message_body(self) -> str:
        return ""

    def versions(self, paths: Iterable[str]) -> Iterator[Versions]:
        wanted = [path for path in paths if path in self._change.touched]
        before, after = _read(self._change.base, wanted), _read(self._change.snapshot, wanted)
        for path in wanted:
            old, new = before.get(path, b""), after.get(path, b"")
            if isinstance(old, str):
                yield Versions(path, gap=old)
            elif isinstance(new, str):
                yield Versions(path, gap=new)
            else:
                yield Versions(path, old, new)


Contents = CommitContents | ChangeContents


def _read(snapshot: Snapshot, paths: list[str]) -> dict[str, bytes | str]:
    """The content of each file that the snapshot has, or why it cannot be read."""
    present = [path for path in paths if path in snapshot.files]
    return {
        path: content if isinstance(content, bytes) else str(content)
        for path, content in snapshot.read_many(present, LARGEST_FILE)
    }
