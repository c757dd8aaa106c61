"""Takes the entries of retired notes out of an index, and keeps all that is not theirs."""

import posixpath
import re
from collections.abc import Collection

from memguard.display.quoting import listed, quoted
from memguard.edit.edits import Notice
from memguard.markdown.links import Link, resolve
from memguard.markdown.outline import Block, Kind
from memguard.markdown.spans import Span, plain_words
from memguard.memory.index import LIST_ITEM, Entry, Index
from memguard.memory.note import slug
from memguard.memory.store import Store

_MOST_WORDS_BEFORE_LINK = 3  # With more, the line states a fact and only cites the note.
_BETWEEN_LINKS = re.compile(r" *[,;·•/、，+] *| +\| +")
_DESTINATION = re.compile(r"\]: *<?([^\s<>]+)")
_EXAMPLE = re.compile(r"“[^“”]*”|others")
_EXAMPLES = re.compile(r"\W*Includes (?P<examples>(?:(?:“[^“”]*”|others)(?:, | and )?)+)$")
_WHOLE = 10_000  # Text that goes is quoted in full.


class Delisting:
    """What is removed from one index. The caller repoints the links that only cite a note."""

    def __init__(self, store: Store, index: Index, notes: Collection[str]) -> None:
        self._store, self._index, self._notes = store, index, notes
        self.lines: set[int] = set()  # the indexes of the lines that go
        self.spans: list[Span] = []  # what is reworded in the lines that stay
        self.messages: list[str] = []
        self.notices: list[Notice] = []
        # Children come first, as a parent whose children all go need not stay for their sake.
        for entry in reversed(index.entries):
            names_a_note = any(link.path in notes for link in entry.links)
            if names_a_note and not store.is_in_retired_part(index, index.block_of(entry)):
                self._take_out(entry)
            elif entry.path in store.indexes and store.indexes[entry.path].is_folded:
                self._take_out_examples(entry, store.indexes[entry.path])
        self.messages.reverse()
        self._drop_unused_definitions()

    def covers(self, offset: int) -> bool:
        """Whether the text at this offset goes."""
        if self._index.document.position(offset)[0] - 1 in self.lines:
            return True
        return any(span.start <= offset < span.end for span in self.spans)

    def _take_out(self, entry: Entry) -> None:
        if not self._is_the_notes_own(entry):
            for run in self._runs_of_links(entry):
                self._take_out_of_run(run)
            return
        index = self._index
        block = index.block_of(entry)
        self.messages.append(f"dropped the entry {quoted(index.text_of(entry), _WHOLE)}")
        if entry.is_row or not self._is_leant_on(entry, block):
            self.lines.update(range(entry.start, block.stop))
            self.lines.update(self._ignore_comment_above(block))
        else:
            self._keep_title(entry)

    def _is_the_notes_own(self, entry: Entry) -> bool:
        """Whether the line opens with a retired note, and is the only entry of no other."""
        if entry.path not in self._notes:
            return False
        if not entry.is_row and len(re.findall(r"[^\W\d]+", entry.lead)) > _MOST_WORDS_BEFORE_LINK:
            return False
        if any(link.path not in self._notes for link in self._runs_of_links(entry)[0]):
            return False
        others = {link.path for link in entry.links if link.path not in self._notes}
        return all(
            path in self._store.entries or path not in self._store.documents for path in others
        )

    def _is_leant_on(self, entry: Entry, block: Block) -> bool:
        """Whether other lines stand under an entry, or speak of it by its place."""
        lines = self._index.document.lines
        below = range(entry.stop, block.stop)
        if any(lines[number].strip() and number not in self.lines for number in below):
            return True
        remarks = (remark for remark in self._index.remarks if remark.subject is block)
        return any(remark.block.start not in self.lines for remark in remarks)

    def _keep_title(self, entry: Entry) -> None:
        document = self._index.document
        line = document.lines[entry.start]
        marker = LIST_ITEM.match(line)
        start = document.line_starts[entry.start]
        title = " ".join(entry.title.split())
        if ".md" in title:
            title = posixpath.basename(entry.path).removesuffix(".md")
        self.spans.append(Span(start + (marker.end() if marker else 0), start + len(line), title))
        self.lines.update(range(entry.start + 1, entry.stop))
        message = (
            f"kept the title {quoted(title)}, as other lines stand under it or speak of it; "
            "see whether they still hold"
        )
        self.notices.append(Notice(document.path, message))

    def _ignore_comment_above(self, block: Block) -> range:
        """The lines of this entry's ignore comment, which would pass to the next line."""
        if not self._index.is_under_ignore_comment(block):
            return range(0)
        lines = self._index.document.lines
        above = next(number for number in reversed(range(block.start)) if lines[number].strip())
        comment = self._index.outline.owners[above]
        text = "\n".join(lines[comment.start : comment.stop])
        self.messages.append(f"dropped that entry's comment {quoted(text, _WHOLE)}")
        return range(comment.start, comment.stop)

    def _runs_of_links(self, entry: Entry) -> list[list[Link]]:
        """The entry's links, joined where only a comma or the like stands between two."""
        text = self._index.document.text
        runs = [[entry.links[0]]]
        for link in entry.links[1:]:
            between = text[runs[-1][-1].end : link.start]
            is_next_cell = entry.is_row and "|" in between
            if _BETWEEN_LINKS.fullmatch(between) and not is_next_cell:
                runs[-1].append(link)
            else:
                runs.append([link])
        return runs

    def _take_out_of_run(self, run: list[Link]) -> None:
        """Removes each retired link, with the separator on the side of a link that stays."""
        text = self._index.document.text
        kept = [place for place, link in enumerate(run) if link.path not in self._notes]
        if not kept or "\n" in text[run[0].start : run[-1].end]:
            return
        for place, link in enumerate(run):
            if place in kept:
                continue
            if place < kept[0]:
                self.spans.append(Span(link.start, run[place + 1].start))
            else:
                self.spans.append(Span(run[place - 1].end, link.end))
            self.messages.append(f"dropped the link {quoted(text[link.start : link.end], _WHOLE)}")

    def _take_out_examples(self, entry: Entry, folded: Index) -> None:
        """Removes titles from the entry of a folded sub-index: `Includes “Ports” and “Redis”`."""
        document = self._index.document
        found = _EXAMPLES.search(document.lines[entry.start], max(entry.separator_column, 0))
        if found is None:
            return
        going = {_title_of(inner) for inner in folded.entries if inner.path in self._notes}
        examples = _EXAMPLE.findall(found["examples"])
        gone = [example for example in examples if _is_example_of(example, going)]
        if not gone:
            return
        kept = [example for example in examples if example not in gone]
        offset = document.line_starts[entry.start]
        if kept in ([], ["others"]):
            self.spans.append(Span(offset + found.start(), offset + found.end()))
        else:
            self.spans.append(
                Span(offset + found.start("examples"), offset + found.end(), listed(kept))
            )
        self.messages.append(f"dropped {quoted(listed(gone), _WHOLE)} from a sub-index's entry")

    def _drop_unused_definitions(self) -> None:
        index = self._index
        still_linked = {link.path for link in index.links if not self.covers(link.start)}
        for block in index.outline.blocks:
            line = index.document.lines[block.start]
            found = _DESTINATION.search(line) if block.kind is Kind.DEFINITION else None
            link = resolve(Span(0, 0, found[1]), index.path, self._store.files) if found else None
            if link and link.path in self._notes and link.path not in still_linked:
                self.lines.add(block.start)
                self.messages.append(f"dropped the definition {quoted(line, _WHOLE)}")


def _title_of(entry: Entry) -> str:
    return slug(plain_words(entry.title))


def _is_example_of(example: str, titles: Collection[str]) -> bool:
    """Whether an example is one of these titles, which may be shortened."""
    if example.endswith("…”"):
        return any(title.startswith(slug(example)) for title in titles)
    return example != "others" and slug(example) in titles
