"""A document as a tree of blocks, in which each block stands under the words that qualify it."""

import re
from functools import cached_property
from itertools import pairwise

from memguard.markdown.blocks import (
    DEEPEST,
    Block,
    Kind,
    ends_with_colon,
    is_bold_line,
    top_level_blocks,
)
from memguard.markdown.document import Document

_DETAILS_TAG = re.compile(r"<(/?)(details|summary)\b", re.IGNORECASE)
_DEFINED_LABEL = re.compile(r"\s*\[([^\[\]]+)\]:")
_BRACKETED = re.compile(r"\[([^\[\]]+)\](?!\()")
_UNSEEN = (Kind.COMMENT, Kind.DEFINITION)


class Outline:
    """Sections, lead-ins and `<details>` hold the blocks that they qualify.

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
        is_label = is_bold_line(head[0]) or ends_with_colon(head[-1])
        return lead_in if lead_in.parent in (self.root, self.title) and not is_label else None

    def head(self, block: Block) -> list[str]:
        return self.document.lines[block.start : block.head_stop]

    def lines(self, block: Block) -> list[str]:
        return self.document.lines[block.start : block.stop]

    def context(self, block: Block) -> list[Block]:
        """The headings, lead-ins, `<details>`, header and items above a block, outermost first."""
        return [outer for outer in block.ancestors() if outer.head_stop > outer.start]

    def definitions_used(self, lines: list[str]) -> list[Block]:
        """The link definitions of this document that these lines refer to."""
        if not self._definitions:
            return []
        labels = (_label_key(label) for label in _BRACKETED.findall("\n".join(lines)))
        used = (self._definitions[label] for label in labels if label in self._definitions)
        return list(dict.fromkeys(used))

    @cached_property
    def _definitions(self) -> dict[str, Block]:
        """By label. Of two definitions with one label, the first counts."""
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
        blocks = top_level_blocks(shown)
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
        if opens and len(self._open) < DEEPEST:
            self._open.append(block)

    def _extend_to(self, stop: int) -> None:
        for outer in self._open[1:]:
            outer.stop = stop

    def _add_heading(self, heading: Block) -> None:
        while self._open[-1].kind is Kind.LEAD_IN or self._open[-1].level >= heading.level:
            self._open.pop()
        self._add(heading, opens=True)

    def _add_paragraph(self, paragraph: Block, is_before_list: bool) -> None:
        is_bold = is_bold_line(self._lines[paragraph.start])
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
            if is_bold_line(self._lines[lead_in.start]) or not (is_answered or also_unanswered):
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
    seen = [block for block in blocks if block.kind not in _UNSEEN]
    return {above for above, below in pairwise(seen) if below.kind in (Kind.LIST, Kind.TABLE)}


def _details_tag_lines(document: Document) -> set[int]:
    """The lines outside lists that hold a `<details>` tag or a part of its `<summary>`."""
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
