"""Which findings a reader sees first, and which take one line for their whole rule."""

from enum import IntEnum, auto

from memguard.git.change import uncommitted_change
from memguard.memory.repository import Repository
from memguard.model import SEVERITIES, Finding

# These leak something, or keep a whole part of the memory from the agent.
_COSTLIEST_RULES = ("secret", "hidden-text", "budget-exceeded", "not-loaded", "instructions-cut")


class _Cost(IntEnum):
    """In the order in which findings are told."""

    LEAKED_OR_LOST = auto()
    SURELY_STALE = auto()
    DEAD_LINK = auto()
    LIKELY_STALE = auto()
    OTHER = auto()
    MINOR = auto()


def by_cost(findings: list[Finding]) -> list[Finding]:
    """Within a severity: what leaks or is lost, what misleads, the rest, and what is minor."""
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> tuple[int, _Cost]:
    return SEVERITIES.index(finding.severity), _cost(finding)


def _cost(finding: Finding) -> _Cost:
    if finding.is_minor:
        return _Cost.MINOR
    if finding.rule in _COSTLIEST_RULES:
        return _Cost.LEAKED_OR_LOST
    if finding.is_stale:
        return _Cost.LIKELY_STALE if finding.is_only_likely else _Cost.SURELY_STALE
    return _Cost.DEAD_LINK if finding.rule == "dead-link" else _Cost.OTHER


def told_briefly(findings: list[Finding], repo: Repository) -> set[Finding]:
    """The minor findings, less errors and those that come of what the user is working on."""
    # With a scope, the change has caused every finding, in whichever file it stands.
    if repo.change:
        return set()
    minor = {finding for finding in findings if finding.is_minor and finding.severity != "error"}
    if not minor:
        return minor
    at_hand = set(repo.scope.named)
    if repo.snapshot.git:
        at_hand |= uncommitted_change(repo.snapshot.git, repo.snapshot).written
    return {finding for finding in minor if finding.path not in at_hand}
