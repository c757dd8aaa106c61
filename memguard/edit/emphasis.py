"""How much an index stresses one of its blocks, by its own words or the labels above it."""

import re

from memguard.markdown.blocks import Block, Kind
from memguard.memory.index import Index

# The degrees of emphasis. Each star adds one to that of a rule, up to the highest.
_NONE = 0
_RULE = 1
_HIGHEST = 4

_OPENING = 40  # characters; further on, a word such as "CRITICAL" is a part of the story
_LABELS = (Kind.SECTION, Kind.LEAD_IN, Kind.DETAILS)
_LINK_TARGET_OR_CODE = re.compile(r"\]\([^()]*\)|`[^`]*`")
_LEADING_STARS = re.compile(r"\W*?((?:[★⭐]\ufe0f?)+)")
_STRESSED_OPENING = re.compile(
    r"\b(?:CRITICAL|IMPORTANT)\b|(?i:\b(?:hard rule|(?:top|highest) priority|must[ -]read)\b)"
    r"|🚨|최우선|最[優优]先|必[読读讀]"
)
_STRESSED_LABEL = re.compile(
    r"(?i)^\W*(?:critical|important)\b|\b(?:standing|hard|golden) rules?\b"
    r"|\bread (?:this |these )?(?:first|before)\b|\bnon-negotiable"
)
_LABEL_OF_RULES = re.compile(r"(?i)(?<!/)\brules\b(?!/)|規則|规则|ルール|규칙|\bправила\b")


def emphasis(index: Index, block: Block) -> int:
    """The highest degree in or above a block. The title speaks of all alike, so it is left out."""
    outline = index.outline
    around = [*outline.context(block), *block.walk()]
    telling = [other for other in around if other not in (outline.title, outline.introduction)]
    return max((_own_emphasis(index, other) for other in telling), default=_NONE)


def _own_emphasis(index: Index, block: Block) -> int:
    if block.kind not in (*_LABELS, Kind.ITEM, Kind.ROW, Kind.PARAGRAPH):
        return _NONE
    text = _LINK_TARGET_OR_CODE.sub("", index.document.lines[block.start][: _OPENING * 10])
    is_label = block.kind in _LABELS
    if _STRESSED_OPENING.search(text[:_OPENING]) or (is_label and _STRESSED_LABEL.search(text)):
        return _HIGHEST
    if stars := _LEADING_STARS.match(text):
        return min(_RULE + len(stars[1].replace("\ufe0f", "")), _HIGHEST)
    if is_label and _LABEL_OF_RULES.search(text):
        return _RULE
    return _NONE
