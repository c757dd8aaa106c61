"""Phrases that the brief's sections share."""

from collections.abc import Sequence

from memguard.display.quoting import listed, quoted
from memguard.model import Finding

LONGEST_PATH = 400
_LONGEST_SENTENCE = 600


def place_of(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return quoted(place, LONGEST_PATH)


def sentence_of(finding: Finding) -> str:
    text = finding.excerpt.text if finding.excerpt else finding.reference
    return quoted(text or "", _LONGEST_SENTENCE)


def mention_row(finding: Finding) -> str:
    return f"- {place_of(finding)} says {sentence_of(finding)}"


def some_paths(paths: Sequence[str], most: int) -> str:
    names = [quoted(path, LONGEST_PATH) for path in paths[:most]]
    if len(paths) > most:
        names.append(f"{len(paths) - most:,} more")
    return listed(names)
