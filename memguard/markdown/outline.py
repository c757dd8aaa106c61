"""A document as a tree of blocks, in which each block stands under the words that qualify it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import pyromark

from memguard.markdown.document import Document
from memguard.markdown.spans import OPTIONS
from memguard.text import regex

# Anything nested deeper belongs to the block at this depth, so that the work stays linear.
_DEEPEST = 40

_BOLD_LINE = regex(r"[^\w*]{0,4}(\*\*|__)(?:(?!\1).)+\1\s*(?:\([^()]*\))?[:：]?")
_STEP_NUMBER = regex(r"\s*\d{1,9}[.)](?:\s|$)")
_FOOTNOTE = regex(r"\[\^[^\]]+\]:")
_DETAILS_TAG = regex(r"<(/?)(details|summary)\b", re.IGNORECASE)
_DEFINED_LABEL = regex(r"\s*\[([^\[\]]+)\]:")
_BRACKETED = regex(r"\[([^\[\]]+)\](?!\()")


class Kind(Enum):
    ROOT = "root"
    SECTION = "section"  # a heading, with all that stands under it
    LEAD_IN = "lead-in"  # a paragraph or quote, with the blocks that it introduces
    DETAILS = "details"  # from `<details>` to `</details>`
    LIST = "list"
    ITEM = "item"
    TABLE = "table"  # its head is the header and the line of dashes
    ROW = "row"
    PARAGRAPH = "paragraph"  # or a quote
    CODE = "code"
    COMMENT = "comment"
    HTML = "html"
    RULE = "rule"
    DEFINITION = "definition"  # of a link or footnote: `[label]: destination`


class Block:
    """The lines from `start` to `stop`, counted from 0, without blank lines at either end.

    The lines up to `head_stop` are its head: the heading of a section, the sentence of a lead-in,
    the header of a table, or what an item says before its first child. A list has no head.
    """

    def __init__(self, kind: Kind, start: int, stop: int, head_stop: int) -> None:
        self.kind = kind
        self.start = start
        self.stop = stop
        self.head_stop = head_stop
        self.level = 0  # of a heading
        self.is_numbered = False  # a list of steps, or one of its items
        self.is_closed = False  # a `<details>` whose last line is `</details>`
        self.parent: Block | None = None
        self.children: list[Block] = []

    def adopt(self, child: "Block") -> None:
        child.parent = self
        self.children.append(child)

    def ancestors(self) -> list["Block"]:
        """Returns the blocks around this one, outermost first, without the root."""
        found = []
        block = self.parent
        while block and block.kind is not Kind.ROOT:
            found.append(block)
            block = block.parent
        return found[::-1]

    @property
    def is_label(self) -> bool:
        """Whether it qualifies the blocks in it by a heading, a sentence or a summary."""
        return self.kind in (Kind.SECTION, Kind.LEAD_IN, Kind.DETAILS)

    @property
    def outermost_item(self) -> "Block":
        """The item of a top-level list that holds this block, or the block itself."""
        return next((outer for outer in self.ancestors() if outer.kind is Kind.ITEM), self)

    def walk(self) -> Iterator["Block"]:
        """Yields this block and all within it, in the order of the text."""
        waiting = [self]
        while waiting:
            block = waiting.pop()
            yield block
            waiting += reversed(block.children)


def _is_bold_line(line: str) -> bool:
    """Whether a line is all in bold, which people write in place of a heading."""
    return _BOLD_LINE.fullmatch(line.strip()) is not None


def ends_with_colon(line: str) -> bool:
    return line.rstrip(" \t*_").endswith((":", "："))


class Outline:
    """The tree, in which sections, lead-ins and `<details>` hold the blocks that they qualify.

    A paragraph is a lead-in if a list or table follows it, or if it ends with a colon. It reaches
    to the next paragraph after what it introduces. A line in bold reaches to the next such line.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.root = _Nesting(document).root

    @cached_property
    def blocks(self) -> list[Block]:
        """Every block but the root, in the order of the text."""
        return list(self.root.walk())[1:]

    @cached_property
    def owners(self) -> list[Block]:
        """For each line, the innermost block that covers it."""
        owners = [self.root] * len(self.document.lines)
        for block in self.blocks:
            owners[block.start : block.stop] = [block] * (block.stop - block.start)
        return owners

    @cached_property
    def title(self) -> Block | None:
        """The only first-level heading, if it comes before all other headings and lists."""
        headings = [block for block in self.blocks if block.level == 1]
        opening = (block for block in self.blocks if block.level or block.kind is Kind.LIST)
        if len(headings) == 1 and next(opening) is headings[0]:
            return headings[0]
        return None

    @cached_property
    def introduction(self) -> Block | None:
        """A plain paragraph above the first list, which is about the document and not that list."""
        lists = (block for block in self.blocks if block.kind in (Kind.LIST, Kind.TABLE))
        lead_in = next((block.parent for block in lists), None)
        if not lead_in or lead_in.kind is not Kind.LEAD_IN:
            return None
        head = self.head(lead_in)
        is_label = _is_bold_line(head[0]) or ends_with_colon(head[-1])
        return lead_in if lead_in.parent in (self.root, self.title) and not is_label else None

    def head(self, block: Block) -> list[str]:
        return self.document.lines[block.start : block.head_stop]

    def lines(self, block: Block) -> list[str]:
        return self.document.lines[block.start : block.stop]

    def context(self, block: Block) -> list[Block]:
        """Returns the labels above a block, such as headings and lead-ins, outermost first."""
        return [outer for outer in block.ancestors() if outer.head_stop > outer.start]

    def definitions_used(self, lines: list[str]) -> list[Block]:
        """Returns the link definitions that these lines refer to."""
        if not self._definitions:
            return []
        labels = (_label_key(label) for label in _BRACKETED.findall("\n".join(lines)))
        used = (self._definitions[label] for label in labels if label in self._definitions)
        return list(dict.fromkeys(used))

    @cached_property
    def _definitions(self) -> dict[str, Block]:
        """The link definitions by label. Of two with one label, the first counts."""
        found: dict[str, Block] = {}
        for block in self.blocks:
            if block.kind is Kind.DEFINITION:
                label = _DEFINED_LABEL.match(self.document.lines[block.start])
                if label:
                    found.setdefault(_label_key(label[1]), block)
        return found


