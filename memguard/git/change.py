"""What a commit or pull request changes."""

from collections.abc import Collection
from functools import cached_property

from memguard.git.blobs import blob_id
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot, at_commit, staged_and_head


class Change:
    """The difference between a snapshot and every one of its parents.

    What a merge only takes over from one side is no part of it.
    """

    def __init__(self, snapshot: Snapshot, parents: tuple[Snapshot, ...]) -> None:
        self.snapshot = snapshot
        self.parents = parents
        self.base = parents[0]

    @cached_property
    def added(self) -> set[str]:
        return set(self.snapshot.files).difference(*(parent.files for parent in self.parents))

    @cached_property
    def deleted(self) -> set[str]:
        return self.gone_from_base.intersection(*(parent.files for parent in self.parents[1:]))

    @cached_property
    def written(self) -> set[str]:
        """The files that were added or edited."""
        others = (self._written_since(parent) for parent in self.parents[1:])
        return self._written_since_base.intersection(*others)

    @cached_property
    def touched(self) -> set[str]:
        """Every file that differs from the first parent, in a merge too."""
        return self.gone_from_base | self._written_since_base

    @cached_property
    def moved_with_an_index(self) -> dict[str, str]:
        """The old path of each file whose whole folder, with its MEMORY.md, has a new name."""
        moved: dict[str, str] = {}
        for old_folder in _folders_with_an_index(self.deleted):
            gone = [path for path in self.deleted if path.startswith(old_folder)]
            pairings = []
            for new_folder in _folders_with_an_index(self.added):
                pairs = {new_folder + path.removeprefix(old_folder): path for path in gone}
                pairings.append({new: old for new, old in pairs.items() if new in self.added})
            if pairings:
                likeliest = max(pairings, key=len)
                moved.update(likeliest)
        return moved

    @cached_property
    def gone_from_base(self) -> set[str]:
        if self.base is self.snapshot:
            return set()
        return self.base.files.keys() - self.snapshot.files.keys()

    @cached_property
    def _written_since_base(self) -> set[str]:
        return self._written_since(self.base)

    def _written_since(self, parent: Snapshot) -> set[str]:
        snapshot = self.snapshot
        if parent is snapshot:
            return set()
        written = {path for path, blob in snapshot.files.items() if parent.files.get(path) != blob}
        # An edit in the work tree may have taken a file back to what the parent has.
        for path, content in snapshot.read_many(written & snapshot.edited & parent.files.keys()):
            old = parent.files[path]
            if isinstance(content, bytes) and blob_id(content, like=old) == old:
                written.remove(path)
        # `files` has the staged blob of an edited file, so the comparison above missed these.
        for path in snapshot.edited:
            if parent.files.get(path) == snapshot.files[path]:
                written.add(path)
        return written


def _folders_with_an_index(paths: Collection[str]) -> list[str]:
    """The folders of the indexes among these paths, each with a slash at its end."""
    return sorted(path.removesuffix("MEMORY.md") for path in paths if path.endswith("/MEMORY.md"))


def uncommitted_change(git: Git, snapshot: Snapshot) -> Change:
    """What committing this snapshot would change."""
    parents = [at_commit(git, head) for head in git.heads] or [at_commit(git, None)]
    return Change(snapshot, tuple(parents))


def staged_change(git: Git) -> Change:
    """What the next commit changes."""
    snapshot, head = staged_and_head(git)
    others = (at_commit(git, commit) for commit in git.heads if commit != git.head)
    return Change(snapshot, (head, *others))
