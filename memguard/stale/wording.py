"""Reads what the words around a mention say: that its thing was removed, or that it is history."""

import enum
import re
from functools import lru_cache
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.stale.context import MentionContext, language_of_document
from memguard.stale.cues import Cue, Words
from memguard.text import regex

_ARROW = r"(?:→|->|=>|⇒)"
# `a.py → b.py` tells of a move, but a chain or a mapping has other things on its right.
_MOVED_TO = regex(rf"[\s*]*{_ARROW}[\s*]*`?([\w.@/()\[\]-]+)`?[\s*]*+(?!{_ARROW})")
_AFTER_AN_ARROW = regex(rf"{_ARROW}[\s*]*$")
_ASIDE = regex(r"\([^()]*\)")
_FIRST_REMARK = regex(r"\w[^,()|，（）]*")
_NEAR = 50  # In characters, on each side.
_WORDS_IN_A_LABEL = 3

_DAY = regex(r"(?<!\d)20\d\d[_./-]?[01]\d[_./-]?[0-3]\d(?!\d)")
_COMMIT_OR_TICKET = regex(
    r"""(?x)
    \b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,10}\b
    | \#(?!(\d)\1\1\b)\d{1,5}\b  # 333 and 102030 are colours.
    | \bPR\ ?\d
    """
)
_LOG_FILE = regex(
    r"""(?ix)
    [/_-](?:history|journal|changelog|diary|progress|handoff)\.md$
    | [/_-](?:review|session|work|audit)[_-]?log\.md$
    | /(?:journal|tasks[\w-]*|_?archived?|logs?|sessions?|plans?|drafts|history)/
    | /tasks\.md$
    """
)
_CAMEL_HUMP_OR_SEPARATOR = regex(r"(?<=[a-z])(?=[A-Z])|[_/.-]")
_SAMPLE_OF_A_DOCUMENT = 20_000  # In characters.


class CalledGone(enum.Enum):
    """Whether the words around a mention say that its thing was removed."""

    NO = enum.auto()
    PERHAPS = enum.auto()  # A cue stands next to the name or above its list, and may mean another.
    SURELY = enum.auto()  # The words can only mean that this thing is not there.


def how_called(context: MentionContext) -> CalledGone:
    """Whether the words around a mention say that its thing is gone."""
    clause = _clause_before(context)
    is_still_there = context.sentence_words.has(Cue.STILL)
    is_struck_out = clause.count("~~") % 2 == 1
    if is_struck_out and not is_still_there:
        return CalledGone.SURELY
    if _AFTER_AN_ARROW.search(clause):
        return CalledGone.NO
    if not is_still_there and _is_surely_called_gone(context, clause):
        return CalledGone.SURELY
    return CalledGone.PERHAPS if _may_be_called_gone(context, clause) else CalledGone.NO


def _is_surely_called_gone(context: MentionContext, clause: str) -> bool:
    if context.words(clause).ends_with(Cue.GONE, Cue.MOVED_FROM, Cue.ABSENCE):
        return True
    # With words before it, an arrow may show how data flows.
    if not re.search(r"[^\W\d]", clause) and _points_to_its_successor(context):
        return True
    # In "deleted users go here" and "replaces tabs", the cue is about the words that follow it.
    remark = _FIRST_REMARK.search(context.after.partition(";")[0])
    after = context.words(remark[0] if remark else "")
    if after.starts_with(Cue.GONE):
        return after.ends_with(Cue.GONE) or after.starts_with(Cue.WENT, Cue.AUXILIARY)
    labels = map(context.words, _labels(context))
    return any(label.starts_with(Cue.GONE) and label.ends_with(Cue.GONE) for label in labels)


def _may_be_called_gone(context: MentionContext, clause: str) -> bool:
    before = context.words(clause)
    if before.ends_with(Cue.GONE, Cue.FORMER, Cue.MOVED_FROM):
        return True
    if before.ends_with(Cue.DENIAL) and not clause.rstrip().endswith((",", ":")):
        return True
    if context.words(context.after.partition(";")[0]).starts_with(Cue.GONE):
        return True
    return _points_to_its_successor(context) or _is_labelled_gone(context)


