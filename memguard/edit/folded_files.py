"""Writes the notes and sub-indexes that take the blocks of a fold, and the lines that link them.

Blocks move verbatim, below copies of their labels and above the link definitions that they use.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from memguard.clients.claude.budget import units
from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Declared, Edit
from memguard.edit.index.entry_text import Style, escaped_title, summary_text, title_of
from memguard.edit.notes import free_path, note_lines
from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Link, destination
from memguard.markdown.outline import Block, Kind
from memguard.markdown.spans import plain_words
from memguard.memory.index import FOLD_MARK, LIST_ITEM, Index
from memguard.memory.index_wording import says_nothing
from memguard.memory.note import Note, slug
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets
from memguard.system import is_within

FILL = 0.9  # of a sub-index's budget
_LONGEST_NAME = 40  # characters, of a sub-index and of each title in the line that links it
_LONGEST_STEM = 48  # bytes
_LONGEST_CARRIED_INTRODUCTION = 200  # characters
_MOST_EXAMPLES = 8
_TITLE_WORDS = 7
_FEWEST_WORDS_OF_A_SUMMARY = 8
_ADDRESS = r"(?a)(?<![\w.~@:/\\-])(?![\d/]+\b(?![/.]\w))[\w.~:-]*[/\\@][\w.~@:/\\-]*\w/?"
# A note of these types is personal, or owes the reader a reason, which an index does not give.
_UNFIT_TYPES = ("feedback", "project", "user")


def holder_of(block: Block) -> Block:
    """Returns the block that qualifies this one. Blocks with one holder can share a file."""
    holder = block.parent or block
    return holder.parent if holder.kind is Kind.LIST and holder.parent else holder


class FoldedFiles:
    """The edits of one step of a fold."""

    def __init__(self, repo: Repository, store: Store, index: Index) -> None:
        self.repo, self.store, self.index = repo, store, index
        self.budget = repo.settings.budget
        self._outline, self._document = index.outline, index.document
        self._edits: dict[str, Edit] = {}
        self._moved: list[Block] = []
        self._copied: list[str] = []  # the lines that another file has already
        self._links: dict[int, list[str]] = {}  # by the line above which they go
        self._messages: list[str] = []

    def links_in(self, block: Block) -> list[Link]:
        """Returns a block's links into the store. A dead one counts, so stays in an index."""
        links = self.index.links_between(block.start, block.stop)
        return [link for link in links if is_within(link.path, self.store.path)]

    def notes_in(self, block: Block) -> list[Note]:
        notes = self.store.notes
        return [notes[link.path] for link in self.links_in(block) if link.path in notes]

    def is_marked_as_retired(self, block: Block) -> bool:
        """Whether an entry is retired by its own words or those of its note."""
        return any(
            entry.is_marked_as_retired or self.store.is_retired(entry.path)
            for entry in self.index.entries_between(block.start, block.start + 1)
        )

    def size(self, blocks: Sequence[Block]) -> tuple[int, int]:
        """Returns the lines and the units that blocks take, with their link definitions."""
        lines = self._own_lines(blocks)
        return self._measure(lines + self._definitions(lines))

    def share(self, blocks: Sequence[Block]) -> float:
        lines, size = self.size(blocks)
        return max(lines / self.budget.lines, size / self.budget.units)

    def name_for(self, block: Block) -> str:
        """Returns the name of the sub-index for a block: its heading, else its note's type."""
        name = self._heading(block)
        if not name and _is_unordered(block):
            name = next((note.type for note in self.notes_in(block)), "")
        name = summary_text(name, _LONGEST_NAME) or "More" * (block.kind is Kind.SECTION) or "Notes"
        return name[0].upper() + name[1:]

    def has_room_for(self, block: Block) -> bool:
        """Whether a sub-index that is linked already can take a block."""
        return any(self._fitting(index.document.lines, [block]) for index in self._earlier(block))

    def move_to_note(self, blocks: list[Block]) -> str:
        """Makes a note of text, with an entry in its place. Returns the note's path."""
        store, lines, body = self.store, self._own_lines(blocks), self._with_context(blocks)
        size = self._count(blocks)
        for path, note in store.notes.items():
            old = note.document
            if path in store.indexed and old.lines[old.body_line + 1 :] == body:
                # A fold that was killed has written this note, and it has been listed since.
                self._copied += lines + self._definitions(lines)
                self._take_out(blocks, f"{size} of text", path)
                return ""
        heading, clauses = self._heading(blocks[0]), _clauses(lines)
        title = heading if heading and blocks[1:] else _opening_words(clauses)
        path, summary = self._free_path(title), self._summary(title, clauses)
        types = store.settings.types if store.uses_types else [""]
        kind = min(types, key=_UNFIT_TYPES.__contains__, default="")

        def content(description: str) -> bytes:
            short = summary_text(description, self.budget.entry)
            return self._encoded(
                note_lines(store, posixpath.basename(path)[:-3], short, kind, body)
            )

        # The entry stands under the heading, such as "Never do these", and the note has to name it.
        is_named = not (says_nothing(heading) or re.search(_ADDRESS, heading))
        description = f"{heading.rstrip(':：')}: {summary}" if is_named else summary
        self._edits[path] = Edit(path, None, content(description), [f"holds {size} of the index"])
        as_listed = Note(Document(path, content(summary)))
        self._link(blocks, self._style.line(as_listed, self.index.path, title))
        self._take_out(blocks, f"{size} of text", path)
        return path

    def move_to_sub_indexes(self, blocks: list[Block]) -> None:
        """Moves blocks of one holder to the sub-indexes that it links already, then to new ones."""
        if all(block.kind is blocks[0].kind for block in blocks):
            for index in list(self._earlier(blocks[0])):
                if count := self._fitting(index.document.lines, blocks):
                    self._extend(index, blocks[:count])
                    blocks = blocks[count:]
        if not blocks:
            return
        name = self.name_for(blocks[0])
        opening, closing = self._frame(blocks[0])
        frame = [FOLD_MARK, *self._title(name, blocks[0]), *opening, *closing]
        if all(map(_is_unordered, blocks)):
            # Where it takes several files, notes with like names are to share one.
            blocks = sorted(blocks, key=lambda block: [link.path for link in self.links_in(block)])
        while blocks:
            count = max(self._fitting(frame, blocks), 1)
            self._create(name, sorted(blocks[:count], key=lambda block: block.start))
            blocks = blocks[count:]

    def edits(self) -> list[Edit]:
        """Returns the index's own edit, then those of the files that take its lines."""
        document, outline = self._document, self._outline
        removed = {number for block in self._moved for number in range(block.start, block.stop)}
        # A link definition is copied with the lines that use it, and goes once none is left.
        staying = [
            line
            for number, line in enumerate(document.lines)
            if number not in removed and outline.owners[number].kind is not Kind.DEFINITION
        ]
        copied = set(outline.definitions_used(self._own_lines(self._moved)))
        for block in copied.difference(outline.definitions_used(staying)):
            removed.update(range(block.start, block.stop))
        # The copy of a banner may come to stand right above the list that it was about.
        neutral = [*self._left_behind, *self.index.banners.values()]
        declared = Declared(
            removed=self._copied,
            written=[line for lines in self._links.values() for line in lines],
            neutral=[line for block in neutral for line in outline.head(block)],
        )
        own = Edit(document.path, document.raw, self._rest(removed), self._messages, declared)
        return [own, *self._edits.values()]

    def _create(self, name: str, blocks: list[Block]) -> None:
        title, path = self._title(name, blocks[0]), self._free_path(name, "MEMORY-")
        content = self._encoded([FOLD_MARK, *title, *self._with_context(blocks)])
        leftover, count = self.store.leftovers.get(path), self._count(blocks)
        before = leftover.raw if leftover else None
        self._edits[path] = Edit(path, before, content, [f"lists {count}"], Declared(neutral=title))
        link_title = escaped_title(name if name == "More" else f"More: {name}")
        line = self._style.head(f"[{link_title}]({destination(path, self.index.path)})")
        start = f"{line}{self.store.usual_separator}Includes "
        examples = self._examples(blocks, room=self.budget.entry - units(start))
        self._link(blocks, start + examples if examples else line)
        self._take_out(blocks, count, path)

    def _extend(self, index: Index, blocks: list[Block]) -> None:
        document, lines, count = index.document, self._joined(blocks), self._count(blocks)
        end = index.block_of(index.entries[-1]).outermost_item.stop
        splices = [Splice(end, end, lines)]
        definitions = [line for line in self._definitions(lines) if line not in document.lines]
        if definitions:
            splices.append(Splice(len(document.lines), len(document.lines), ["", *definitions]))
        title = self._title(self.name_for(blocks[0]), blocks[0])
        declared, messages = Declared((), definitions, title), [f"lists {count} more"]
        after = document.spliced(splices)
        self._edits[index.path] = Edit(index.path, document.raw, after, messages, declared)
        self._take_out(blocks, count, index.path)

    def _earlier(self, block: Block) -> Iterator[Index]:
        """Yields the sub-indexes at whose end an entry would stand under the labels that it has."""
        if not (_is_unordered(block) and self.notes_in(block)):
            return
        holder = holder_of(block)
        if holder.kind is Kind.TABLE:  # The link to its sub-index stands below it.
            holder = holder_of(holder)
        wanted = self._title(self.name_for(block), block)[:1]
        wanted += [line for label in self._context(block) for line in self._outline.head(label)]
        for entry in self.index.entries_between(holder.start, holder.stop):
            index = self.store.indexes.get(entry.path)
            if not (index and index.is_folded and index.entries) or index.path in self._edits:
                continue
            last, outline = index.block_of(index.entries[-1]).outermost_item, index.outline
            labels = [line for label in outline.context(last) for line in outline.head(label)]
            is_alike = last.kind is block.kind and _is_unordered(last)
            is_beside = holder_of(self.index.block_of(entry)) is holder
            if is_alike and is_beside and _bare(labels) == _bare(wanted):
                yield index

    def _fitting(self, lines: list[str], blocks: list[Block]) -> int:
        """Returns how many of the blocks fit in a sub-index beside these lines."""
        all_lines, all_units = self._measure(lines)
        for count, block in enumerate(blocks):
            more_lines, more_units = self.size([block])
            all_lines += more_lines + (block.kind not in (Kind.ITEM, Kind.ROW))  # a blank line
            all_units += more_units
            if all_lines > self.budget.lines * FILL or all_units > self.budget.units * FILL:
                return count
        return len(blocks)

    def _free_path(self, words: str, prefix: str = "") -> str:
        """Returns a name beside the index, so that relative links lead where they did."""
        stem = slug(words).encode()[:_LONGEST_STEM].decode(errors="ignore")
        if len(stem) < len(slug(words)) and "-" in stem:
            stem = stem.rpartition("-")[0]
        stem = posixpath.join(posixpath.dirname(self.index.path), prefix + (stem or "notes"))
        for path, leftover in self.store.leftovers.items():
            # What a killed fold left is written over, if the index still says all of it.
            lines = {line for line in leftover.lines[1:] if line.strip() and line[:2] != "# "}
            is_named_so = re.fullmatch(rf"{re.escape(stem)}(?:-\d+)?\.md", path)
            if is_named_so and path not in self._edits and lines.issubset(self._document.lines):
                return path
        # A dead link's name is taken too, or the link would come to lead to a stranger.
        linked = (link.path for _, link in self.store.links())
        return free_path(self.repo.snapshot, f"{stem}.md", [*linked, *self._edits])

    @cached_property
    def _left_behind(self) -> list[Block]:
        """The title and a long introduction, which are about the whole index."""
        index, title, introduction = self.index, self._outline.title, self._outline.introduction
        # The title of a sub-index may be the heading that its entries once stood under.
        blocks = [title] if title and not (index.is_folded or index.has_retired_title) else []
        if introduction and not index.is_retired(introduction):
            is_long = len("".join(self._outline.head(introduction))) > _LONGEST_CARRIED_INTRODUCTION
            blocks += [introduction] if is_long else []
        return blocks

    def _context(self, block: Block) -> list[Block]:
        return [label for label in self._outline.context(block) if label not in self._left_behind]

    def _heading(self, block: Block) -> str:
        """Returns the nearest heading that a block takes along, if it holds no secret."""
        sections = [label for label in self._context(block) if label.kind is Kind.SECTION]
        words = plain_words(self._document.lines[sections[-1].start]) if sections else ""
        return "" if words and find_secrets(words) else words

    def _title(self, name: str, block: Block) -> list[str]:
        """Returns the title of a sub-index. A heading that is carried along is title enough."""
        has_heading = any(label.kind is Kind.SECTION for label in self._context(block))
        return [] if has_heading else [f"# {name}", ""]

    def _frame(self, block: Block) -> tuple[list[str], list[str]]:
        """Returns copies of a block's labels and of its banner, and the lines that close them."""
        labels = filter(None, [*self._context(block), self.index.banner_over(block)])
        opening, closing = [], []
        for label in sorted(labels, key=lambda label: label.start):
            opening += self._outline.head(label)
            if label.kind not in (Kind.TABLE, Kind.ITEM):
                opening.append("")
            if label.kind is Kind.DETAILS:
                closing += ["", "</details>"]
        return opening, closing

    def _with_context(self, blocks: list[Block]) -> list[str]:
        opening, closing = self._frame(blocks[0])
        lines = opening + self._joined(blocks) + closing
        definitions = self._definitions(lines)
        return [*lines, "", *definitions] if definitions else lines

    def _joined(self, blocks: list[Block]) -> list[str]:
        """Returns the blocks' lines. Items and rows follow each other, and the rest stand apart."""
        lines = self._outline.lines(blocks[0])
        for above, block in pairwise(blocks):
            if above.kind in (Kind.LEAD_IN, Kind.PARAGRAPH):
                # A rule ends the reach of a lead-in, so one that stood between them is kept.
                between = self._outline.owners[above.stop : block.start]
                if any(other.kind is Kind.RULE for other in between):
                    lines += ["", "---"]
            if block.kind is not above.kind or block.kind not in (Kind.ITEM, Kind.ROW):
                lines.append("")
            lines += self._outline.lines(block)
        return lines

    def _own_lines(self, blocks: Sequence[Block]) -> list[str]:
        return [line for block in blocks for line in self._outline.lines(block)]

    def _definitions(self, lines: list[str]) -> list[str]:
        """Returns the link definitions that these lines use and lack."""
        used = self._own_lines(self._outline.definitions_used(lines))
        return [line for line in used if line not in lines]

    def _measure(self, lines: list[str]) -> tuple[int, int]:
        return len(lines), units("".join(lines)) + len(lines) * len(self._document.line_ending)

    def _encoded(self, lines: list[str]) -> bytes:
        return "".join(line + self._document.line_ending for line in lines).encode()

    def _take_out(self, blocks: list[Block], what: str, path: str) -> None:
        self._moved += blocks
        self._messages.append(f"moved {what} to {quoted(self.store.relative(path))}")

    def _count(self, blocks: list[Block]) -> str:
        return counted(len(self._own_lines(blocks)), "line")

    @cached_property
    def _style(self) -> Style:
        return Style(self.store, self.index, self.index.entries)

    def _link(self, blocks: list[Block], line: str) -> None:
        """Adds the line that links some blocks, under the labels that they stood under."""
        last = blocks[-1]
        assert last.parent
        if last.kind in (Kind.ITEM, Kind.ROW):
            place = last.parent.stop if self.links_in(last) else last.stop
        else:
            place = min(last.stop, self.index.own_stop(last.parent))
        if last.kind is Kind.ITEM:
            old = self._document.lines[last.start]
            line = old.removesuffix(old.lstrip(" \t")) + line
        self._links.setdefault(place, []).append(line)

    def _rest(self, removed: set[int]) -> bytes:
        """Returns the index less these lines, with the links set off from text by blank lines."""
        lines, owners, splices = self._document.lines, self._outline.owners, []
        staying = [number for number in range(len(lines) + 1) if number not in removed]
        by_gap: dict[int, list[str]] = {}
        for place, links in sorted(self._links.items()):
            by_gap.setdefault(bisect_left(staying, place), []).extend(links)
        for gap, links in by_gap.items():
            above, place = staying[gap - 1], staying[gap]
            is_text = gap and owners[above].kind not in (Kind.ITEM, Kind.SECTION)
            gap_above = [""] if is_text and lines[above].strip() else []
            below = "".join(lines[place : place + 1])
            gap_below = [""] if below.strip() and not LIST_ITEM.match(below) else []
            splices.append(Splice(place, place, [*gap_above, *links, *gap_below]))
        linked = Document(self.index.path, self._document.spliced(splices))
        shifted = (at + sum(len(new.lines) for new in splices if new.start <= at) for at in removed)
        return linked.spliced(linked.removing(shifted))

    def _examples(self, blocks: list[Block], room: int) -> str:
        """Returns as many titles as fit, drawn evenly from all: `“Ports”, “Redis” and others`."""
        # A title alone would pass a retired entry off as current.
        current = (block for block in blocks if not self.is_marked_as_retired(block))
        titles = list(dict.fromkeys(filter(None, map(self._title_of, current))))
        has_more = any(block.children and block.kind is not Kind.SECTION for block in blocks)
        for count in range(min(len(titles), _MOST_EXAMPLES), 0, -1):
            chosen = [f"“{titles[place * len(titles) // count]}”" for place in range(count)]
            if count < len(blocks) or has_more:
                chosen.append("others")
            text = f"{', '.join(chosen[:-1])} and {chosen[-1]}" if chosen[1:] else chosen[0]
            if units(text) <= room:
                return text
        return ""

    def _title_of(self, block: Block) -> str:
        entries, notes = self.index.entries_between(block.start, block.stop), self.notes_in(block)
        if block.kind is Kind.SECTION:
            title = plain_words(self._document.lines[block.start])
        elif entries and not re.search(r"^\S*[_.-]\S*$|\]\[", entries[0].title):  # as `a_b.md`
            title = plain_words(entries[0].title).removeprefix("More: ")
        elif notes:
            title = title_of(notes[0], self.store.settings.types)
        else:
            title = _opening_words(_clauses(self._outline.lines(block)))
        return summary_text(title, _LONGEST_NAME)

    def _summary(self, title: str, clauses: list[str]) -> str:
        """Returns what a text says after its title."""
        text = "; ".join(clauses).replace("`", "")
        if re.match(rf"{re.escape(title)}(?:[:：;]| [—–-] )", text):
            text = text[len(title) :].lstrip(" :：;—–-")
        text = text[: self.budget.entry * 2]
        # A copy of a deleted file's path, or of someone's address, would be a new finding.
        for found in re.finditer(_ADDRESS, text):
            is_two_words = re.fullmatch(r"[\w-]+/[\w-]+", found[0])  # such as "read/write"
            if not (is_two_words or self.repo.snapshot.exists(found[0].rstrip("/"))):
                start = text[: found.start()].rstrip(" ,;:([—–-")
                text = start and f"{start}…"
                break
        if len(text.split()) < _FEWEST_WORDS_OF_A_SUMMARY:
            return f"This is what the index said: {text or title}"
        return text


