"""`MEMORY.md` or a sub-index: which line lists which note."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, markdown_links, resolve
from memguard.markdown.spans import Spans, plain_words
from memguard.memory.note import slug

INDEX_NAME = "MEMORY.md"
FOLD_MARK = "<!-- Part of MEMORY.md, moved here by memguard. -->"
_HEADING_FILLER = ("memory", "memories", "notes", "context", "preferences", "profile", "files")
LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
_SEPARATOR = re.compile(r"(\*\*|__)?(\s*[—–]\s*|\s+--?\s+|\s*:\s+|\s*：\s*|\s+|$)")
_BLOCK_START = re.compile(r"\s*(?:[#>|]|<!--|```|~~~|[-=*_]{3,}\s*$|<{7})")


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
    def sort_key(self) -> tuple[str, str]:
        return slug(self.title), self.path


class Section(NamedTuple):
    """A heading and the lines up to the next one; the first section may have no heading."""

    start: int
    stop: int
    level: int  # 0 without a heading
    title: str
    entries: list[Entry]

    def type_named(self, types: Collection[str]) -> str:
        """The type that the heading consists of, as "Feedback" or "Project notes" do."""
        words = [word for word in slug(self.title).split("-") if word not in _HEADING_FILLER]
        named = (name for name in types if words in ([name], [name + "s"]))
        return next(named, "")


class Block(NamedTuple):
    """A list item with all below it, a paragraph, a table or a fence."""

    start: int
    lines: list[str]
    entries: list[Entry]

    @property
    def stop(self) -> int:
        return self.start + len(self.lines)

    @property
    def is_item(self) -> bool:
        return LIST_ITEM.match(self.lines[0]) is not None

    @property
    def is_text(self) -> bool:
        """Less than half of it lists notes."""
        listing = sum(entry.stop - entry.start for entry in self.entries)
        return listing * 2 < sum(bool(line.strip()) for line in self.lines)


class Index:
    def __init__(self, document: Document, files: Files, names: Mapping[str, str]) -> None:
        """`names` gives the note that each wiki link's name stands for."""
        self.document = document
        self.path = document.path
        self._files = files
        self.links = sorted([*markdown_links(document, files), *self._other_links(files, names)])

    @cached_property
    def entries(self) -> list[Entry]:
        links_by_line: dict[int, list[Link]] = {}
        for link in self.links:
            links_by_line.setdefault(self.document.position(link.start)[0] - 1, []).append(link)
        return [
            self._entry(start, stop, links)
            for start, stop in self.items
            if (links := [one for n in range(start, stop) for one in links_by_line.get(n, ())])
        ]

    @cached_property
    def unresolved_entries(self) -> list[Entry]:
        """Items that open with a code span naming no file. Only git can tell if that was a note."""
        document, found = self.document, []
        stops = dict(self.items) if document.markdown.code_spans else {}
        for span in document.markdown.code_spans:
            line, column = document.position(span.start)
            opens = line - 1 in stops and not re.search(
                r"[^\W\d]|\[", document.lines[line - 1][: min(column - 1, 20)]
            )
            link = resolve(span, self.path, self._files, "code") if opens and column <= 20 else None
            if link and not link.exists and "/" not in link.written.removeprefix("./"):
                found.append(self._entry(line - 1, stops[line - 1], [link]))
        return found

    @cached_property
    def items(self) -> list[tuple[int, int]]:
        """The line ranges of all list items and table rows, with or without a link."""
        lines = self.document.lines
        items: list[tuple[int, int]] = []
        for number in range(self.document.body_line, len(lines)):
            line = lines[number]
            if number in self.verbatim_lines:
                continue
            if LIST_ITEM.match(line) or line.lstrip().startswith("|"):
                items.append((number, number + 1))
            elif items and items[-1][1] == number and _continues_item(line):
                items[-1] = (items[-1][0], number + 1)
        return items

    @cached_property
    def verbatim_lines(self) -> set[int]:
        """The lines of fences, and of comments that start a line."""
        document = self.document
        spans = list(document.markdown.fences)
        for comment in document.comments:
            line, column = document.position(comment.start)
            if not document.lines[line - 1][: column - 1].strip():
                spans.append(comment)
        return {number for span in spans for number in document.line_range(span)}

    @cached_property
    def sections(self) -> list[Section]:
        document = self.document
        heads = [(document.body_line, 0, "")]
        for heading in document.markdown.headings:
            line, column = document.position(heading.start)
            if not document.lines[line - 1][: column - 1].strip():
                heads.append(
                    (line - 1, int(heading.text[1]), plain_words(document.lines[line - 1]))
                )
        stops = [start for start, _, _ in heads[1:]] + [len(document.lines)]
        sections = [
            Section(start, stop, level, title, [])
            for (start, level, title), stop in zip(heads, stops, strict=True)
        ]
        current = 0
        for entry in self.entries:
            while entry.start >= sections[current].stop:
                current += 1
            sections[current].entries.append(entry)
        return [section for section in sections if section.stop > section.start] or sections

    def is_mostly_entries(self, store: str) -> bool:
        """Whether half or more of its lines, blanks and headings aside, list the store's notes."""
        document = self.document
        lines = [line for line in document.lines[document.body_line :] if line.strip()]
        content = sum(not line.startswith("#") for line in lines)
        listing = sum(
            entry.stop - entry.start
            for entry in self.entries
            if any(link.kind != "wiki" and is_inside(link.path, store) for link in entry.links)
        )
        # A sub-index stays one when its last entry goes.
        return listing * 2 >= content if content else bool(lines) and not document.front_matter

    @cached_property
    def is_prose(self) -> bool:
        """It has text beyond headings and comments, yet names no note."""
        lines = self.document.lines
        said = [
            number
            for number in range(self.document.body_line, len(lines))
            if lines[number].strip()
            and lines[number][0] != "#"
            and number not in self.verbatim_lines
        ]
        folder = posixpath.dirname(self.path)
        return bool(said) and not any(is_inside(link.path, folder) for link in self.links)

    @property
    def is_folded(self) -> bool:
        """It is a sub-index that `fix --fold` wrote."""
        return any(line.strip() == FOLD_MARK for line in self.document.lines[:5])

    def block_stop(self, entry: Entry) -> int:
        """Where an entry ends, with all that is indented below it."""
        lines, stop = self.document.lines, entry.stop
        depth = indent_of(lines[entry.start])
        for number in range(entry.stop, len(lines)):
            if lines[number].strip():
                if entry.is_row or indent_of(lines[number]) <= depth:
                    break
                stop = number + 1
        return stop

    def blocks(self, section: Section) -> Iterator[Block]:
        """What a section says, without its heading, rules and comments."""
        lines, literal = self.document.lines, self.verbatim_lines
        entries = {entry.start: entry for entry in section.entries}
        start = section.start + bool(section.level)
        while start < section.stop:
            stop, is_item = start + 1, LIST_ITEM.match(lines[start]) and start not in literal
            for number in range(start + 1, section.stop) if lines[start].strip() else ():
                line = lines[number]
                if is_item and line.strip() and indent_of(line) <= indent_of(lines[start]):
                    break
                is_apart = (number in literal) != (start in literal) or (
                    number not in literal and (not line.strip() or LIST_ITEM.match(line))
                )
                if not is_item and is_apart:
                    break
                stop = number + 1 if line.strip() else stop
            if re.search(r"\w", lines[start] + lines[stop - 1]) or start in literal:
                listed = [entries[n] for n in range(start, stop) if n in entries]
                if not (start in literal and lines[start].lstrip().startswith("<!--")):
                    yield Block(start, lines[start:stop], listed)
            start = stop

    def lines_of(self, entry: Entry) -> list[str]:
        return self.document.lines[entry.start : self.block_stop(entry)]

    def text_of(self, entry: Entry) -> str:
        return "\n".join(self.document.lines[entry.start : entry.stop])

    def _other_links(self, files: Files, names: Mapping[str, str]) -> Iterator[Link]:
        markdown = self.document.markdown
        titles = Spans(markdown.links)
        for span in markdown.code_spans:
            link = None if span.start in titles else resolve(span, self.path, files, "code")
            if link and link.exists and is_inside(link.path, posixpath.dirname(self.path)):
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


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(folder + "/") if folder else not path.startswith("../")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def wiki_key(name: str) -> str:
    """What is left of a note's name when case, `-`, `_` and `.md` do not matter."""
    return slug(name.partition("#")[0].strip().removesuffix(".md"))


def _continues_item(line: str) -> bool:
    return line[:1] in (" ", "\t") and bool(line.strip()) and not _BLOCK_START.match(line)
