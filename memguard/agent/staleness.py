"""What an agent is warned of when it reads a document."""

from collections.abc import Collection

from memguard.basics.findings import Finding
from memguard.engine import checking
from memguard.memory.facts import Facts
from memguard.rules.catalog import STALE_RULES


def out_of_date(facts: Facts, paths: Collection[str]) -> list[Finding]:
    """The references in these documents that lead nowhere."""
    findings = checking.check(facts, only=STALE_RULES, paths=paths).findings
    # A note's dead links are the writer's business. Elsewhere they stand in for stale paths.
    others = [path for path in paths if path in facts.other_kinds]
    if others:
        findings += checking.check(facts, only=["dead-link"], paths=others).findings
    return [finding for finding in findings if finding.path in paths]
