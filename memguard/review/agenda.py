"""The groups of findings that one decision can settle, and which of them comes next."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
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
# Lines move with each edit, so a finding is known by its identity, and its turn among its like.
FindingKey = tuple[Identity, int]


class Group(NamedTuple):
    by: By
    value: Hashable  # The path, commit or rule that they share.
    view: ReportView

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

    def among(self, view: ReportView) -> "Group":
        """Returns what is left of the group in a later check."""
        identities = {finding.identity for finding in self.view}
        return self._replace(view=view.where(lambda finding: finding.identity in identities))

    def parts(self, by: By) -> list["Group"]:
        """Splits the group, in the order of files and lines."""
        return sorted(_groups(self.view, by), key=lambda part: min(map(_position, part.view)))


def _position(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line or 0, finding.column or 0


def _groups(view: ReportView, by: By) -> list[Group]:
    return [Group(by, value, own) for value, own in view.group_by(_SHARED[by]).items()]


def _outermost_groups(view: ReportView) -> list[Group]:
    """Returns errors, then outdated notes, then commits, then the other rules.

    Deciding on a whole note settles its findings in every commit, so that comes first.
    """
    stale, others = view.split(lambda finding: finding.is_stale)
    urgent, lesser = others.split(
        lambda finding: finding.severity == "error" or RULES[finding.rule].reviewed_first
    )
    notes = sorted(filter(_is_outdated, _groups(stale, By.FILE)), key=lambda note: -len(note.view))
    outdated = {note.value for note in notes}
    elsewhere = stale.where(lambda finding: finding.path not in outdated)
    commits = [Group(By.COMMIT, commit, own) for commit, own in elsewhere.by_commit()]
    return [*_groups(urgent, By.RULE), *notes, *commits, *_groups(lesser, By.RULE)]


def _is_outdated(note: Group) -> bool:
    return (
        len(note.view) >= _FINDINGS_OF_AN_OUTDATED_NOTE
        and len(note.view.by_commit()) >= _COMMITS_OF_AN_OUTDATED_NOTE
        and note.view.repo.can_be_historical(note.view.first.path)
    )


class Place(NamedTuple):
    """The group on the screen."""

    group: Group
    outer: tuple[Group, ...]  # The groups that it is a part of, the outermost first.
    parts_left: int  # The groups at its level that are still to decide, with itself.


@dataclass(frozen=True)
class Agenda:
    """What is left to decide. It is a value, so that an undo can go back to the very screen."""

    view: ReportView
    offers_fixes: bool = True
    skipped: frozenset[FindingKey] = frozenset()
    steps: tuple[Group, ...] = ()  # The groups that were stepped into, as they were then.

    @cached_property
    def keys(self) -> dict[Finding, FindingKey]:
        seen = Counter[Identity]()
        keys = {}
        for finding in sorted(self.view, key=_position):
            seen[finding.identity] += 1
            keys[finding] = finding.identity, seen[finding.identity]
        return keys

    @property
    def unskipped(self) -> ReportView:
        return self.view.where(lambda finding: self.keys[finding] not in self.skipped)

    @cached_property
    def place(self) -> Place | None:
        """The group to show, or None once everything is settled or skipped."""
        view = self.unskipped
        if view.fixable and self.offers_fixes:
            return Place(Group(By.FIXABLE, None, view.fixable), (), 1)
        steps = self.steps
        # The innermost group that still has findings goes on.
        while steps:
            if parts := steps[-1].among(view).parts(steps[-1].splits_by or By.FINDING):
                return Place(parts[0], steps, len(parts))
            steps = steps[:-1]
        groups = _outermost_groups(view)
        return Place(groups[0], (), len(groups)) if groups else None

    def skipping(self, group: Group) -> "Agenda":
        """Skips a group. Findings whose fix is skipped come up again, each in its own group."""
        if group.by is By.FIXABLE:
            return replace(self, offers_fixes=False)
        return replace(self, skipped=self.skipped | {self.keys[finding] for finding in group.view})
