"""What the words around a mention say about it."""

import enum
import re

from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue

_ARROW = r"(?:→|->|=>|⇒)"
# `a.py → b.py` tells of a move, but a chain or a mapping has other things on its right.
_MOVED_TO = re.compile(rf"[\s*]*{_ARROW}[\s*]*`?([\w.@/()\[\]-]+)`?[\s*]*+(?!{_ARROW})")
_AFTER_AN_ARROW = re.compile(rf"{_ARROW}[\s*]*$")
_ASIDE = re.compile(r"\([^()]*\)")
_FIRST_REMARK = re.compile(r"\w[^,()|，（）]*")
_NEAR = 50  # In characters, on each side.
_WORDS_IN_A_LABEL = 3


class CalledGone(enum.Enum):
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
    """A file's extension, "/" for a folder, and "" for a symbol."""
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
