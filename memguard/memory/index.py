"""`MEMORY.md` or a sub-index: which line lists which note."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from memguard.clients.imports import find_imports
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, markdown_links, resolve
from memguard.markdown.outline import Block, Kind, Outline
from memguard.markdown.spans import Spans, plain_words
from memguard.memory.index_wording import Remark, find_remarks
from memguard.memory.note import slug
from memguard.memory.retired import is_retired_label, is_retiring_banner, is_retiring_remark
from memguard.memory.suppression import IGNORE_COMMENT
from memguard.system import is_within
from memguard.text import regex

INDEX_NAME = "MEMORY.md"
FOLD_MARK = "<!-- Part of MEMORY.md, moved here by memguard. -->"
_LONGEST_LEAD = 20  # characters before a code span that still opens its item
_INDEX_WORDS = frozenset(("index", "memory", "memories", "notes"))
LIST_ITEM = regex(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
_SEPARATOR = regex(r"(\*\*|__)?(\s*[—–]\s*|\s+--?\s+|\s*:\s+|\s*：\s*|\s+|$)")
_REMARK_AFTER_LINK = regex(r"[*_]* ?[*_]*[(（]([^()（）\n]{1,80})")
_BLOCK_START = regex(r"\s*(?:[#>|]|<!--|```|~~~|[-=*_]{3,}\s*$|<{7})")
_SAYING = (Kind.ITEM, Kind.TABLE, Kind.PARAGRAPH, Kind.LEAD_IN, Kind.CODE, Kind.HTML)


class Entry(NamedTuple):
    """A list item or table row that names a note: `document.lines[start:stop]`."""

    start: int
    stop: int
    links: tuple[Link, ...]
    lead: str  # all before the first link, such as "- **"
    title: str
    separator: str
    summary: str  # with its wrapped lines joined
    separator_column: int  # from 0, in the first line; -1 if the link itself is wrapped

    @property
    def line(self) -> int:
        return self.start + 1

    @property
    def path(self) -> str:
        return self.links[0].path

    @property
    def is_row(self) -> bool:
        return self.lead.lstrip().startswith("|")

    @property
    def is_plain(self) -> bool:
        """It opens with its note and names no other: the whole line is about that note."""
        marker = LIST_ITEM.match(self.lead)
        opens = not re.search(r"\w", self.lead[marker.end() if marker else 0 :])
        return opens and all(link.path == self.path for link in self.links)

    @property
    def has_separator(self) -> bool:
        """It reads link, separator, summary."""
        is_item = self.is_plain and not self.is_row and len(self.links) == 1
        return is_item and bool(self.summary and self.separator) and self.separator_column >= 0

    @property
    def is_marked_as_retired(self) -> bool:
        """It is struck through, or its own summary retires it."""
        return "~~" in self.lead or self.title.startswith("~~") or is_retiring_banner(self.summary)

    @property
    def sort_key(self) -> tuple[str, str]:
        return slug(self.title), self.path


class InlineText(NamedTuple):
    """What an index says under one heading, besides listing notes."""

    title: str
    start: int
    lines: list[str]
    has_items: bool


class Index:
    def __init__(self, document: Document, files: Files, names: Mapping[str, str]) -> None:
        """`names` gives the note that each wiki link's name stands for."""
        self.document = document
        self.path = document.path
        self._files = files
        self.links = sorted([*markdown_links(document, files), *self._other_links(files, names)])
        self._retires: dict[Block, bool] = {}

    @property
    def outline(self) -> Outline:
        return self.document.outline

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        for start, stop in self._item_stops.items():
            if links := self.links_between(start, stop):
                entries.append(self._entry(start, stop, links))
        return entries

    def links_between(self, start: int, stop: int) -> list[Link]:
        """Returns the links that open in `document.lines[start:stop]`."""
        offsets = self.document.line_starts
        first = bisect_left(self.links, offsets[start], key=lambda link: link.start)
        last = bisect_left(self.links, offsets[stop], key=lambda link: link.start)
        return self.links[first:last]

    def entries_between(self, start: int, stop: int) -> list[Entry]:
        first = bisect_left(self.entries, start, key=lambda entry: entry.start)
        last = bisect_left(self.entries, stop, key=lambda entry: entry.start)
        return self.entries[first:last]

    @cached_property
    def unresolved_entries(self) -> list[Entry]:
        """Items that open with a code span naming no file. Only git can tell if that was a note."""
        document, found = self.document, []
        for span in document.markdown.code_spans:
            if ".md" not in span.text.lower():
                continue
            line, column = document.position(span.start)
            if column > _LONGEST_LEAD or line - 1 not in self._item_stops:
                continue
            if re.search(r"[^\W\d]|\[", document.lines[line - 1][: column - 1]):
                continue
            link = resolve(span, self.path, self._files, "code")
            if link and not link.exists and "/" not in link.written.removeprefix("./"):
                found.append(self._entry(line - 1, self._item_stops[line - 1], [link]))
        return found

    @cached_property
    def _item_stops(self) -> dict[int, int]:
        """Where each list item and table row stops, less its children, by its first line."""
        lines, stops = self.document.lines, {}
        for block in self.outline.blocks:
            if block.kind in (Kind.ITEM, Kind.ROW):
                stop = block.start + 1
                while stop < block.head_stop and _continues_item(lines[stop]):
                    stop += 1
                stops[block.start] = stop
        return stops

    def inline_texts(self) -> Iterator[InlineText]:
        """Yields for each heading the blocks below it of which less than half lists notes."""
        lines, done = self.document.lines, 0
        sections: list[tuple[str, list[range]]] = [("", [])]
        for block in self.outline.blocks:
            if block.kind is Kind.SECTION:
                sections.append((plain_words(lines[block.start]), []))
            elif block.kind in _SAYING and block.start >= done:
                done = block.head_stop if block.kind is Kind.LEAD_IN else block.stop
                entries = self.entries_between(block.start, done)
                listing = sum(entry.stop - entry.start for entry in entries)
                if listing * 2 < len([line for line in lines[block.start : done] if line.strip()]):
                    sections[-1][1].append(range(block.start, done))
        for title, blocks in sections:
            if blocks:
                text = [lines[number] for numbers in blocks for number in numbers]
                has_items = any(LIST_ITEM.match(lines[numbers.start]) for numbers in blocks)
                yield InlineText(title, blocks[0].start, text, has_items)

    def is_mostly_entries(self, store: str) -> bool:
        """Whether half or more of its lines, blanks and headings aside, list the store's notes."""
        document = self.document
        lines = [line for line in document.lines[document.body_line :] if line.strip()]
        content = len([line for line in lines if not line.startswith("#")])
        listing = sum(
            entry.stop - entry.start
            for entry in self.entries
            if any(link.kind != "wiki" and is_within(link.path, store) for link in entry.links)
        )
        if content:
            return listing * 2 >= content
        # A sub-index stays one when its last entry goes. But a heading can be a whole note.
        return bool(lines) and not document.front_matter and self._is_named_like_an_index(lines[0])

    def _is_named_like_an_index(self, heading: str) -> bool:
        """Whether its name or heading says so, or the heading is one word: a topic, not a claim."""
        words = slug(heading).split("-")
        name_words = slug(posixpath.basename(self.path)).split("-")
        return len(words) == 1 or not _INDEX_WORDS.isdisjoint([*words, *name_words])

    @cached_property
    def is_prose(self) -> bool:
        """It has text beyond headings and comments, yet names no note."""
        folder = posixpath.dirname(self.path)
        if any(is_within(link.path, folder) for link in self.links):
            return False
        return any(
            block.kind in _SAYING and block.kind is not Kind.CODE for block in self.outline.blocks
        )

    @property
    def is_folded(self) -> bool:
        """It is a sub-index that `fix --fold` wrote."""
        return has_fold_mark(self.document)

    def block_of(self, entry: Entry) -> Block:
        """Returns the list item or table row that an entry opens."""
        return self.outline.owners[entry.start]

    def block_stop(self, entry: Entry) -> int:
        """Returns where an entry ends, with all that belongs to it."""
        return self.block_of(entry).stop

    def own_stop(self, holder: Block) -> int:
        """Returns the last place in a block where a new list would stand under no further label."""
        stop = max(holder.head_stop, self.document.body_line)
        for child in holder.children:
            is_label = child.kind is Kind.LEAD_IN and child is not self.outline.introduction
            is_open = child.kind is Kind.DETAILS and not child.is_closed
            if child.kind is Kind.SECTION or is_label or is_open:
                break
            if child.kind is Kind.LEAD_IN and self.is_retired(child):
                break
            stop = child.stop
        return stop

    def is_retired(self, block: Block) -> bool:
        """Whether a block, or one that it stands under, is marked as no longer to be followed."""
        labels = [*self.outline.context(block), block]
        return any(map(self._is_retiring, labels)) or self.banner_over(block) is not None

    def calls_retired(self, link: Link) -> bool:
        """Whether the words at a link mark it, as in `[Plan](plan.md) (retired)`."""
        text = self.document.text
        remark = _REMARK_AFTER_LINK.match(text, link.end)
        if remark and is_retired_label(remark[1]):
            return True
        return text.endswith("~~", 0, link.start) and text.startswith("~~", link.end)

    def warns_of_retirement(self, link: Link) -> bool:
        """Whether a reader of this link to a retired note can tell that it is retired.

        Where a line links several notes, the words from one link to the next are about the first.
        """
        document = self.document
        number = document.position(link.start)[0] - 1
        block = self.outline.owners[number]
        start, stop = number, number + 1
        if block.kind is Kind.ITEM and number < block.head_stop:
            start, stop = block.start, block.head_stop
        links = self.links_between(start, stop)
        later = [other.start for other in links if other.start > link.start]
        end = min(later, default=document.line_starts[stop])
        lead = document.text[document.line_starts[start] : links[0].start]
        words = f"{lead} {document.text[link.start : end]}"
        return "~~" in words or is_retiring_remark(words)

    @property
    def has_retired_title(self) -> bool:
        title = self.outline.title
        return title is not None and self._is_retiring(title)

    def banner_over(self, block: Block) -> Block | None:
        """Returns the paragraph that retires a section around this block.

        One at the start of the index reaches only to the first heading below it.
        """
        outline = self.outline
        if not self.banners:
            return None
        around = [outline.root, *block.ancestors(), block]
        sections = [outer for outer in around if outer.level and outer is not outline.title]
        holders = sections or around
        return next((self.banners[outer] for outer in holders if outer in self.banners), None)

    @cached_property
    def banners(self) -> dict[Block, Block]:
        """The paragraphs such as "Obsolete since v2.", by the section that each opens."""
        outline = self.outline
        banners: dict[Block, Block] = {}
        sections = [block for block in outline.blocks if block.kind is Kind.SECTION]
        for holder in (outline.root, *sections):
            for child in takewhile(lambda block: block.kind is Kind.PARAGRAPH, holder.children):
                if is_retiring_banner(" ".join(outline.lines(child))):
                    banners.setdefault(holder, child)
        return banners

    @cached_property
    def remarks(self) -> list[Remark]:
        return list(find_remarks(self.outline))

    def _is_retiring(self, block: Block) -> bool:
        if block not in self._retires:
            is_label = block.is_label
            # An entry's own words are about its note, so only an item without a link is a label.
            if block.kind is Kind.ITEM and block.children:
                is_label = not self.links_between(block.start, block.head_stop)
            self._retires[block] = is_label and is_retired_label(" ".join(self.outline.head(block)))
        return self._retires[block]

    def is_tied_to_its_place(self, block: Block) -> bool:
        """Whether a block must stay beside its neighbours, as one speaks of another."""
        return block in self._tied_by_words or self.is_under_ignore_comment(block)

    @cached_property
    def _tied_by_words(self) -> set[Block]:
        tied = set(self.banners.values())
        for remark in self.remarks:
            tied.update([remark.block, *remark.subject.walk()])
        return tied

    def is_under_ignore_comment(self, block: Block) -> bool:
        above = block.start - 1
        while above >= 0 and not self.document.lines[above].strip():
            above -= 1
        if above < 0 or self.outline.owners[above].kind is not Kind.COMMENT:
            return False
        return any(map(IGNORE_COMMENT.search, self.outline.lines(self.outline.owners[above])))

    def imports_a_file(self, block: Block) -> bool:
        """Whether a block has an `@path`, which the client follows only in a file that it loads."""
        first_below = bisect_left(self._import_lines, block.start)
        return first_below < bisect_left(self._import_lines, block.stop)

    @cached_property
    def _import_lines(self) -> list[int]:
        imports = find_imports(self.document)
        offsets = [found.offset for found in imports if self._files.find(found.path)]
        return [self.document.position(offset)[0] - 1 for offset in offsets]

    def lines_of(self, entry: Entry) -> list[str]:
        return self.document.lines[entry.start : self.block_stop(entry)]

    def text_of(self, entry: Entry) -> str:
        return "\n".join(self.document.lines[entry.start : entry.stop])

    def _other_links(self, files: Files, names: Mapping[str, str]) -> Iterator[Link]:
        markdown = self.document.markdown
        titles = Spans(markdown.links)
        for span in markdown.code_spans:
            if ".md" not in span.text.lower() or span.start in titles:
                continue
            link = resolve(span, self.path, files, "code")
            if link and link.exists and is_within(link.path, posixpath.dirname(self.path)):
                yield link
        for span in markdown.wiki_links:
            if path := names.get(wiki_key(span.text)):
                yield Link(span.start, span.end, span.text, path, True, "wiki")

    def _entry(self, start: int, stop: int, links: list[Link]) -> Entry:
        document, first = self.document, links[0]
        begin, end = document.line_starts[start], document.line_starts[stop] - 1
        source = document.text[first.start : first.end]
        title = source[1 : source.rfind("](")] if "](" in source else source.strip("`[]")
        separator = _SEPARATOR.match(document.text, first.end, end)
        rest = document.text[separator.end() if separator else first.end : end]
        on_first_line = separator and separator.end() <= begin + len(document.lines[start])
        return Entry(
            start,
            stop,
            tuple(links),
            lead=document.text[begin : first.start],
            title=title,
            separator=separator[2] if separator else "",
            summary=" ".join(line.strip() for line in rest.split("\n")).strip(),
            separator_column=separator.start(2) - begin if separator and on_first_line else -1,
        )


def has_fold_mark(document: Document) -> bool:
    return any(line.strip() == FOLD_MARK for line in document.lines[:5])


def wiki_key(name: str) -> str:
    """Returns what is left of a note's name when case, `-`, `_` and `.md` do not matter."""
    return slug(name.partition("#")[0].strip().removesuffix(".md"))


def _continues_item(line: str) -> bool:
    return line[:1] in (" ", "\t") and bool(line.strip()) and not _BLOCK_START.match(line)
