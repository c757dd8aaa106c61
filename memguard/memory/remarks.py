"""Words that speak of what stands beside them, and so mean something else in another place.

Markdown does not show that "- Never run this in production" belongs to the bullet before it, or
that "All of the above are obsolete." belongs to a list. Only their wording does, in English.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memguard.markdown.blocks import Block, Kind
from memguard.markdown.outline import Outline
from memguard.memory.retired import is_retired_label

# "Loads above 80%" and "above all" point nowhere.
_ABOVE = r"\babove\b(?! +(?:[\d$`]|(?:all|an?|the)\b))"
_THE_LAST_ONE = r"\b(?:last|previous|preceding) (?:one|entry|item|bullet)\b"
_POINTS_UP = re.compile(rf"(?i){_ABOVE}|{_THE_LAST_ONE}|\bditto\b|\bthen this\b|^\s*[-*+] [\^↑]")
# "This" by itself, and not as in "this project".
_BARE_THIS = re.compile(
    r"(?i)\bthis(?: one)?(?:\W*$|[,;:.]| (?:in|on|at|to|by|for|with|without|before|after|if|when"
    r"|unless|only|again|is|was|needs|must)\b)"
)
# "See the entry below" and "retired by ↓" point in a text of any length. "Below 80" does not.
_REFERS = r"\b(?:see|supersede[ds]|replace[ds]|retire[ds]|entry|entries|notes?|rules?|bullets?)\b"
_ENDS_THERE = r"(?= *(?:$|[.,;:)*—–])| (?:for|and|which|is|are|instead)\b)"
_REFERS_UP = re.compile(rf"(?i){_REFERS}[^.;]{{0,40}} (?:above|↑){_ENDS_THERE}")
_REFERS_DOWN = re.compile(
    rf"(?i){_REFERS}[^.;]{{0,40}} (?:below|↓){_ENDS_THERE}"
    r"|\bthe (?:next|following) (?:entry|bullet)\b"
)
_LINK = re.compile(r"\]\(|\]\[|\[\[|\.md\b")
# In characters. A longer text has room to name what it speaks of.
_LONGEST_REMARK = 200
_LONGEST_WITH_BARE_THIS = 80
_HOLDING_ENTRIES = (Kind.LIST, Kind.TABLE, Kind.LEAD_IN)


class Remark(NamedTuple):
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
            if _speaks_of(outline, block, above):
                yield Remark(block, above)
            if above.kind is Kind.ITEM and _REFERS_DOWN.search(" ".join(outline.head(above))):
                yield Remark(above, block)


def _speaks_of(outline: Outline, block: Block, above: Block) -> bool:
    if block.kind is Kind.ITEM:
        return _is_about_the_item_above(" ".join(outline.head(block)))
    if block.kind in (Kind.PARAGRAPH, Kind.LEAD_IN) and above.kind in _HOLDING_ENTRIES:
        return _is_about_the_list_above(" ".join(outline.head(block)))
    return False


def _is_about_the_item_above(text: str) -> bool:
    if _REFERS_UP.search(text) or (len(text) <= _LONGEST_REMARK and _POINTS_UP.search(text)):
        return True
    is_short = len(text) <= _LONGEST_WITH_BARE_THIS
    return is_short and not _LINK.search(text) and _BARE_THIS.search(text) is not None


def _is_about_the_list_above(text: str) -> bool:
    """A footer such as "Read the notes above first." holds for any entry, so it is no remark."""
    if len(text) > _LONGEST_REMARK:
        return False
    is_a_verdict = re.search(_ABOVE, text, re.IGNORECASE) and is_retired_label(text)
    return bool(is_a_verdict or re.search(_THE_LAST_ONE, text, re.IGNORECASE))
