"""Turns a candidate into named pieces of evidence. `weights.toml` says what each is worth.

A piece of evidence is a function of one observation, and is known by that function's name.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from memguard.stale import records, wording
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.model import Candidate, Written
from memguard.stale.source import is_code
from memguard.stale.timing import Timing
from memguard.stale.wording import CalledGone

_TWO_WEEKS = 14 * 86_400
_DATA_FILE = re.compile(
    r"(?i)\.(?:json|txt|csv|log|db|sqlite|xlsx|png|jpg|pdf|zip|lock|html|xml|env)$|(?:^|/)\.env"
)
_RULE_FILE = re.compile(r"/rules/|\.instructions\.md$")
_REVIEWERS_STORE = re.compile(r"agent-memory/[^/]*(?:review|critic|audit)")
_START_OF_A_DEFINITION = re.compile(r"\W*?(?:[—–:#←]|- )")


class Observation(NamedTuple):
    candidate: Candidate
    timing: Timing
    context: MentionContext
    called_gone: CalledGone
    # These two are about the document's mentions of the thing that were written since it went.
    is_called_gone_later: bool = False
    has_a_removal_later: bool = False


def evidence_for(seen: Observation) -> list[str]:
    return [piece.__name__ for piece in EVIDENCE if piece(seen)]


# When the mention was written.


def written_too_late(seen: Observation) -> bool:
    """The thing had gone already, or git never held it, so the author may have meant another."""
    return seen.timing.written not in (Written.BEFORE, Written.IN_BASE)


def written_in_a_later_commit(seen: Observation) -> bool:
    return seen.timing.written is Written.AFTER and not seen.timing.is_with_the_removal


def written_long_after(seen: Observation) -> bool:
    return written_too_late(seen) and seen.timing.seconds_late > _TWO_WEEKS


def imported_in_bulk(seen: Observation) -> bool:
    """It only seems late: it came with many other notes, which were written earlier elsewhere."""
    return seen.timing.written is Written.UNKNOWN


def written_before_it_existed(seen: Observation) -> bool:
    """Then it was a plan or an example."""
    return seen.timing.is_premature


def reworded_since(seen: Observation) -> bool:
    """Someone who could see that the thing had gone edited the line, and kept the mention."""
    return seen.timing.written is Written.BEFORE and seen.timing.is_reworded


# Whether the mention means this thing, and whether the thing is really gone.


def ignored_by_git(seen: Observation) -> bool:
    return seen.candidate.is_ignored


def ignored_source(seen: Observation) -> bool:
    """No run makes a source file, so an ignore rule covers it only by accident."""
    return seen.candidate.is_ignored and _is_source(seen.candidate)


def only_untracked(seen: Observation) -> bool:
    return Words(seen.candidate.commit.subject).has(Cue.UNTRACKED)


def shadowed(seen: Observation) -> bool:
    return seen.candidate.is_shadowed


def may_be_chance(seen: Observation) -> bool:
    return seen.candidate.may_be_chance


def bare_name_of_no_source(seen: Observation) -> bool:
    """`config.json` or `data/` may be anybody's."""
    candidate = seen.candidate
    return candidate.is_bare_name and not (_is_source(candidate) or candidate.lives_on)


def bare_name_written_late(seen: Observation) -> bool:
    return seen.candidate.is_bare_name and written_too_late(seen)


def data_file(seen: Observation) -> bool:
    return not seen.candidate.lives_on and _DATA_FILE.search(seen.candidate.subject) is not None


def made_by_a_run(seen: Observation) -> bool:
    if _is_source(seen.candidate) or seen.candidate.lives_on:
        return False
    return seen.context.sentence_words.has(Cue.LOCAL)


def name_in_a_rule_file(seen: Observation) -> bool:
    """Rule files are full of examples of how to name things."""
    is_a_rule_file = _RULE_FILE.search(seen.candidate.document.path) is not None
    return is_a_rule_file and "/" not in seen.candidate.subject


# What the sentence says.


