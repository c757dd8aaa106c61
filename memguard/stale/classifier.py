"""Classifies each candidate as surely stale, likely stale or fine, by weighing its evidence.

`evidence_for` names the evidence, and `weights.toml` says what each piece is worth.
"""

import enum
import os
import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memguard.git.history import PENDING
from memguard.markdown.document import Document
from memguard.memory.authorship import modified_time
from memguard.memory.repository import Repository
from memguard.model import Confidence
from memguard.stale import wording
from memguard.stale.context import MentionContext, language_of_document
from memguard.stale.cues import Cue, Words
from memguard.stale.model import Candidate
from memguard.stale.source import is_code
from memguard.stale.wording import CalledGone
from memguard.text import regex

_CLOCK_SKEW = 3600  # In seconds. A note's own date and a commit's come from different clocks.
_TWO_WEEKS = 14 * 86_400
_NEAR = 50  # In characters, on each side.
_SAMPLE_OF_A_DOCUMENT = 20_000  # In characters.
_DATA_FILE = regex(
    r"(?i)\.(?:json|txt|csv|log|db|sqlite|xlsx|png|jpg|pdf|zip|lock|html|xml|env)$|(?:^|/)\.env"
)
_RULE_FILE = regex(r"/rules/|\.instructions\.md$")
_REVIEWERS_STORE = regex(r"agent-memory/[^/]*(?:review|critic|audit)")
_START_OF_A_DEFINITION = regex(r"\W*?(?:[—–:#←]|- )")
# A hash, #12 or PR 12. #333 and #102030 are colours.
_COMMIT_OR_TICKET = regex(
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,10}\b|#(?!(\d)\1\1\b)\d{1,5}\b|\bPR ?\d"
)


class Weights(NamedTuple):
    start: int  # The points of a candidate without any evidence.
    needed: int  # With so many points it is reported.
    rules_out: list[str]
    points: dict[str, int]

    def speaks_against(self, name: str) -> bool:
        return name in self.rules_out or self.points[name] < 0


class Written(enum.Enum):
    """When a mention was written, relative to the removal of its thing."""

    IN_BASE = enum.auto()  # The change under review removes the thing, so its author can decide.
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


class Observation(NamedTuple):
    """All that is known about one candidate."""

    candidate: Candidate
    timing: Timing
    context: MentionContext
    called_gone: CalledGone
    # These two are about the document's mentions of the thing that were written since its removal.
    is_called_gone_later: bool = False
    has_a_removal_later: bool = False


