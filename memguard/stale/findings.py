"""Turns stale candidates into findings."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from memguard.display.quoting import printable, quoted
from memguard.git.history import PENDING, Commit
from memguard.memory.repository import Repository
from memguard.memory.suppression import how_to_silence
from memguard.model import Cause, Finding, Remedy
from memguard.stale.context import MentionContext
from memguard.stale.model import Candidate

# Each line of a path names the others, and that must not grow with the square of their number.
_MOST_OTHER_LINES = 100
_FOR_ALL_MENTIONS = " (for all its mentions, add the name to the setting `ignore-references`)"
_LAST_SECOND_OF_9999 = 253_402_300_799  # Git takes later dates, and Python does not.


def _cause_of(commit: Commit) -> Cause | None:
    if commit == PENDING:
        return None
    seconds = min(max(commit.time, 0), _LAST_SECOND_OF_9999)
    # On Windows, `fromtimestamp` ends at about the year 3000.
    date = (datetime(1970, 1, 1) + timedelta(seconds=seconds)).date()
    return Cause(commit.id, printable(commit.subject), date.isoformat())


class StaleFindings:
    """Makes the findings of one rule. Each names the other lines that mention the same thing."""

    def __init__(self, rule: str, repo: Repository, stale: list[Candidate]) -> None:
        self._rule = rule
        self._lines: dict[tuple[str, str], list[int]] = {}
        self._totals = Counter[str]()
        places = {(candidate.document.path, candidate.thing, candidate.line) for candidate in stale}
        for path, thing, line in sorted(places):
            if not repo.is_silenced(rule, path, line):
                self._lines.setdefault((path, thing), []).append(line)
                self._totals[thing] += 1

    def make(
        self, candidate: Candidate, shown: str, happened: str, change: str = "rewrite the sentence"
    ) -> Finding:
        """Returns the finding that says what `happened` to the reference, which is `shown` so."""
        document, mention = candidate.document, candidate.mention
        line, column = document.position(mention.start)
        lines = self._lines.get((document.path, candidate.thing), [])
        others = [other for other in lines[: _MOST_OTHER_LINES + 1] if other != line]
        is_wrapped = "\n" in MentionContext(document, mention).sentence.strip()
        here = how_to_silence(self._rule, document, line, is_wrapped)
        everywhere = _FOR_ALL_MENTIONS if self._totals[candidate.thing] > 1 else ""
        return Finding(
            document.path,
            line,
            f"{shown} {happened}",
            Remedy(f"{change}; if it is right as it is, {here}", for_people=everywhere),
            column,
            subject=candidate.subject,
            reference=mention.text,
            length=len(mention.text),
            happened=happened,
            confidence=candidate.confidence,
            commit=_cause_of(candidate.commit),
            source=candidate.path,
            other_lines=tuple(others[:_MOST_OTHER_LINES]),
        )


def describe_removed_names(
    rule: str, repo: Repository, stale: list[Candidate]
) -> Iterator[Finding]:
    """Yields one finding for each document and name."""
    findings = StaleFindings(rule, repo, stale)
    for candidate in first_in_each_document(rule, repo, stale):
        happened = f"was removed from {quoted(candidate.path)} in {candidate.commit.label}"
        yield findings.make(candidate, quoted(candidate.mention.text), happened)


def first_in_each_document(
    rule: str, repo: Repository, stale: list[Candidate]
) -> Iterator[Candidate]:
    """Yields one mention for each document and name. Silenced ones all pass, and hide no other."""
    reported = set()
    for candidate in stale:
        key = (candidate.document.path, candidate.subject)
        if repo.is_silenced(rule, candidate.document.path, candidate.line):
            yield candidate
        elif key not in reported:
            reported.add(key)
            yield candidate
