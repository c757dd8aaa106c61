"""Turns stale candidates into findings."""

from collections.abc import Iterator
from datetime import UTC, datetime

from memguard.basics.findings import Cause, Finding
from memguard.display.quoting import printable
from memguard.memory.facts import Facts
from memguard.repo.history import PENDING, Commit
from memguard.stale.model import Candidate

_LAST_SECOND_OF_9999 = 253_402_300_799  # Git takes later dates, and Python does not.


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
        length=len(candidate.mention.text),
        happened=happened,
        confidence=candidate.confidence,
        commit=cause_of(candidate.commit),
        source=candidate.path,
    )


def cause_of(commit: Commit) -> Cause | None:
    if commit == PENDING:
        return None
    date = datetime.fromtimestamp(min(max(commit.time, 0), _LAST_SECOND_OF_9999), UTC).date()
    return Cause(commit.id, printable(commit.subject), date.isoformat())


class MentionLines:
    """The lines on which each document mentions each stale thing, less those that are silenced."""

    def __init__(self, rule: str, facts: Facts, stale: list[Candidate]) -> None:
        self._lines: dict[tuple[str, str], set[int]] = {}
        for candidate in stale:
            path = candidate.document.path
            lines = self._lines.setdefault((path, candidate.thing), set())
            if not facts.is_silenced(rule, path, candidate.line):
                lines.add(candidate.line)

    def besides(self, candidate: Candidate) -> tuple[int, ...]:
        lines = self._lines[candidate.document.path, candidate.thing]
        return tuple(sorted(lines - {candidate.line}))


def first_in_each_document(rule: str, facts: Facts, stale: list[Candidate]) -> Iterator[Candidate]:
    """One mention for each document and name. One that is silenced does not hide the next."""
    reported = set()
    for candidate in stale:
        key = (candidate.document.path, candidate.subject)
        if key not in reported:
            yield candidate
            if not facts.is_silenced(rule, candidate.document.path, candidate.line):
                reported.add(key)
