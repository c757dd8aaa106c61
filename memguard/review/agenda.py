"""Which group comes next: the order, what was skipped, and how far one has stepped in."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from memguard.memory.repository import Repository
from memguard.model import Finding, Identity
from memguard.review.groups import By, Group, how_to_split, outdated_notes, parts_of, top_groups

# Lines move with each edit, so a finding is known by its identity, and its turn among its like.
Key = tuple[Identity, int]
Name = tuple[By, Hashable]


class Step(NamedTuple):
    """A group that was stepped into, and how it was split."""

    name: Name
    by: By


class Place(NamedTuple):
    group: Group
    outer: list[Group]  # The groups that it is a part of, the outermost first.
    parts_left: int  # The groups at its level that are still to decide, with itself.


@dataclass(frozen=True)
class Agenda:
    """A value, so that undoing a decision can go back to the very screen that it was made on."""

    keys: dict[Finding, Key]
    skipped: frozenset[Key] = frozenset()
    outdated: frozenset[str] = frozenset()
    order: tuple[Name, ...] = ()  # A group keeps its turn, however few findings are left in it.
    steps: tuple[Step, ...] = ()
    offers_fixes: bool = True

    def with_findings(self, findings: list[Finding], repo: Repository) -> "Agenda":
        outdated = self.outdated | outdated_notes(findings, repo)
        names = [group.name for group in top_groups(findings, outdated)]
        order = tuple(dict.fromkeys([*self.order, *names]))
        return replace(self, keys=dict(_keys(findings)), outdated=outdated, order=order)

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding, key in self.keys.items() if key not in self.skipped]

    def place(self) -> Place | None:
        """None once everything is settled or skipped."""
        findings = self.open_findings
        fixable = [finding for finding in findings if finding.fixable]
        groups = top_groups(findings, self.outdated)
        if fixable and self.offers_fixes:
            return Place(Group(By.FIXABLE, None, fixable), [], len(groups) + 1)
        turns = {name: turn for turn, name in enumerate(self.order)}
        groups.sort(key=lambda group: turns.get(group.name, len(turns)))
        outer: list[Group] = []
        for step in self.steps:
            if not groups or groups[0].name != step.name:
                break
            outer.append(groups[0])
            groups = parts_of(groups[0], step.by)
        return Place(groups[0], outer, len(groups)) if groups else None

    def stepping_in(self, place: Place) -> "Agenda":
        by = how_to_split(place.group)
        if by is None or place.group.by is By.FIXABLE:
            return self
        return replace(self, steps=(*self.steps[: len(place.outer)], Step(place.group.name, by)))

    def stepping_out(self, place: Place) -> "Agenda":
        return replace(self, steps=self.steps[: len(place.outer)][:-1])

    def skipping(self, group: Group) -> "Agenda":
        """Findings whose fix is skipped come up again, each in its own group."""
        if group.by is By.FIXABLE:
            return replace(self, offers_fixes=False)
        return replace(self, skipped=self.skipped.union(map(self.keys.__getitem__, group.findings)))

    def past_the_fixes(self) -> "Agenda":
        """The groups are formed anew, from what the fixes have left."""
        return Agenda(self.keys, offers_fixes=False) if self.offers_fixes else self

    def starting_over(self) -> "Agenda":
        return replace(self, skipped=frozenset(), steps=())


def _keys(findings: list[Finding]) -> Iterator[tuple[Finding, Key]]:
    seen = Counter[Identity]()
    for finding in findings:
        yield finding, (finding.identity, seen[finding.identity])
        seen[finding.identity] += 1
