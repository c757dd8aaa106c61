"""Sorts findings into the groups that one decision can settle, and a group into its parts."""

from collections.abc import Callable, Collection, Hashable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.report.causes import by_commit
from memguard.report.priority import by_cost

# A note with so much stale in it is more likely a record, or obsolete, than in need of edits.
_COMMITS_OF_AN_OUTDATED_NOTE = 3
_FINDINGS_OF_AN_OUTDATED_NOTE = 5


class By(Enum):
    """What the findings of a group have in common."""

    FIXABLE = auto()
    FILE = auto()
    COMMIT = auto()
    RULE = auto()
    FINDING = auto()


class Group(NamedTuple):
    by: By
    value: Hashable  # The path, commit or rule that they share.
    findings: list[Finding]

    @property
    def name(self) -> tuple[By, Hashable]:
        """It stays the same while the group's findings come and go."""
        return self.by, self.value

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(finding.path for finding in self.findings))

    @property
    def is_stale(self) -> bool:
        return all(finding.is_stale for finding in self.findings)


def top_groups(findings: list[Finding], outdated: Collection[str]) -> list[Group]:
    """Errors, then whole notes, then commits, then the other rules.

    Deciding on a whole note settles its findings in every commit, so that comes first.
    """
    stale = [finding for finding in findings if finding.is_stale]
    rules = _grouped(by_cost([finding for finding in findings if not finding.is_stale]), By.RULE)
    notes = _grouped([finding for finding in stale if finding.path in outdated], By.FILE)
    commits = by_commit(finding for finding in stale if finding.path not in outdated)
    return [
        *(group for group in rules if _comes_first(group)),
        *sorted(notes, key=lambda group: -len(group.findings)),
        *(Group(By.COMMIT, commit, own) for commit, own in commits),
        *(group for group in rules if not _comes_first(group)),
    ]


def outdated_notes(findings: list[Finding], repo: Repository) -> set[str]:
    """The notes that many commits have made stale. Each is a group of its own."""
    outdated = set()
    for note in _grouped([finding for finding in findings if finding.is_stale], By.FILE):
        commits = {finding.commit for finding in note.findings}
        if (
            len(commits) >= _COMMITS_OF_AN_OUTDATED_NOTE
            and len(note.findings) >= _FINDINGS_OF_AN_OUTDATED_NOTE
            and repo.can_be_a_record(note.paths[0])
        ):
            outdated.update(note.paths)
    return outdated


def how_to_split(group: Group) -> By | None:
    """The coarsest way that gives several parts. None for a single finding."""
    ways = (By.FILE, By.COMMIT, By.FINDING)
    return next((by for by in ways if len(parts_of(group, by)) > 1), None)


def parts_of(group: Group, by: By) -> list[Group]:
    return _grouped(sorted(group.findings, key=_place), by)


def _comes_first(group: Group) -> bool:
    """A delisted note is often retired, and then its stale mentions need no decision."""
    return group.findings[0].severity == "error" or group.value in ("secret", "note-delisted")


def _place(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line or 0, finding.column or 0


_SHARED: dict[By, Callable[[Finding], Hashable]] = {
    By.FILE: lambda finding: finding.path,
    By.COMMIT: lambda finding: finding.commit,
    By.RULE: lambda finding: finding.rule,
    By.FINDING: lambda finding: (finding.identity, finding.line, finding.column),
}


def _grouped(findings: Iterable[Finding], by: By) -> list[Group]:
    members: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        members.setdefault(_SHARED[by](finding), []).append(finding)
    return [Group(by, value, own) for value, own in members.items()]
