"""Turns a candidate into named pieces of evidence. `weights.toml` says what each is worth.

A piece of evidence is a function of one observation, and is known by that function's name.
"""

import enum
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memguard.git.history import PENDING
from memguard.memory.authorship import modified_time
from memguard.memory.repository import Repository
from memguard.stale import wording
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.model import Candidate
from memguard.stale.source import is_code
from memguard.stale.wording import CalledGone
from memguard.text import regex

_CLOCK_SKEW = 3600  # In seconds. A note's own date and a commit's come from different clocks.

_TWO_WEEKS = 14 * 86_400
_DATA_FILE = regex(
    r"(?i)\.(?:json|txt|csv|log|db|sqlite|xlsx|png|jpg|pdf|zip|lock|html|xml|env)$|(?:^|/)\.env"
)
_RULE_FILE = regex(r"/rules/|\.instructions\.md$")
_REVIEWERS_STORE = regex(r"agent-memory/[^/]*(?:review|critic|audit)")
_START_OF_A_DEFINITION = regex(r"\W*?(?:[—–:#←]|- )")


class Written(enum.Enum):
    """When a mention was written, relative to the removal of its thing."""

    IN_BASE = enum.auto()  # The change under review removes the thing, so its author can judge.
    BEFORE = enum.auto()  # The thing was there, so the note meant it as current.
    UNKNOWN = enum.auto()  # The note was committed late, with many others.
    AFTER = enum.auto()  # Its author may well have known. The same commit counts as after.
    NEVER_HELD = enum.auto()  # Nothing was removed: git only has a file of nearly that name.


class Timing(NamedTuple):
    written: Written
    is_reworded: bool  # Its line was edited by someone who could see that the thing was removed.
    seconds_late: float  # From the removal to when the mention was first committed.
    is_with_the_removal: bool = False  # One commit brought the mention and removed the thing.
    is_premature: bool = False  # The mention is older than the file.


def _timing_of(repo: Repository, candidate: Candidate) -> Timing:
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


class Observation(NamedTuple):
    """All that is known about one candidate."""

    candidate: Candidate
    timing: Timing
    context: MentionContext
    called_gone: CalledGone
    # These two are about the document's mentions of the thing that were written since its removal.
    is_called_gone_later: bool = False
    has_a_removal_later: bool = False


Piece = Callable[[Observation], bool]
EVIDENCE: list[Piece] = []


def observe(repo: Repository, candidates: list[Candidate]) -> Iterator[Observation]:
    """Yields an observation of each candidate, grouped by document and thing."""
    by_thing: dict[tuple[str, str], list[Observation]] = {}
    for candidate in candidates:
        context = MentionContext(candidate.document, candidate.mention)
        seen = Observation(
            candidate, _timing_of(repo, candidate), context, wording.how_called(context)
        )
        by_thing.setdefault((candidate.document.path, candidate.thing), []).append(seen)
    for group in by_thing.values():
        # A mention that was written since the removal speaks for the document's other ones.
        later = [seen for seen in group if seen.timing.is_reworded]
        is_called_gone = any(seen.called_gone is not CalledGone.NO for seen in later)
        has_a_removal = any(seen.context.sentence_words.has(Cue.GONE) for seen in later)
        for seen in group:
            yield seen._replace(
                is_called_gone_later=is_called_gone, has_a_removal_later=has_a_removal
            )


def evidence_for(seen: Observation) -> list[str]:
    return [piece.__name__ for piece in EVIDENCE if piece(seen)]


def _evidence(piece: Piece) -> Piece:
    """Lists a function in `EVIDENCE`."""
    EVIDENCE.append(piece)
    return piece


# When the mention was written.


@_evidence
def written_too_late(seen: Observation) -> bool:
    """Whether the thing was removed already or never existed, so that another may be meant."""
    return seen.timing.written not in (Written.BEFORE, Written.IN_BASE)


@_evidence
def written_in_a_later_commit(seen: Observation) -> bool:
    return seen.timing.written is Written.AFTER and not seen.timing.is_with_the_removal


@_evidence
def written_long_after(seen: Observation) -> bool:
    return written_too_late(seen) and seen.timing.seconds_late > _TWO_WEEKS


@_evidence
def imported_in_bulk(seen: Observation) -> bool:
    """Whether it only seems late, as it came with many notes that were written elsewhere."""
    return seen.timing.written is Written.UNKNOWN


@_evidence
def written_before_it_existed(seen: Observation) -> bool:
    """Whether the mention is older than the file, and so was a plan or an example."""
    return seen.timing.is_premature


@_evidence
def reworded_since(seen: Observation) -> bool:
    """Whether someone edited the line after the removal, and kept the mention."""
    return seen.timing.written is Written.BEFORE and seen.timing.is_reworded


# Whether the mention means this thing, and whether the thing is really gone.


@_evidence
def ignored_by_git(seen: Observation) -> bool:
    return seen.candidate.is_ignored


@_evidence
def ignored_source(seen: Observation) -> bool:
    """Whether git ignores a source file. No run makes one, so that is an accident."""
    return seen.candidate.is_ignored and _is_source(seen.candidate)


