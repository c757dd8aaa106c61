"""All that memguard reads into the English of an index, besides what retires a note.

Markdown does not show that "- Never run this in production" belongs to the bullet before it, or
that a list is to be read in order. These are guesses. Most only keep a line where it is.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from memguard.markdown.outline import Block, Kind, Outline
from memguard.memory.note import slug
from memguard.memory.retired import is_retired_label
from memguard.text import regex

# "Loads above 80%" and "above all" point nowhere.
_NO_MEASURE = r"(?! +(?:[\d$`]|(?:all|an?|the)\b))"
_ABOVE = rf"\babove\b{_NO_MEASURE}"
_THE_LAST_ONE = r"\b(?:last|previous|preceding) (?:one|entry|item|bullet)\b"
_POINTS_UP = regex(rf"(?i){_ABOVE}|{_THE_LAST_ONE}|\bditto\b|\bthen this\b|^\s*[-*+] [\^↑]")
# "This" by itself, and not as in "this project".
_BARE_THIS = regex(
    r"(?i)\bthis(?: one)?(?:\W*$|[,;:.]| (?:in|on|at|to|by|for|with|without|before|after|if|when"
    r"|unless|only|again|is|was|needs|must)\b)"
)
# "See the entry below" and "retired by ↓" point in a text of any length. "Below 80" does not.
_REFERS = r"\b(?:see|supersede[ds]|replace[ds]|retire[ds]|entry|entries|notes?|rules?|bullets?)\b"
_ENDS_THERE = r"(?= *(?:$|[.,;:)*—–])| (?:for|and|which|is|are|instead)\b)"
_REFERS_UP = regex(rf"(?i){_REFERS}[^.;]{{0,40}} (?:above|↑){_ENDS_THERE}")
_REFERS_DOWN = regex(
    rf"(?i){_REFERS}[^.;]{{0,40}} (?:below|↓){_ENDS_THERE}"
    r"|\bthe (?:next|following) (?:entry|bullet)\b"
)
_POINTS_DOWN = regex(
    rf"(?i)\bbelow\b{_NO_MEASURE}|↓|\b(?:next|following) (?:one|entry|note|item|line)"
)
_LINK = regex(r"\]\(|\]\[|\[\[|\.md\b")
# Few items have one of these, and the others need none of the patterns above.
_POINTERS = "above below last previous preceding next following ditto ^ ↑ ↓".split()
# In characters. A longer text has room to name what it speaks of.
_LONGEST_REMARK = 200
_LONGEST_WITH_BARE_THIS = 80

_OPENING = 40  # characters; further on, a word such as "CRITICAL" is a part of the story
_STRESSED_OPENING = regex(
    r"\b(?:CRITICAL|IMPORTANT)\b|(?i:\b(?:hard rule|(?:top|highest) priority|must[ -]read)\b)"
    r"|^\W*[★⭐]|🚨|최우선|最[優优]先|必[読读讀]"
)
_STRESSED_LABEL = regex(
    r"(?i)^\W*(?:critical|important)\b|\bread (?:this |these )?(?:first|before)\b"
    r"|\bnon-negotiable|(?<!/)\brules\b(?!/)|規則|规则|ルール|규칙|\bправила\b"
)
_ASKS_FOR_ORDER = regex(
    r"(?i)\bin (?:this |that )?order\b|\b(?:important|newest|latest|oldest) (?:first|last)\b"
    r"|\bby (?:priority|importance|date)\b|\bchronological"
)
_MOST_WORDS_OF_A_LABEL = 8
_SEE = regex(r"(?i)\bsee(?: also)?\W*$")
_JUDGEMENT = regex(r"(?i)~~|\b(?:only|wrong|false|incorrect|unverified|frozen)\b")
_BESIDE_A_TYPE = ("memory", "memories", "notes", "context", "preferences", "profile", "files")
_EMPTY_WORDS = frozenset(
    "active all and auto current entries files general index list memories memory misc "
    "miscellaneous notes other topic topics".split()
)


class Remark(NamedTuple):
    """Words that speak of what stands beside them, and so mean something else in another place."""

    block: Block  # an item, or a paragraph
    subject: Block  # the item before or after it, or the list before the paragraph

    @property
    def points_down(self) -> bool:
        return self.block.start < self.subject.start


def find_remarks(outline: Outline) -> Iterator[Remark]:
    for holder in (outline.root, *outline.blocks):
        if holder.parent and holder.parent.kind is Kind.ITEM:
            continue  # The children of an item move with it anyway.
        for above, block in pairwise(holder.children):
            if block.kind is Kind.ITEM:
                if _is_about_the_item_above(" ".join(outline.head(block))):
                    yield Remark(block, above)
                upper = " ".join(outline.head(above))
                if _may_point(upper) and _REFERS_DOWN.search(upper):
                    yield Remark(above, block)
            elif block.kind in (Kind.PARAGRAPH, Kind.LEAD_IN):
                is_below_a_list = above.kind in (Kind.LIST, Kind.TABLE, Kind.LEAD_IN)
                if is_below_a_list and _is_about_the_list_above(" ".join(outline.head(block))):
                    yield Remark(block, above)


def may_point_down(text: str) -> bool:
    """Whether a text may speak of what stands below it."""
    return bool(_POINTS_DOWN.search(text))


def _may_point(text: str) -> bool:
    text = text.lower()
    return "then this" in text or any(word in text for word in _POINTERS)


def _is_about_the_item_above(text: str) -> bool:
    if len(text) <= _LONGEST_WITH_BARE_THIS and not _LINK.search(text) and _BARE_THIS.search(text):
        return True
    if not _may_point(text):
        return False
    return bool(
        _REFERS_UP.search(text) or (len(text) <= _LONGEST_REMARK and _POINTS_UP.search(text))
    )


def _is_about_the_list_above(text: str) -> bool:
    """Whether a paragraph judges a list. "Read the notes above first." holds for any entry."""
    if len(text) > _LONGEST_REMARK or not _may_point(text):
        return False
    is_a_verdict = re.search(_ABOVE, text, re.IGNORECASE) and is_retired_label(text)
    return bool(is_a_verdict or re.search(_THE_LAST_ONE, text, re.IGNORECASE))


def is_stressed(outline: Outline, block: Block) -> bool:
    """Whether a block, or a label above it, says that it matters. The title speaks of all alike."""
    for other in (*outline.context(block), *block.walk()):
        if other.kind is not Kind.CODE and other not in (outline.title, outline.introduction):
            line = outline.document.lines[other.start][: _OPENING * 10]
            text = re.sub(r"\]\([^()]*\)|`[^`]*`", "", line)
            is_in_label = other.is_label and _STRESSED_LABEL.search(text)
            if is_in_label or _STRESSED_OPENING.search(text[:_OPENING]):
                return True
    return False


def asks_for_order(label: str) -> bool:
    """Whether a label, such as "Read in this order", gives the order of its list a meaning."""
    return _ASKS_FOR_ORDER.search(label) is not None


def is_a_citation(lead: str) -> bool:
    """Whether the words before a link make its item a part of the text, and not an entry."""
    return len(lead.split()) > _MOST_WORDS_OF_A_LABEL or _SEE.search(lead) is not None


def passes_judgement(heading: str) -> bool:
    """Whether a heading, such as "Wrong assumptions", judges its entries whatever their topic."""
    return _JUDGEMENT.search(heading) is not None


def says_nothing(heading: str) -> bool:
    """Whether a heading, such as "Notes", says nothing of the entries that stand under it."""
    return _EMPTY_WORDS.issuperset(filter(None, slug(heading).split("-")))


def type_named(heading: str, types: Collection[str]) -> str:
    """Returns the type that a heading consists of, as "Feedback" or "Project notes" do."""
    words = [word for word in slug(heading).split("-") if word not in _BESIDE_A_TYPE]
    return next((name for name in types if words in ([name], [name + "s"])), "")
