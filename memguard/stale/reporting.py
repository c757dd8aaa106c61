"""Turns stale candidates into findings."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.memory.facts import Facts
from memguard.stale.model import Candidate


def stale_finding(candidate: Candidate, message: str, remedy: str, happened: str) -> Finding:
    line, column = candidate.document.position(candidate.mention.start)
    return Finding(
        candidate.document.path,
        line,
        message,
        remedy,
        column,
        subject=candidate.subject,
        reference=candidate.mention.text,
        happened=happened,
        confidence=candidate.confidence,
    )


def first_in_each_document(rule: str, facts: Facts, stale: list[Candidate]) -> Iterator[Candidate]:
    """One mention for each document and name. One that is silenced does not hide the next."""
    reported = set()
    for candidate in stale:
        key = (candidate.document.path, candidate.subject)
        if key not in reported:
            yield candidate
            if not facts.is_silenced(rule, candidate.document.path, candidate.line):
                reported.add(key)