@_evidence
def only_untracked(seen: Observation) -> bool:
    return Words(seen.candidate.commit.subject).has(Cue.UNTRACKED)


@_evidence
def shadowed(seen: Observation) -> bool:
    return seen.candidate.is_shadowed


@_evidence
def may_be_chance(seen: Observation) -> bool:
    return seen.candidate.may_be_chance


@_evidence
def bare_name_of_no_source(seen: Observation) -> bool:
    """Whether it is a name such as `config.json` or `data/`, which may be anybody's."""
    candidate = seen.candidate
    return candidate.is_bare_name and not (_is_source(candidate) or candidate.lives_on)


@_evidence
def bare_name_written_late(seen: Observation) -> bool:
    return seen.candidate.is_bare_name and written_too_late(seen)


@_evidence
def data_file(seen: Observation) -> bool:
    return not seen.candidate.lives_on and _DATA_FILE.search(seen.candidate.subject) is not None


@_evidence
def made_by_a_run(seen: Observation) -> bool:
    if _is_source(seen.candidate) or seen.candidate.lives_on:
        return False
    return seen.context.sentence_words.has(Cue.LOCAL)


@_evidence
def name_in_a_rule_file(seen: Observation) -> bool:
    """Whether it is a bare name in a rule file, where many are examples of naming."""
    is_a_rule_file = _RULE_FILE.search(seen.candidate.document.path) is not None
    return is_a_rule_file and "/" not in seen.candidate.subject


# What the sentence says.


@_evidence
def called_gone(seen: Observation) -> bool:
    """Whether the mention, or one added to the document since, tells of the removal."""
    if seen.called_gone is CalledGone.SURELY or seen.is_called_gone_later:
        return True
    # Whoever could see that it was removed needs fewer words to say so.
    return written_too_late(seen) and seen.called_gone is CalledGone.PERHAPS


@_evidence
def frowned_on_beforehand(seen: Observation) -> bool:
    """Whether a line that is older than the removal says "legacy" or "do not use"."""
    return not written_too_late(seen) and seen.called_gone is not CalledGone.NO


@_evidence
def removal_nearby(seen: Observation) -> bool:
    """Whether a line that was edited after the removal has a word such as "removed"."""
    return seen.timing.is_reworded and wording.has_a_removal_nearby(seen.context)


@_evidence
def removal_told_in_the_document(seen: Observation) -> bool:
    return seen.has_a_removal_later


@_evidence
def past_tense(seen: Observation) -> bool:
    words = seen.context.sentence_words
    return words.has(Cue.PAST) and not words.has(Cue.PRESENT)


@_evidence
def present_tense_all_the_same(seen: Observation) -> bool:
    """Whether it says how things are, although it is late, in a log, or disapproving."""
    is_in_doubt = written_too_late(seen) or in_a_log(seen) or frowned_on_beforehand(seen)
    return is_in_doubt and seen.context.sentence_words.has(Cue.PRESENT)


@_evidence
def gives_the_reason(seen: Observation) -> bool:
    """Whether it is in a note's Why, which tells the story behind its rule."""
    return re.match(r"\W*Why\b", seen.context.paragraph) is not None


@_evidence
def cites_a_commit(seen: Observation) -> bool:
    return wording.cites_a_commit(seen.context)


@_evidence
def defined_in_a_list(seen: Observation) -> bool:
    """Whether it stands in a table, or opens a line that goes on to say what it is."""
    context = seen.context
    if context.line.lstrip().startswith("|"):
        return True
    opens_the_line = not re.search(r"[^\W\d]", context.line_before)
    return opens_the_line and _START_OF_A_DEFINITION.match(context.after) is not None


# Whether the section or the whole document is a record.


@_evidence
def in_a_log(seen: Observation) -> bool:
    return wording.is_in_a_log(seen.context)


@_evidence
def record_heading(seen: Observation) -> bool:
    return wording.is_headed_as_a_record(seen.context)


@_evidence
def removal_in_a_heading(seen: Observation) -> bool:
    return seen.context.words(" ".join(seen.context.headings)).has(Cue.GONE, Cue.FORMER)


@_evidence
def past_tense_document(seen: Observation) -> bool:
    return wording.signs_of(seen.candidate.document).is_mostly_past_tense


@_evidence
def past_tense_description(seen: Observation) -> bool:
    return wording.signs_of(seen.candidate.document).is_described_as_past


@_evidence
def record_title(seen: Observation) -> bool:
    signs = wording.signs_of(seen.candidate.document)
    return signs.is_titled_as_a_record and not signs.is_a_log


@_evidence
def guidance_title(seen: Observation) -> bool:
    return wording.signs_of(seen.candidate.document).is_titled_as_guidance


@_evidence
def reviewers_memory(seen: Observation) -> bool:
    """Whether it is in a reviewing subagent's store, whose notes are about the code of one day."""
    is_a_reviewers = _REVIEWERS_STORE.search(seen.candidate.document.path) is not None
    return is_a_reviewers and not seen.candidate.lives_on


def _is_source(candidate: Candidate) -> bool:
    return "." in candidate.path.rpartition("/")[2] and is_code(candidate.path)
