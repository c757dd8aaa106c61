"""Tells whether one commit is an ancestor of another, without asking git."""

from collections.abc import Iterable, Sequence


class Ancestry:
    def __init__(self, parents: Sequence[list[int]]) -> None:
        """Commits are known by their numbers, and a parent's number is lower than its child's."""
        self._parents = parents
        self._ancestors: dict[int, bytearray] = {}
        # Most commits have the one before them as only parent. Such a run is walked in one step.
        self._run_starts: list[int] = []
        for number, own_parents in enumerate(parents):
            continues_run = own_parents == [number - 1]
            self._run_starts.append(self._run_starts[-1] if continues_run else number)

    def reaches(self, commit: int, other: int) -> bool:
        """True if `other` is `commit` or one of its ancestors."""
        if other > commit:
            return False
        if commit not in self._ancestors:
            self._ancestors[commit] = self.reachable_from([commit])
        return bool(self._ancestors[commit][other])

    def reachable_from(self, tips: Iterable[int]) -> bytearray:
        """For each commit, 1 if it is one of the tips or an ancestor of one, and else 0."""
        reached = bytearray(len(self._parents))
        waiting = list(tips)
        while waiting:
            end = waiting.pop()
            if not reached[end]:
                start = self._run_starts[end]
                reached[start : end + 1] = b"\1" * (end + 1 - start)
                waiting += self._parents[start]
        return reached