def _label_key(label: str) -> str:
    return " ".join(label.casefold().split())


class _Nesting:
    """Puts the parser's flat run of blocks into sections, lead-ins and `<details>`."""

    def __init__(self, document: Document) -> None:
        self._lines = document.lines
        self.root = Block(Kind.ROOT, 0, len(self._lines), 0)
        self._open = [self.root]
        tag_lines = _details_tag_lines(document)
        # The parser takes a list right below `<summary>` for HTML, and a reader does not. So it is
        # shown a comment, which ends with its line, in place of each tag.
        shown = [""] * document.body_line + self._lines[document.body_line :]
        for number in tag_lines:
            shown[number] = "<!-- -->"
        blocks = _top_level_blocks(shown)
        before_lists = _blocks_before_lists(blocks)
        for block in blocks:
            if block.start in tag_lines:
                self._add_tag(block)
            elif block.kind is Kind.SECTION:
                self._add_heading(block)
            elif block.kind is Kind.PARAGRAPH:
                self._add_paragraph(block, block in before_lists)
            else:
                if block.kind is Kind.RULE:
                    self._close_lead_ins()
                self._add(block)

    def _add(self, block: Block, opens: bool = False) -> None:
        self._open[-1].adopt(block)
        self._extend_to(block.stop)
        if opens and len(self._open) < _DEEPEST:
            self._open.append(block)

    def _extend_to(self, stop: int) -> None:
        for outer in self._open[1:]:
            outer.stop = stop

    def _add_heading(self, heading: Block) -> None:
        while self._open[-1].kind is Kind.LEAD_IN or self._open[-1].level >= heading.level:
            self._open.pop()
        self._add(heading, opens=True)

    def _add_paragraph(self, paragraph: Block, is_before_list: bool) -> None:
        is_bold = _is_bold_line(self._lines[paragraph.start])
        has_colon = ends_with_colon(self._lines[paragraph.stop - 1])
        if is_bold:
            self._close_lead_ins()
        else:
            self._close_sentences(also_unanswered=has_colon)
        if is_bold or has_colon or is_before_list:
            paragraph.kind = Kind.LEAD_IN
        self._add(paragraph, opens=paragraph.kind is Kind.LEAD_IN)

    def _close_lead_ins(self) -> None:
        while self._open[-1].kind is Kind.LEAD_IN:
            self._open.pop()

    def _close_sentences(self, also_unanswered: bool = False) -> None:
        """Closes the lead-ins that are not in bold, if more than paragraphs has followed them."""
        while (lead_in := self._open[-1]).kind is Kind.LEAD_IN:
            is_answered = bool(lead_in.children) and lead_in.children[-1].kind is not Kind.PARAGRAPH
            if _is_bold_line(self._lines[lead_in.start]) or not (is_answered or also_unanswered):
                return
            self._open.pop()

    def _add_tag(self, block: Block) -> None:
        tags = _DETAILS_TAG.findall(self._lines[block.start].lower())
        opened = tags.count(("", "details")) - tags.count(("/", "details"))
        innermost = self._open[-1]
        block.kind = Kind.HTML
        if opened > 0:
            self._close_sentences()
            block.kind = Kind.DETAILS
            self._add(block, opens=True)
        elif opened < 0 and any(outer.kind is Kind.DETAILS for outer in self._open):
            while self._open[-1].kind is not Kind.DETAILS:
                self._open.pop()
            self._extend_to(block.stop)
            self._open.pop().is_closed = True
        elif innermost.kind is Kind.DETAILS and not innermost.children:
            innermost.head_stop = block.stop
            self._extend_to(block.stop)
        else:
            self._add(block)