def has_a_removal_nearby(context: MentionContext) -> bool:
    return context.words(f"{context.before[-_NEAR:]} {context.after[:_NEAR]}").has(Cue.GONE)


def _clause_before(context: MentionContext) -> str:
    return _ASIDE.sub(" ", context.before).rpartition(";")[2]


def _labels(context: MentionContext) -> list[str]:
    return [*context.lead_ins, *context.headings[:1]]


def _points_to_its_successor(context: MentionContext) -> bool:
    target = _MOVED_TO.match(context.after)
    return target is not None and _shape(target[1]) == _shape(context.mention.text)


def _shape(name: str) -> str:
    """Returns a file's extension, "/" for a folder, and "" for a symbol."""
    if name.endswith("/"):
        return "/"
    return name.rpartition(".")[2] if "." in name else ""


def _is_labelled_gone(context: MentionContext) -> bool:
    for label in _labels(context):
        words = context.words(label)
        is_short = len(label.split()) <= _WORDS_IN_A_LABEL
        is_marked = words.starts_with(Cue.GONE) or words.ends_with(Cue.GONE, Cue.FORMER)
        if is_marked and (is_short or label.rstrip("* ").endswith((":", "："))):
            return True
    return False


class DocumentSigns(NamedTuple):
    """Signs that a whole document tells of past work, and does not guide present work."""

    is_of_one_day: bool  # Its name has a day in it, or its title is that of one day's report.
    is_filed_as_a_log: bool
    is_mostly_past_tense: bool
    is_described_as_past: bool
    is_titled_as_guidance: bool
    is_titled_as_a_record: bool

    @property
    def is_a_log(self) -> bool:
        return self.is_of_one_day or self.is_filed_as_a_log


@lru_cache(maxsize=64)
def signs_of(document: Document) -> DocumentSigns:
    language, matter = language_of_document(document), document.front_matter
    stem = document.path.rpartition("/")[2].rpartition(".")[0]
    opening = document.lines[document.body_line :][:3]
    heading = next((line for line in opening if line.startswith("# ")), "")
    name = matter.text("name") if matter else ""
    description = matter.text("description") if matter else ""
    title = _title_words(f"{stem} {heading} {name}", language)
    body = Words(document.body[:_SAMPLE_OF_A_DOCUMENT], language)
    past_verbs = body.count(Cue.PAST)
    return DocumentSigns(
        is_of_one_day=bool(_DAY.search(stem) or (_DAY.search(heading) and title.has(Cue.RECORD))),
        is_filed_as_a_log=_LOG_FILE.search(f"/{document.path}") is not None,
        is_mostly_past_tense=past_verbs > max(3, 0.8 * body.count(Cue.PRESENT)),
        is_described_as_past=Words(description, language).has(Cue.PAST, Cue.GONE),
        is_titled_as_guidance=title.has(Cue.GUIDANCE),
        is_titled_as_a_record=title.has(Cue.RECORD),
    )


def is_headed_as_a_record(context: MentionContext) -> bool:
    headings = " ".join(context.headings)
    return _title_words(headings, context.language).has(Cue.RECORD)


def is_introduced_as_a_record(context: MentionContext) -> bool:
    return context.words(" ".join(context.lead_ins)).has(Cue.RECORD)


def cites_a_commit(context: MentionContext) -> bool:
    return _COMMIT_OR_TICKET.search(" ".join([context.paragraph, *context.lead_ins])) is not None


def is_in_a_log(context: MentionContext) -> bool:
    """Whether it is in a log, under or after the day of a story, or in a list of files touched."""
    return signs_of(context.document).is_a_log or tells_of_work_done(context)


def tells_of_work_done(context: MentionContext) -> bool:
    """Whether its own sentence or section shows that, whatever the document is called."""
    if _DAY.search(context.before) and context.sentence_words.has(Cue.PAST):
        return True
    if any(_DAY.match(heading.lstrip("*[( ")) for heading in context.headings):
        return True
    return context.words(" ".join([*context.lead_ins, *context.headings[:1]])).has(Cue.WORK_DONE)


def _title_words(title: str, language: str) -> Words:
    return Words(_CAMEL_HUMP_OR_SEPARATOR.sub(" ", title), language)
