"""The words of a line that bear on one claim in it."""

import re

from memguard.stale.cues import Words

LONGEST_LINE = 1000  # A longer line is data.
_REACH = 200  # So many characters on each side can belong to the clause.
_CLAUSE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[;.!?](?:\*\*)?\s|[；。！？]")


def clause_around(line: str, start: int, end: int) -> str:
    """A part of a line, widened to the nearest semicolon or end of a sentence on each side."""
    before = _CLAUSE_END.split(text_before(line, start))[-1]
    after = _CLAUSE_END.split(line[end : end + _REACH])[0]
    return before + line[start:end] + after


def text_before(line: str, place: int) -> str:
    return line[max(0, place - _REACH) : place]


def last_word(text: str) -> Words:
    """The word at the end of a text's last clause, not counting markup that opens after it."""
    clause = _CLAUSE_END.split(text)[-1]
    return Words(clause.rstrip(" `*([\"'").rpartition(" ")[2])
