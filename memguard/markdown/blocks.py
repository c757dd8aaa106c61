"""The blocks of a Markdown text, as the parser finds them: lists, items, tables, paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import accumulate
from typing import Any

import pyromark

from memguard.markdown.spans import OPTIONS

# Anything nested deeper belongs to the block at this depth, so that the work stays linear.
DEEPEST = 40

_BOLD_LINE = re.compile(r"[^\w*]{0,4}(\*\*|__)(?:(?!\1).)+\1\s*(?:\([^()]*\))?[:：]?")
_STEP_NUMBER = re.compile(r"\s*\d{1,9}[.)](?:\s|$)")
_FOOTNOTE = re.compile(r"\[\^[^\]]+\]:")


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


@dataclass(eq=False, slots=True)
class Block:
    """The lines from `start` to `stop`, counted from 0, without blank lines at either end.

    The lines up to `head_stop` are its head: the heading of a section, the sentence of a lead-in,
    the header of a table, or what an item says before its first child. A list has no head.
    """

    kind: Kind
    start: int
    stop: int
    head_stop: int
    level: int = 0  # of a heading
    is_numbered: bool = False  # a list of steps, or one of its items
    is_closed: bool = False  # a `<details>` whose last line is `</details>`
    parent: "Block | None" = field(default=None, repr=False)
    children: list["Block"] = field(default_factory=list, repr=False)

    def adopt(self, child: "Block") -> None:
        child.parent = self
        self.children.append(child)

    def ancestors(self) -> list["Block"]:
        """The blocks around this one, outermost first, without the root."""
        found = []
        block = self.parent
        while block and block.kind is not Kind.ROOT:
            found.append(block)
            block = block.parent
        return found[::-1]

    def walk(self) -> Iterator["Block"]:
        """This block and all within it, in the order of the text."""
        waiting = [self]
        while waiting:
            block = waiting.pop()
            yield block
            waiting += reversed(block.children)


def is_bold_line(line: str) -> bool:
    """Whether a line is all in bold, which people write in place of a heading."""
    return _BOLD_LINE.fullmatch(line.strip()) is not None


def ends_with_colon(line: str) -> bool:
    return line.rstrip(" \t*_").endswith((":", "："))


def top_level_blocks(lines: Sequence[str]) -> list[Block]:
    """The blocks that no other holds, in order. Lists and tables come with their children."""
    blocks: list[Block] = []
    for block in _parsed(lines):
        if block.kind is Kind.LIST:
            blocks += _split_at_labels(block, lines)
        elif block.kind is Kind.PARAGRAPH:
            blocks.append(_paragraph_as_read(block, lines))
        elif block.kind is Kind.HTML and lines[block.start].lstrip().startswith("<!--"):
            block.kind = Kind.COMMENT
            blocks.append(block)
        else:
            blocks.append(block)
    return list(_with_definitions(blocks, lines))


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
            holder = holders[-1]
            if holder is None or (holder.kind is Kind.ITEM and len(holders) > DEEPEST):
                holders.append(None)
                continue
            # The range of an item that is indented by a tab can open with the line break above it.
            start = bisect_right(line_starts, place["start"] + 1) - 1
            stop = _stop_line(lines, line_starts, start, place["end"])
            holders.append(_open(holder, event["Start"], start, stop, lines))
    for block in root.walk():
        if block.kind is Kind.LIST and block.children:
            # The parser's range for a list can take in the link definitions that follow it.
            block.stop = block.children[-1].stop
    return root.children


def _stop_line(lines: Sequence[str], line_starts: list[int], start: int, end_byte: int) -> int:
    """A range can end in blank lines, or in the indentation of the next block."""
    last = min(bisect_right(line_starts, end_byte - 1), len(lines)) - 1
    if lines[last].encode()[: end_byte - line_starts[last]].strip():
        return last + 1
    while last > start + 1 and not lines[last - 1].strip():
        last -= 1
    return max(last, start + 1)


def _open(holder: Block, tag: Any, start: int, stop: int, lines: Sequence[str]) -> Block | None:
    """Adds the block that a tag opens. Returns it if it holds further blocks."""
    name = tag if isinstance(tag, str) else next(iter(tag))
    if holder.kind is Kind.ITEM:
        if name in ("Paragraph", "CodeBlock", "BlockQuote", "HtmlBlock", "Table", "List"):
            if start == holder.start:
                return None
            _end_head(holder, start, lines)
        if name != "List":
            return None
    block = Block(_KINDS.get(name, Kind.PARAGRAPH), start, stop, stop)
    if name == "TableHead":
        return None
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
            part = Block(Kind.LIST, item.start, item.stop, item.start, 0, whole.is_numbered)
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
    return not line[:1].isspace() and (ends_with_colon(line) or is_bold_line(line))


def _paragraph_as_read(block: Block, lines: Sequence[str]) -> Block:
    """Footnotes, and rows that a blank line has cut off their table, parse as paragraphs."""
    numbers = range(block.start, block.stop)
    if _FOOTNOTE.match(lines[block.start]):
        block.kind = Kind.DEFINITION
    elif all(lines[number].lstrip().startswith("|") for number in numbers):
        block.kind, block.head_stop = Kind.TABLE, block.start
        for number in numbers:
            block.adopt(Block(Kind.ROW, number, number + 1, number + 1))
    return block


def _with_definitions(blocks: list[Block], lines: Sequence[str]) -> Iterator[Block]:
    """The parser reports no link definitions: they are the text that it leaves between blocks."""
    done = 0
    for block in blocks:
        yield from _definitions(lines, done, block.start)
        yield block
        done = block.stop
    yield from _definitions(lines, done, len(lines))


def _definitions(lines: Sequence[str], start: int, stop: int) -> list[Block]:
    found: list[Block] = []
    for number in range(start, stop):
        text = lines[number].strip()
        if text.startswith("[") or (text and not found):
            found.append(Block(Kind.DEFINITION, number, number + 1, number + 1))
        elif text:
            found[-1].stop = found[-1].head_stop = number + 1
    return found
