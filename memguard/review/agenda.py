"""The groups of findings that one decision can settle, and which of them comes next."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from memguard.model import Finding, Identity
from memguard.report.view import ReportView
from memguard.rules.catalog import RULES

# A note with so much stale in it is more likely historical, or obsolete, than in need of edits.
_COMMITS_OF_AN_OUTDATED_NOTE = 3
_FINDINGS_OF_AN_OUTDATED_NOTE = 5


class By(Enum):
    """What the findings of a group have in common."""

    FIXABLE = auto()
    FILE = auto()
    COMMIT = auto()
    RULE = auto()
    FINDING = auto()


_SHARED: dict[By, Callable[[Finding], Hashable]] = {
    By.FILE: lambda finding: finding.path,
    By.COMMIT: lambda finding: finding.commit,
    By.RULE: lambda finding: finding.rule,
    By.FINDING: lambda finding: (finding.identity, finding.line, finding.column),
}
# It stays the same while a group's findings come and go.
GroupName = tuple[By, Hashable]
# Lines move with each edit, so a finding is known by its identity, and its turn among its like.
FindingKey = tuple[Identity, int]


class Group(NamedTuple):
    by: By
    value: Hashable  # The path, commit or rule that they share.
    view: ReportView

    @property
    def name(self) -> GroupName:
        return self.by, self.value

    @property
    def findings(self) -> list[Finding]:
        return self.view.findings

    @property
    def in_reading_order(self) -> list[Finding]:
        return sorted(self.view, key=_position)

    @property
    def is_stale(self) -> bool:
        return all(finding.is_stale for finding in self.view)

    @property
    def splits_by(self) -> By | None:
        """The coarsest way that gives several parts. None for one finding, and for the fixes."""
        ways = () if self.by is By.FIXABLE else (By.FILE, By.COMMIT, By.FINDING)
        return next((by for by in ways if len(set(map(_SHARED[by], self.view))) > 1), None)

    def parts(self, by: By) -> list["Group"]:
        """Splits the group, in the order of files and lines."""
        return sorted(_groups(self.view, by), key=lambda part: min(map(_position, part.view)))


def _position(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line or 0, finding.column or 0


def _groups(view: ReportView, by: By) -> list[Group]:
    return [Group(by, value, own) for value, own in view.group_by(_SHARED[by]).items()]


def _outermost_groups(view: ReportView, outdated: frozenset[str]) -> list[Group]:
    """Returns errors, then outdated notes, then commits, then the other rules.

    Deciding on a whole note settles its findings in every commit, so that comes first.
    """
    stale, others = view.split(lambda finding: finding.is_stale)
    urgent, lesser = [], []
    for group in _groups(others, By.RULE):
        first = group.view.first
        if first.severity == "error" or RULES[first.rule].reviewed_first:
            urgent.append(group)
        else:
            lesser.append(group)
    in_outdated, elsewhere = stale.split(lambda finding: finding.path in outdated)
    notes = sorted(_groups(in_outdated, By.FILE), key=lambda group: -len(group.view))
    commits = [Group(By.COMMIT, commit, own) for commit, own in elsewhere.by_commit()]
    return [*urgent, *notes, *commits, *lesser]


def _outdated_notes(view: ReportView) -> set[str]:
    """Returns the notes that many commits have made stale."""
    return {
        path
        for path, own in view.stale.group_by(lambda finding: finding.path).items()
        if len(own) >= _FINDINGS_OF_AN_OUTDATED_NOTE
        and len(own.by_commit()) >= _COMMITS_OF_AN_OUTDATED_NOTE
        and view.repo.can_be_a_record(path)
    }


class Place(NamedTuple):
    """The group on the screen."""

    group: Group
    outer: list[Group]  # The groups that it is a part of, the outermost first.
    parts_left: int  # The groups at its level that are still to decide, with itself.


@dataclass(frozen=True)
class Agenda:
    """What is left to decide. It is a value, so that an undo can go back to the very screen."""

    view: ReportView
    keys: dict[Finding, FindingKey]
    skipped: frozenset[FindingKey] = frozenset()
    outdated: frozenset[str] = frozenset()
    order: tuple[GroupName, ...] = ()  # A group keeps its turn, however few findings it has left.
    steps: tuple[tuple[GroupName, By], ...] = ()  # Each group stepped into, and how it was split.
    offers_fixes: bool = True

    def with_findings(self, view: ReportView) -> "Agenda":
        seen = Counter[Identity]()
        keys = {}
        for finding in sorted(view, key=_position):
            seen[finding.identity] += 1
            keys[finding] = finding.identity, seen[finding.identity]
        outdated = self.outdated | _outdated_notes(view)
        names = [group.name for group in _outermost_groups(view, outdated)]
        order = tuple(dict.fromkeys([*self.order, *names]))
        return replace(self, view=view, keys=keys, outdated=outdated, order=order)

    @property
    def unskipped(self) -> ReportView:
        return self.view.where(lambda finding: self.keys[finding] not in self.skipped)

    def place(self) -> Place | None:
        """Returns the group to show, or None once everything is settled or skipped."""
        view = self.unskipped
        groups = _outermost_groups(view, self.outdated)
        if view.fixable and self.offers_fixes:
            return Place(Group(By.FIXABLE, None, view.fixable), [], len(groups) + 1)
        turns = {name: turn for turn, name in enumerate(self.order)}
        groups.sort(key=lambda group: turns.get(group.name, len(turns)))
        outer: list[Group] = []
        for name, by in self.steps:
            if not groups or groups[0].name != name:
                break
            outer.append(groups[0])
            groups = groups[0].parts(by)
        return Place(groups[0], outer, len(groups)) if groups else None

    def stepping_in(self, place: Place, by: By) -> "Agenda":
        return replace(self, steps=(*self.steps[: len(place.outer)], (place.group.name, by)))

    def stepping_out(self, place: Place) -> "Agenda":
        return replace(self, steps=self.steps[: len(place.outer)][:-1])

    def skipping(self, group: Group) -> "Agenda":
        """Skips a group. Findings whose fix is skipped come up again, each in its own group."""
        if group.by is By.FIXABLE:
            return replace(self, offers_fixes=False)
        return replace(self, skipped=self.skipped | {self.keys[finding] for finding in group.view})

    def past_the_fixes(self) -> "Agenda":
        """Forgets the order, so that the groups are formed anew from what the fixes have left."""
        return Agenda(self.view, self.keys, offers_fixes=False) if self.offers_fixes else self

    def starting_over(self) -> "Agenda":
        return replace(self, skipped=frozenset(), steps=())