def _blocks_before_lists(blocks: list[Block]) -> set[Block]:
    seen = [block for block in blocks if block.kind not in (Kind.COMMENT, Kind.DEFINITION)]
    return {above for above, below in pairwise(seen) if below.kind in (Kind.LIST, Kind.TABLE)}


def _details_tag_lines(document: Document) -> set[int]:
    """Returns the lines outside lists that hold a `<details>` tag or a part of its `<summary>`."""
    numbers: set[int] = set()
    if not _DETAILS_TAG.search(document.text):
        return numbers
    for html in document.markdown.html:
        if html.text != "block" or document.text.startswith("<!--", html.start):
            continue
        is_in_summary = False
        for number in document.line_range(html):
            line = document.lines[number]
            if is_in_summary or _DETAILS_TAG.match(line.lstrip()):
                numbers.add(number)
                for slash, name in _DETAILS_TAG.findall(line.lower()):
                    is_in_summary = name == "summary" and not slash
    return numbers


def _top_level_blocks(lines: Sequence[str]) -> list[Block]:
    """Returns the blocks that no other holds. Lists and tables come with their children."""
    blocks: list[Block] = []
    done = 0
    for block in _parsed(lines):
        # The link definitions are the text that the parser leaves between blocks.
        blocks += _definitions(lines, done, block.start)
        done = block.stop
        if block.kind is Kind.PARAGRAPH:
            block = _paragraph_as_read(block, lines)
        elif block.kind is Kind.HTML and lines[block.start].lstrip().startswith("<!--"):
            block.kind = Kind.COMMENT
        blocks += _split_at_labels(block, lines) if block.kind is Kind.LIST else [block]
    return blocks + _definitions(lines, done, len(lines))


def _parsed(lines: Sequence[str]) -> list[Block]:
    # The parser counts UTF-8 bytes.
    line_starts = list(accumulate((len(line.encode()) + 1 for line in lines), initial=0))
    root = Block(Kind.ROOT, 0, len(lines), 0)
    # For each open tag, the block that takes the blocks within it, or None if they are its text.
    holders: list[Block | None] = [root]
    event: Any
    for event, place in pyromark.events_with_range("\n".join(lines) + "\n", options=OPTIONS):
        if event == "Rule":
            if holders[-1] is root:
                line = bisect_right(line_starts, place["start"]) - 1
                root.adopt(Block(Kind.RULE, line, line + 1, line + 1))
        elif isinstance(event, str):
            continue
        elif "End" in event:
            holders.pop()
        elif "Start" in event:
            holder, tag = holders[-1], event["Start"]
            name = tag if isinstance(tag, str) else next(iter(tag))
            if holder is None or (
                holder.kind is Kind.ITEM and (name not in _IN_AN_ITEM or len(holders) > _DEEPEST)
            ):
                holders.append(None)
                continue
            # The range of an item that is indented by a tab can open with the line break above it.
            start = bisect_right(line_starts, place["start"] + 1) - 1
            stop = _stop_line(lines, line_starts, start, place["end"])
            holders.append(_open(holder, name, tag, range(start, stop), lines))
    for block in root.walk():
        if block.kind is Kind.LIST and block.children:
            # The parser's range for a list can take in the link definitions that follow it.
            block.stop = block.children[-1].stop
    return root.children


