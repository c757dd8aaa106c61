"""Reads what the words around a mention say: that its thing was removed, or that it is history."""

import enum
import re
from functools import lru_cache

from memguard.markdown.document import Document
from memguard.memory.kinds import IN_A_SKILL, SKILLS
from memguard.stale.context import MentionContext, language_of_document
from memguard.stale.cues import Cue, Words
from memguard.text import regex

_ARROW = r"(?:→|->|=>|⇒)"
# `a.py → b.py` tells of a move, but a chain or a mapping has other things on its right.
_MOVED_TO = regex(rf"[\s*]*{_ARROW}[\s*]*`?([\w.@/()\[\]-]+)`?[\s*]*+(?!{_ARROW})")
_AFTER_AN_ARROW = regex(rf"{_ARROW}[\s*]*$")
_ASIDE = regex(r"\([^()]*\)")
_FIRST_REMARK = regex(r"\w[^,()|，（）]*")
_WORDS_IN_A_LABEL = 3

_DAY = regex(r"(?<!\d)20\d\d[_./-]?[01]\d[_./-]?[0-3]\d(?!\d)")
_LOG_FILE = regex(
    r"""(?ix)
    [/_-](?:history|journal|changelog|diary|progress|handoff)\.md$
    | [/_-](?:review|session|work|audit)[_-]?log\.md$
    | /(?:journal|tasks[\w-]*|_?archived?|logs?|sessions?|plans?|drafts|history)/
    | /tasks\.md$
    """
)
_CAMEL_HUMP_OR_SEPARATOR = regex(r"(?<=[a-z])(?=[A-Z])|[_/.-]")


class CalledGone(enum.Enum):
    """Whether the words around a mention say that its thing was removed."""

    NO = enum.auto()
    PERHAPS = enum.auto()  # A cue stands next to the name or above its list, and may mean another.
    SURELY = enum.auto()  # The words can only mean that this thing is not there.


def how_called(context: MentionContext) -> CalledGone:
    """Returns how surely the words around a mention say that its thing was removed."""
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
    labels = map(context.words, context.labels)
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


def _clause_before(context: MentionContext) -> str:
    return _ASIDE.sub(" ", context.before).rpartition(";")[2]


def _points_to_its_successor(context: MentionContext) -> bool:
    target = _MOVED_TO.match(context.after)
    return target is not None and _shape(target[1]) == _shape(context.mention.text)


def _shape(name: str) -> str:
    """Returns a file's extension, "/" for a folder, and "" for a symbol."""
    if name.endswith("/"):
        return "/"
    return name.rpartition(".")[2] if "." in name else ""


def _is_labelled_gone(context: MentionContext) -> bool:
    for label in context.labels:
        words = context.words(label)
        is_short = len(label.split()) <= _WORDS_IN_A_LABEL
        is_marked = words.starts_with(Cue.GONE) or words.ends_with(Cue.GONE, Cue.FORMER)
        if is_marked and (is_short or label.rstrip("* ").endswith((":", "："))):
            return True
    return False


@lru_cache(maxsize=64)
def is_a_log(document: Document) -> bool:
    """Whether a document is filed as a log, is named after a day, or is one day's report."""
    path = "" if is_named_after_a_task(document.path) else IN_A_SKILL.sub("/", document.path)
    if _LOG_FILE.search(f"/{path}") or _DAY.search(document.path.rpartition("/")[2]):
        return True
    return bool(_DAY.search(_first_heading(document))) and title_of(document).has(Cue.RECORD)


def is_named_after_a_task(path: str) -> bool:
    """Whether a file is a skill, a command or a subagent. One called `changelog` writes one."""
    # VS Code saves a plan among the prompts.
    is_prompt = SKILLS.folder_above(path) is not None and "/prompts/plan-" not in path
    return path.endswith("/SKILL.md") or (is_prompt and not IN_A_SKILL.search(path))


def title_of(document: Document) -> Words:
    """Returns the words of a document's file name, first heading and `name`."""
    stem = document.path.rpartition("/")[2].rpartition(".")[0]
    name = document.front_matter.text("name") if document.front_matter else ""
    return title_words(f"{stem} {_first_heading(document)} {name}", language_of_document(document))


def _first_heading(document: Document) -> str:
    opening = document.lines[document.body_line :][:3]
    return next((line for line in opening if line.startswith("# ")), "")


def tells_of_work_done(context: MentionContext) -> bool:
    """Whether a mention is under or after the day of a story, or in a list of files touched."""
    if _DAY.search(context.before) and context.sentence_words.has(Cue.PAST):
        return True
    if any(_DAY.match(heading.lstrip("*[( ")) for heading in context.headings):
        return True
    return context.words(" ".join(context.labels)).has(Cue.WORK_DONE)


def title_words(title: str, language: str) -> Words:
    return Words(_CAMEL_HUMP_OR_SEPARATOR.sub(" ", title), language)