def called_gone(seen: Observation) -> bool:
    """The mention, or one that was added to the document since, says that the thing is gone."""
    if seen.called_gone is CalledGone.SURELY or seen.is_called_gone_later:
        return True
    # Whoever could see that it had gone needs fewer words to say so.
    return written_too_late(seen) and seen.called_gone is CalledGone.PERHAPS


def frowned_on_beforehand(seen: Observation) -> bool:
    """The line is older than the removal, so "legacy" or "do not use" cannot be telling of it."""
    return not written_too_late(seen) and seen.called_gone is not CalledGone.NO


def removal_nearby(seen: Observation) -> bool:
    """A line from before the removal cannot be telling of it, so only a later one counts."""
    return seen.timing.is_reworded and wording.has_a_removal_nearby(seen.context)


def removal_told_in_the_document(seen: Observation) -> bool:
    return seen.has_a_removal_later


def past_tense(seen: Observation) -> bool:
    words = seen.context.sentence_words
    return words.has(Cue.PAST) and not words.has(Cue.PRESENT)


def present_tense_all_the_same(seen: Observation) -> bool:
    """It says how things are, although it is late, stands in a log, or frowns on the thing."""
    is_in_doubt = written_too_late(seen) or in_a_log(seen) or frowned_on_beforehand(seen)
    return is_in_doubt and seen.context.sentence_words.has(Cue.PRESENT)


def gives_the_reason(seen: Observation) -> bool:
    """A note's Why tells the story behind its rule."""
    return re.match(r"\W*Why\b", seen.context.paragraph) is not None


def cites_a_commit(seen: Observation) -> bool:
    return records.cites_a_commit(seen.context)


def defined_in_a_list(seen: Observation) -> bool:
    """It stands in a table, or opens a line that goes on to say what it is."""
    context = seen.context
    if context.line.lstrip().startswith("|"):
        return True
    opens_the_line = not re.search(r"[^\W\d]", context.line_before)
    return opens_the_line and _START_OF_A_DEFINITION.match(context.after) is not None


# Whether the section or the whole document is a record.


def in_a_log(seen: Observation) -> bool:
    return records.is_in_a_log(seen.context)


def record_heading(seen: Observation) -> bool:
    return records.is_headed_as_a_record(seen.context)


def removal_in_a_heading(seen: Observation) -> bool:
    return seen.context.words(" ".join(seen.context.headings)).has(Cue.GONE, Cue.FORMER)


def past_tense_document(seen: Observation) -> bool:
    return records.signs_of(seen.candidate.document).is_mostly_past_tense


def past_tense_description(seen: Observation) -> bool:
    return records.signs_of(seen.candidate.document).is_described_as_past


def record_title(seen: Observation) -> bool:
    signs = records.signs_of(seen.candidate.document)
    return signs.is_titled_as_a_record and not signs.is_a_log


def guidance_title(seen: Observation) -> bool:
    return records.signs_of(seen.candidate.document).is_titled_as_guidance


def reviewers_memory(seen: Observation) -> bool:
    """A subagent that reviews keeps its findings, each about the code of some day."""
    is_a_reviewers = _REVIEWERS_STORE.search(seen.candidate.document.path) is not None
    return is_a_reviewers and not seen.candidate.lives_on


def _is_source(candidate: Candidate) -> bool:
    return "." in candidate.path.rpartition("/")[2] and is_code(candidate.path)


EVIDENCE: tuple[Callable[[Observation], bool], ...] = (
    written_too_late,
    written_in_a_later_commit,
    written_long_after,
    imported_in_bulk,
    written_before_it_existed,
    reworded_since,
    ignored_by_git,
    ignored_source,
    only_untracked,
    shadowed,
    may_be_chance,
    bare_name_of_no_source,
    bare_name_written_late,
    data_file,
    made_by_a_run,
    name_in_a_rule_file,
    called_gone,
    frowned_on_beforehand,
    removal_nearby,
    removal_told_in_the_document,
    past_tense,
    present_tense_all_the_same,
    gives_the_reason,
    cites_a_commit,
    defined_in_a_list,
    in_a_log,
    record_heading,
    removal_in_a_heading,
    past_tense_document,
    past_tense_description,
    record_title,
    guidance_title,
    reviewers_memory,
)
