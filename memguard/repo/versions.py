"""The contents that files once had and have no longer."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memguard.basics import limits
from memguard.repo.blobs import blob_sizes, read_blobs
from memguard.repo.change import Change
from memguard.repo.history import PENDING, Commit, History, changes
from memguard.repo.snapshot import Snapshot, at_commit

_LONG_AGO = 2**40


class Version(NamedTuple):
    path: str
    blob: str
    born: int  # the place of the commit that wrote it, as `History.place` counts
    ended: Commit  # it replaced or deleted it


class Versions:
    def __init__(self, history: History, is_wanted: Callable[[str], bool]) -> None:
        self._git = history.snapshot.git
        self.by_path: dict[str, list[Version]] = {}  # the newest first
        self.by_birth: dict[int, list[Version]] = {}
        self.in_base: list[Version] = []  # what the snapshot changes of its base
        self.gap = ""
        self._sizes: dict[str, int] = {}
        snapshot, base = history.snapshot, history.base
        diff = history.start_diff()
        changed = uncommitted = _blobs(base, diff(), is_wanted)
        if snapshot.git and snapshot.is_local and base.commit not in snapshot.tips[:1]:
            last = at_commit(snapshot.git, next(iter(snapshot.tips), None))
            uncommitted = _blobs(last, Change(snapshot, (last,)).touched, is_wanted)
        ends = {path: (blob, PENDING) for path, blob in uncommitted.items() if snapshot.is_local}
        for commit, fields in history.log:
            for status, path, old, _ in changes(fields):
                if end := ends.pop(path, None):
                    self._add(Version(path, end[0], commit.rank, end[1]))
                if status != "A" and is_wanted(path):
                    ends[path] = old, commit
        for path, (blob, commit) in ends.items():
            self._add(Version(path, blob, _LONG_AGO, commit))
        for path, blob in changed.items():
            logged = (one for one in self.by_path.get(path, ()) if one.blob == blob)
            self.in_base.append(next(logged, Version(path, blob, _LONG_AGO, PENDING)))

    def read(self, versions: Iterable[Version]) -> Iterator[tuple[Version, bytes]]:
        """Leaves out large files, such as bundles, and whatever this clone lacks."""
        by_blob: dict[str, list[Version]] = {}
        for version in versions:
            by_blob.setdefault(version.blob, []).append(version)
        if self._git is None:
            return
        self._sizes |= blob_sizes(self._git, by_blob.keys() - self._sizes.keys())
        if by_blob.keys() - self._sizes.keys():
            self.gap = "this clone lacks objects of its history"
        sizes = {blob: self._sizes[blob] for blob in by_blob if blob in self._sizes}
        small = {blob: size for blob, size in sizes.items() if size <= limits.SOURCE_BYTES}
        for blob, content in read_blobs(self._git, small):
            yield from ((version, content) for version in by_blob[blob])

    def _add(self, version: Version) -> None:
        self.by_path.setdefault(version.path, []).append(version)
        self.by_birth.setdefault(version.born, []).append(version)


def _blobs(
    base: Snapshot, paths: Iterable[str], is_wanted: Callable[[str], bool]
) -> dict[str, str]:
    return {path: base.files[path] for path in paths if path in base.files and is_wanted(path)}