def _is_unordered(block: Block) -> bool:
    return block.kind in (Kind.ITEM, Kind.ROW) and not block.is_numbered


def _bare(labels: list[str]) -> list[str]:
    """Returns labels without their `#`, as a heading says the same at any level."""
    return [line.lstrip("# ").rstrip() for line in labels]


def _opening_words(clauses: list[str]) -> str:
    """Returns the first few words of a text, up to the first pause."""
    opening = re.split(r"\s[—–-]\s|[:：。]|[.,;]\s|\s[(（]", clauses[0] if clauses else "")[0]
    return " ".join(opening.split()[:_TITLE_WORDS]) or "Notes"


def _clauses(lines: list[str]) -> list[str]:
    """Returns the opening bullets and paragraphs as plain words. Text with a secret gives none."""
    if find_secrets("\n".join(lines)):
        return []
    clauses: list[str] = []
    is_in_fence = False
    for line in lines[:40]:
        if line.lstrip().startswith(("```", "~~~")):
            is_in_fence = not is_in_fence
            continue
        line = re.sub(r"~~[^~]+~~", "", line)  # What is struck through no longer holds.
        if is_in_fence or not re.search(r"\w", line) or line.lstrip().startswith("<"):
            continue
        marker = LIST_ITEM.match(line)
        words = plain_words(line[marker.end() if marker else 0 :][:1000].replace("<!--", ""))
        if clauses and not marker and not line.startswith("|"):
            clauses[-1] += " " + words.strip("> |")
        else:
            clauses.append(words.strip("> |"))
    return [clause.rstrip(".。:：;") for clause in clauses]
