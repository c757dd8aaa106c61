"""Groups stale findings by the commit that caused them, as one decision often settles all."""

from collections.abc import Iterable
from typing import NamedTuple

from memguard.model import Cause, Finding


class CommitGroup(NamedTuple):
    commit: Cause | None  # None for what is uncommitted, and for misspelt paths.
    findings: list[Finding]


def by_commit(findings: Iterable[Finding]) -> list[CommitGroup]:
    """The stale findings among these. The commit with most sure ones comes first."""
    findings_by_commit: dict[Cause | None, list[Finding]] = {}
    for finding in findings:
        if finding.is_stale:
            findings_by_commit.setdefault(finding.commit, []).append(finding)
    groups = [CommitGroup(commit, own) for commit, own in findings_by_commit.items()]
    return sorted(groups, key=_rank)


def _rank(group: CommitGroup) -> tuple[bool, int, int]:
    """What is uncommitted leads, as that is what the reader is working on."""
    sure = [finding for finding in group.findings if not finding.is_only_likely]
    return group.commit is not None, -len(sure), -len(group.findings)