def _stop_line(lines: Sequence[str], line_starts: list[int], start: int, end_byte: int) -> int:
    """Returns where a block stops. Its range can end in blank lines or in indentation."""
    last = min(bisect_right(line_starts, end_byte - 1), len(lines)) - 1
    if lines[last].encode()[: end_byte - line_starts[last]].strip():
        return last + 1
    while last > start + 1 and not lines[last - 1].strip():
        last -= 1
    return max(last, start + 1)


def _open(holder: Block, name: str, tag: Any, place: range, lines: Sequence[str]) -> Block | None:
    """Adds the block that a tag opens. Returns it if it holds further blocks."""
    start, stop = place.start, place.stop
    if holder.kind is Kind.ITEM:
        if start == holder.start:
            return None
        _end_head(holder, start, lines)
        if name != "List":
            return None
    if name == "TableHead":
        return None
    block = Block(_KINDS.get(name, Kind.PARAGRAPH), start, stop, stop)
    holder.adopt(block)
    if block.kind is Kind.SECTION:
        block.level = int(tag["Heading"]["level"][1])
    elif block.kind is Kind.TABLE:
        block.head_stop = start + 2
    elif block.kind in (Kind.LIST, Kind.ITEM):
        block.is_numbered = _STEP_NUMBER.match(lines[start]) is not None
    if block.kind is Kind.LIST:
        block.head_stop = start
    return block if block.kind in (Kind.LIST, Kind.ITEM, Kind.TABLE) else None


_IN_AN_ITEM = ("Paragraph", "CodeBlock", "BlockQuote", "HtmlBlock", "Table", "List")
_KINDS = {
    "Heading": Kind.SECTION,
    "List": Kind.LIST,
    "Item": Kind.ITEM,
    "Table": Kind.TABLE,
    "TableRow": Kind.ROW,
    "CodeBlock": Kind.CODE,
    "HtmlBlock": Kind.HTML,
}


def _end_head(item: Block, next_start: int, lines: Sequence[str]) -> None:
    item.head_stop = min(item.head_stop, next_start)
    while item.head_stop > item.start + 1 and not lines[item.head_stop - 1].strip():
        item.head_stop -= 1


def _split_at_labels(whole: Block, lines: Sequence[str]) -> Iterator[Block]:
    """Ends a list at a line such as `Obsolete:` that follows an item with no blank line between.

    To the parser that line is the end of the item above. To a reader it opens the items below.
    """
    part = None
    for item in whole.children:
        if part is None:
            part = Block(Kind.LIST, item.start, item.stop, item.start)
            part.is_numbered = whole.is_numbered
        part.adopt(item)
        stop = item.stop
        while item.stop - 1 > item.start and _is_label(lines[item.stop - 1]):
            item.stop -= 1
        part.stop = item.stop
        if item.stop < stop:
            for block in item.walk():
                block.stop = min(block.stop, item.stop)
                block.head_stop = min(block.head_stop, item.stop)
            yield part
            yield Block(Kind.PARAGRAPH, item.stop, stop, stop)
            part = None
    if part:
        yield part


def _is_label(line: str) -> bool:
    return not line[:1].isspace() and (ends_with_colon(line) or _is_bold_line(line))


def _paragraph_as_read(block: Block, lines: Sequence[str]) -> Block:
    """Recognises footnotes, and rows cut off their table, which both parse as paragraphs."""
    numbers = range(block.start, block.stop)
    if _FOOTNOTE.match(lines[block.start]):
        block.kind = Kind.DEFINITION
    elif all(lines[number].lstrip().startswith("|") for number in numbers):
        block.kind, block.head_stop = Kind.TABLE, block.start
        for number in numbers:
            block.adopt(Block(Kind.ROW, number, number + 1, number + 1))
    return block


def _definitions(lines: Sequence[str], start: int, stop: int) -> list[Block]:
    found: list[Block] = []
    for number in range(start, stop):
        text = lines[number].strip()
        if text.startswith("[") or (text and not found):
            found.append(Block(Kind.DEFINITION, number, number + 1, number + 1))
        elif text:
            found[-1].stop = found[-1].head_stop = number + 1
    return found
