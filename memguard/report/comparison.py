"""Shows cited code before and after a change."""

from collections.abc import Iterator

from memguard.display.quoting import counted, fenced, printable
from memguard.model import Comparison, Finding

NOT_FOUND = "the cited lines are not in it, nor in this clone's history"
_MOST_COMPARED = 2


def evidence_block(finding: Finding) -> str:
    """Returns a block of code with a finding's changed evidence, or "" if it has none."""
    rows = [row for one in finding.evidence[:_MOST_COMPARED] for row in as_diff(one)]
    if more := len(finding.evidence[_MOST_COMPARED:]):
        rows.append(f"and {counted(more, 'more citation')}")
    return fenced("\n".join(rows), "diff") if rows else ""


def as_diff(comparison: Comparison) -> Iterator[str]:
    """Yields cited lines as they were and as they are, in the manner of a diff."""
    path, before, now = comparison
    absent = "deleted" if before else NOT_FOUND
    for sign, passage in (("-", before), ("+", now)):
        if passage:
            yield f"{sign * 3} {printable(passage.path)}:{passage.start}"
            yield from (f"{sign} {line}" for line in passage.lines)
            if passage.more:
                yield f"{sign} … and {counted(passage.more, 'more line')}"
    if not now:
        yield f"+++ {printable(path)}: {absent}"