def classify(repo: Repository, candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates that are stale, each with its confidence."""
    stale = []
    for seen in observe(repo, candidates):
        evidence, weights = evidence_for(seen), load_weights()
        confidence = weigh(evidence, weights)
        if not confidence and _is_for_the_author_to_decide(seen):
            confidence = "likely"
        if confidence:
            doubts = frozenset(name for name in evidence if weights.speaks_against(name))
            stale.append(seen.candidate._replace(confidence=confidence, doubts=doubts))
    return stale


def weigh(evidence: Collection[str], weights: Weights) -> Confidence | None:
    """Returns "sure" if nothing speaks against it, "likely" if enough speaks for it, or None."""
    if any(name in weights.rules_out for name in evidence):
        return None
    if weights.start + sum(weights.points[name] for name in evidence) < weights.needed:
        return None
    return "likely" if any(map(weights.speaks_against, evidence)) else "sure"


@cache
def load_weights() -> Weights:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "weights.toml"), "rb") as file:
        return Weights(**tomllib.load(file))


def _is_for_the_author_to_decide(seen: Observation) -> bool:
    """Whether the checked change removes the thing, so that no words near the mention hide it."""
    if seen.timing.written is not Written.IN_BASE or seen.candidate.is_ignored:
        return False
    # A handover also says how things stand, so its name alone does not make a line historical.
    return not (
        wording.is_a_log(seen.candidate.document) and wording.tells_of_work_done(seen.context)
    )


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


def evidence_for(seen: Observation) -> list[str]:
    """Returns the names of the pieces of evidence that apply to a candidate."""
    candidate, timing, context = seen.candidate, seen.timing, seen.context
    document, words = candidate.document, context.sentence_words
    is_late = timing.written not in (Written.BEFORE, Written.IN_BASE)
    is_source = "." in candidate.path.rpartition("/")[2] and is_code(candidate.path)
    may_be_output = not (is_source or candidate.lives_on)
    is_frowned_on = not is_late and seen.called_gone is not CalledGone.NO
    is_in_a_log = wording.is_a_log(document) or wording.tells_of_work_done(context)
    nearby = context.words(f"{context.before[-_NEAR:]} {context.after[:_NEAR]}")
    headings = " ".join(context.headings)
    evidence = {
        # When the mention was written. A late one may mean another thing.
        "written_too_late": is_late,
        "written_in_a_later_commit": (
            timing.written is Written.AFTER and not timing.is_with_the_removal
        ),
        "written_long_after": is_late and timing.seconds_late > _TWO_WEEKS,
        "imported_in_bulk": timing.written is Written.UNKNOWN,  # So it may only seem late.
        "written_before_it_existed": timing.is_premature,  # So it was a plan or an example.
        "reworded_since": timing.written is Written.BEFORE and timing.is_reworded,
        # Whether the mention means this thing, and whether the thing was really removed.
        "ignored_by_git": candidate.is_ignored,
        "ignored_source": candidate.is_ignored and is_source,  # No run makes one: an accident.
        "only_untracked": Words(candidate.commit.subject).has(Cue.UNTRACKED),
        "shadowed": candidate.is_shadowed,
        "may_be_chance": candidate.may_be_chance,
        "bare_name_of_no_source": candidate.is_bare_name and may_be_output,  # `config.json`
        "bare_name_written_late": candidate.is_bare_name and is_late,
        "data_file": not candidate.lives_on and _DATA_FILE.search(candidate.subject),
        "made_by_a_run": may_be_output and words.has(Cue.LOCAL),
        # Many names in a rule file are examples of naming.
        "name_in_a_rule_file": "/" not in candidate.subject and _RULE_FILE.search(document.path),
        # What the sentence says. Whoever could see the removal needs fewer words to tell of it.
        "called_gone": (
            seen.called_gone is CalledGone.SURELY
            or seen.is_called_gone_later
            or (is_late and seen.called_gone is CalledGone.PERHAPS)
        ),
        "frowned_on_beforehand": is_frowned_on,  # "legacy", "do not use"
        "removal_nearby": timing.is_reworded and nearby.has(Cue.GONE),
        "removal_told_in_the_document": seen.has_a_removal_later,
        "past_tense": words.has(Cue.PAST) and not words.has(Cue.PRESENT),
        "present_tense_all_the_same": (
            (is_late or is_in_a_log or is_frowned_on) and words.has(Cue.PRESENT)
        ),
        "gives_the_reason": re.match(r"\W*Why\b", context.paragraph),  # A note's Why is a story.
        "cites_a_commit": _COMMIT_OR_TICKET.search(
            " ".join([context.paragraph, *context.lead_ins])
        ),
        "defined_in_a_list": _is_defined_in_a_list(context),
        # Whether the section or the whole document tells of past work.
        "in_a_log": is_in_a_log,
        "record_heading": wording.title_words(headings, context.language).has(Cue.RECORD),
        "removal_in_a_heading": context.words(headings).has(Cue.GONE, Cue.FORMER),
        **_evidence_of_document(document),
        # A reviewing subagent's notes are about the code of one day.
        "reviewers_memory": not candidate.lives_on and _REVIEWERS_STORE.search(document.path),
    }
    return [name for name, applies in evidence.items() if applies]


@lru_cache(maxsize=64)
def _evidence_of_document(document: Document) -> dict[str, bool]:
    language, title = language_of_document(document), wording.title_of(document)
    body = Words(document.body[:_SAMPLE_OF_A_DOCUMENT], language)
    description = document.front_matter.text("description") if document.front_matter else ""
    return {
        "past_tense_document": body.count(Cue.PAST) > max(3, 0.8 * body.count(Cue.PRESENT)),
        "past_tense_description": Words(description, language).has(Cue.PAST, Cue.GONE),
        "record_title": title.has(Cue.RECORD)
        and not (wording.is_a_log(document) or wording.is_named_after_a_task(document.path)),
        "guidance_title": title.has(Cue.GUIDANCE),
    }


def _is_defined_in_a_list(context: MentionContext) -> bool:
    """Whether the mention stands in a table, or opens a line that goes on to say what it is."""
    if context.line.lstrip().startswith("|"):
        return True
    opens_the_line = not re.search(r"[^\W\d]", context.line_before)
    return opens_the_line and _START_OF_A_DEFINITION.match(context.after) is not None
