"""An index as the merge sees it: a tree of parts, which between them hold every line."""

from dataclasses import dataclass, field
from functools import cached_property

from memguard.edit.comparison import evened
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.links import Files
from memguard.markdown.outline import Outline
from memguard.memory.index import Entry, Index

# Siblings stand in the order of their ranks. Sections come between the ordinary parts and the
# last ones, the deepest first, as a heading takes in all that follows it.
FIRST, ORDINARY, LAST = -1, 0, 7


@dataclass(eq=False)
class Part:
    """A block with all that stands under it. A list is no part: its items are."""

    kind: Kind
    start: int
    head: list[str]
    children: list["Part"] = field(default_factory=list)
    rank: int = ORDINARY
    is_step: bool = False
    entry: Entry | None = None
    blanks: list[str] = field(default_factory=list)  # the blank lines above it

    @cached_property
    def lines(self) -> list[str]:
        lines = list(self.head)
        for child in self.children:
            lines += child.blanks + child.lines
        return lines

    @property
    def stop(self) -> int:
        return self.start + len(self.lines)

    def wording(self, lines: list[str]) -> str:
        """Some of its lines, without the white space that says nothing."""
        return "\n".join(lines if self.kind is Kind.CODE else map(evened, lines))

    def says_the_same_as(self, other: "Part") -> bool:
        return (
            self.wording(self.head) == other.wording(other.head)
            and len(self.children) == len(other.children)
            and all(map(Part.says_the_same_as, self.children, other.children))
        )


class Version:
    """The base of a merge, or one of its sides."""

    def __init__(self, outline: Outline, preamble: list[Block]) -> None:
        """The `preamble` is about the whole index, so what follows it does not count as its own."""
        document = outline.document
        self._lines = document.lines
        self._preamble = preamble
        index = Index(document, Files(()), {})
        self._entries = {entry.start: entry for entry in index.entries}
        # The definitions at the end serve the whole index, whichever section comes last.
        definitions = []
        for block in reversed(outline.blocks):
            if block.kind is not Kind.DEFINITION:
                break
            definitions.append(self._leaf(block.kind, block.start, block.stop, LAST))
        self._body_stop = definitions[-1].start if definitions else len(self._lines)
        parts = []
        if document.body_line:
            parts.append(self._leaf(Kind.ROOT, 0, document.body_line, FIRST))
        parts += self._parts_within(outline.root, document.body_line)
        parts += reversed(definitions)
        self.root = Part(Kind.ROOT, 0, [], self._with_blanks(parts, 0))

    def _leaf(self, kind: Kind, start: int, stop: int, rank: int = ORDINARY) -> Part:
        return Part(kind, start, self._lines[start:stop], rank=rank)

    def _parts_within(self, block: Block, start: int) -> list[Part]:
        parts: list[Part] = []
        for child in block.children:
            if child.start >= self._body_stop:
                break
            parts += self._loose_text(start, child.start)
            if child in self._preamble:
                parts.append(self._leaf(Kind.PARAGRAPH, child.start, child.head_stop))
            if child in self._preamble or child.head_stop == child.start:
                parts += self._parts_within(child, child.head_stop)
            else:
                parts.append(self._part(child))
            start = child.stop
        rest = self._loose_text(start, min(block.stop, self._body_stop))
        if rest and block.is_closed:
            rest[-1].rank = LAST
        return parts + rest

    def _part(self, block: Block) -> Part:
        # A paragraph is the same part whether or not a list follows it.
        kind = Kind.PARAGRAPH if block.kind is Kind.LEAD_IN else block.kind
        part = self._leaf(kind, block.start, block.head_stop)
        part.children = self._with_blanks(
            self._parts_within(block, block.head_stop), block.head_stop
        )
        part.is_step = block.is_numbered
        if kind is Kind.SECTION:
            part.rank = LAST - block.level
        elif kind in (Kind.ITEM, Kind.ROW):
            part.entry = self._entries.get(block.start)
        return part

    def _loose_text(self, start: int, stop: int) -> list[Part]:
        """What no block of its own holds: `</details>`, or the further paragraphs of an item."""
        numbers = [number for number in range(start, stop) if self._lines[number].strip()]
        return [self._leaf(Kind.CODE, numbers[0], numbers[-1] + 1)] if numbers else []

    def _with_blanks(self, parts: list[Part], start: int) -> list[Part]:
        for part in parts:
            part.blanks = self._lines[start : part.start]
            start = part.stop
        return parts
