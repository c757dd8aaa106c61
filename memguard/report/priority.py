"""Which findings a reader sees first, and which take one line for their whole rule."""

from memguard.basics.findings import SEVERITIES, Finding
from memguard.memory.facts import Facts
from memguard.repo.change import uncommitted_change

# These leak something, or keep a whole part of the memory from the agent.
_COSTLIEST_RULES = ("secret", "hidden-text", "budget-exceeded", "not-loaded", "instructions-cut")


def by_cost(findings: list[Finding]) -> list[Finding]:
    """Within a severity: what leaks or is lost, what misleads, the rest, and what is minor."""
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> tuple[int, int]:
    if finding.is_minor:
        place = 5
    elif finding.rule in _COSTLIEST_RULES:
        place = 0
    elif finding.is_stale:
        place = 3 if finding.is_only_likely else 1
    else:
        place = 2 if finding.rule == "dead-link" else 4
    return SEVERITIES.index(finding.severity), place


def told_briefly(findings: list[Finding], facts: Facts) -> set[Finding]:
    """The minor findings, less errors and those in files that the user is working on or named."""
    minor = {finding for finding in findings if finding.is_minor and finding.severity != "error"}
    if not minor:
        return minor
    at_hand = {*facts.scope.named, *_changed_files(facts)}
    return {finding for finding in minor if finding.path not in at_hand}


def _changed_files(facts: Facts) -> set[str]:
    """Without a scope, the change is whatever is not committed yet."""
    if facts.change:
        return facts.change.written
    git = facts.snapshot.git
    return uncommitted_change(git, facts.snapshot).written if git else set()
