"""What the words around a mention say about it."""

import re

from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue

_ARROW = r"(?:→|->|=>|⇒)"
# `a.py → b.py` tells of a move, but a chain or a mapping has other things on its right.
_MOVED_TO = re.compile(rf"[\s*]*{_ARROW}[\s*]*`?([\w.@/()\[\]-]+)`?[\s*]*+(?!{_ARROW})")
_AFTER_AN_ARROW = re.compile(rf"{_ARROW}[\s*]*$")
_ASIDE = re.compile(r"\([^()]*\)")
_NEAR = 50  # In characters, on each side.
_WORDS_IN_A_LABEL = 3


def is_called_gone(context: MentionContext) -> bool:
    """Whether a cue stands where it can only be about this name, or about its whole list."""
    clause = _ASIDE.sub(" ", context.before).rpartition(";")[2]
    if clause.count("~~") % 2:
        return True
    if _AFTER_AN_ARROW.search(clause):
        return False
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


def _points_to_its_successor(context: MentionContext) -> bool:
    target = _MOVED_TO.match(context.after)
    return target is not None and _shape(target[1]) == _shape(context.mention.text)


def _shape(name: str) -> str:
    """A file's extension, "/" for a folder, and "" for a symbol."""
    if name.endswith("/"):
        return "/"
    return name.rpartition(".")[2] if "." in name else ""


def _is_labelled_gone(context: MentionContext) -> bool:
    for label in [*context.lead_ins, *context.headings[:1]]:
        words = context.words(label)
        is_short = len(label.split()) <= _WORDS_IN_A_LABEL
        is_marked = words.starts_with(Cue.GONE) or words.ends_with(Cue.GONE, Cue.FORMER)
        if is_marked and (is_short or label.rstrip("* ").endswith((":", "："))):
            return True
    return False
