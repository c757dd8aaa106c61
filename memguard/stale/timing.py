"""When a mention was written, set against when its thing went."""

from typing import NamedTuple

from memguard.git.history import PENDING
from memguard.memory.ages import modified_time
from memguard.memory.repository import Repository
from memguard.stale.model import Candidate, Written

_CLOCK_SKEW = 3600  # In seconds. A note's own date and a commit's come from different clocks.


class Timing(NamedTuple):
    written: Written
    is_reworded: bool  # Its line was edited by someone who could see that the thing had gone.
    seconds_late: float  # From when the thing went to when the mention was first committed.
    is_with_the_removal: bool = False  # One commit brought the mention and took the thing away.
    is_premature: bool = False  # The mention is older than the file.


def timing_of(repo: Repository, candidate: Candidate) -> Timing:
    document, removal = candidate.document, candidate.commit
    if not candidate.removals:
        return Timing(Written.NEVER_HELD, is_reworded=False, seconds_late=0)
    if candidate.is_in_base and repo.authorship.was_in_base(document, candidate.line):
        return Timing(Written.IN_BASE, is_reworded=False, seconds_late=0)
    origin = repo.authorship.origin(document, candidate.line, candidate.mention.text)
    saved = modified_time(document)
    was_saved_earlier = removal != PENDING and saved and saved < removal.time - _CLOCK_SKEW
    if was_saved_earlier or not repo.history.descends_from(origin.first, removal):
        written = Written.BEFORE
    elif origin.is_bulk_import and origin.first != removal:
        written = Written.UNKNOWN
    else:
        written = Written.AFTER
    committed = repo.now if origin.first == PENDING else origin.first.time
    seconds_late = 0 if removal == PENDING else committed - removal.time
    changes = repo.history.changes_of(candidate.removals[0].path)
    return Timing(
        written,
        is_reworded=repo.history.descends_from(origin.last, removal),
        seconds_late=seconds_late,
        is_with_the_removal=origin.first == removal,
        is_premature=bool(changes)
        and not repo.history.descends_from(origin.first, changes[-1].commit),
    )
