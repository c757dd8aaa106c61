"""What a commit or pull request changes."""

from functools import cached_property

from memguard.repo.git import split_paths
from memguard.repo.snapshot import Snapshot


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
        gone = self.base.files.keys() - self.snapshot.files.keys()
        return gone.intersection(*(parent.files for parent in self.parents))

    @cached_property
    def written(self) -> set[str]:
        """The files that were added or edited."""
        return set.intersection(*map(self._written_since, self.parents))

    @cached_property
    def touched(self) -> set[str]:
        """Every path that differs from the first parent, in a merge too."""
        gone = self.base.files.keys() - self.snapshot.files.keys()
        return gone | (self._written_since(self.base) if self.parents[1:] else self.written)

    def _written_since(self, parent: Snapshot) -> set[str]:
        snapshot = self.snapshot
        if snapshot.from_disk and snapshot.git and parent.commit:
            flags = ("-z", "--name-only", "--no-renames", "--ignore-submodules")
            differing = set(split_paths(snapshot.git.run("diff", *flags, parent.commit, "--")))
            differing |= snapshot.files.keys() - parent.files.keys()
            return differing & snapshot.files.keys()
        return {path for path, _ in snapshot.files.items() - parent.files.items()}
