"""The edits of one step of a fold: what leaves an index, and the files that take it."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property

from memguard.clients.claude.budget import units
from memguard.edit.edits import Declared, Edit
from memguard.edit.fold_pieces import Piece, is_left_behind
from memguard.edit.index.entry_text import Style
from memguard.edit.index.placement import style_of
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.document import Document, Splice
from memguard.memory.index import LIST_ITEM, Index, indent_of
from memguard.memory.note import slug
from memguard.memory.repository import Repository
from memguard.memory.store import Store

_LONGEST_STEM = 48  # bytes
_RESERVED_NAMES = ("readme.md", "memory.md", "claude.md", "agents.md")


class Folding:
    def __init__(self, repo: Repository, store: Store, index: Index, target: float) -> None:
        """`target` is the share of its budget that the index should come down to."""
        self.repo = repo
        self.store = store
        self.index = index
        self.budget = repo.settings.budget
        self._ending = "\r\n" if "\r\n" in index.document.source else "\n"
        usage = store.measure(index.document)
        self.excess_lines = usage.lines - self.budget.lines * target
        self.excess_units = usage.units - self.budget.units * target
        self.new_notes: dict[str, list[Piece]] = {}  # what each holds, by its path
        self._edits: dict[str, Edit] = {}
        self._gone: set[int] = set()
        self._moved_definitions: set[Block] = set()
        self._links: dict[int, list[str]] = {}  # by the line above which they go
        self._dropped: list[str] = []
        self._said: list[str] = []

    @cached_property
    def style(self) -> Style:
        return style_of(self.store, self.index, self.index.entries)

    def size(self, lines: Iterable[str]) -> int:
        return sum(units(line) + len(self._ending) for line in lines)

    def share(self, lines: Sequence[str]) -> float:
        return max(len(lines) / self.budget.lines, self.size(lines) / self.budget.units)

    def encoded(self, lines: list[str]) -> bytes:
        return "".join(line + self._ending for line in lines).encode()

    def free_path(self, words: str, prefix: str = "") -> str:
        """A name beside the index, so that relative links lead where they did."""
        stem = slug(words).encode()[:_LONGEST_STEM].decode(errors="ignore")
        if len(stem) < len(slug(words)) and "-" in stem:
            stem = stem.rpartition("-")[0]
        stem = posixpath.join(posixpath.dirname(self.index.path), prefix + (stem or "notes"))
        path, number = f"{stem}.md", 1
        while not self._is_free(path):
            number += 1
            path = f"{stem}-{number}.md"
        self._taken.add(path.casefold())
        return path

    def _is_free(self, path: str) -> bool:
        if path in self.store.leftovers and path not in self._edits:
            # What a killed fold left is written over, if the index still says all of it.
            lines = self.store.leftovers[path].lines
            messages = {line for line in lines[1:] if line.strip() and not line.startswith("# ")}
            return messages.issubset(self.index.document.lines)
        is_on_disk = self.repo.snapshot.is_taken_on_disk(path)
        return path.casefold() not in self._taken and not is_on_disk

    @cached_property
    def _taken(self) -> set[str]:
        """A dead link's name is taken too, or the link would come to lead to a stranger."""
        folder = posixpath.dirname(self.index.path)
        linked = (link.path for _, link in self.store.links())
        reserved = (posixpath.join(folder, name) for name in _RESERVED_NAMES)
        paths = (*self.repo.snapshot.files, *linked, *reserved)
        return {path.casefold() for path in paths if path.startswith(folder)}

    def write(self, edit: Edit) -> None:
        self._edits[edit.path] = edit

    def writes(self, path: str) -> bool:
        return path in self._edits

    def take_out(self, pieces: Sequence[Piece], done: str, is_copied: bool = False) -> None:
        """`is_copied` says that their lines are in another file already, from a killed fold."""
        for piece in pieces:
            self._gone.update(range(piece.block.start, piece.block.stop))
            self._moved_definitions.update(piece.definitions)
            if is_copied:
                self._dropped += piece.all_lines
        self._said.append(done)

    def link(self, pieces: Sequence[Piece], line: str) -> None:
        """Adds the line that links some pieces, under the labels that they stood under."""
        last, lines = pieces[-1].block, self.index.document.lines
        assert last.parent
        if last.kind is Kind.ITEM and last.is_numbered:
            place = pieces[0].block.start
        elif last.kind in (Kind.ITEM, Kind.ROW):
            place = last.parent.stop if pieces[-1].links else last.stop
        else:
            place = min(last.stop, self.index.own_stop(last.parent))
        if last.kind is Kind.ITEM:
            line = lines[last.start][: indent_of(lines[last.start])] + line
        self._links.setdefault(place, []).append(line)

    def edits(self) -> list[Edit]:
        """The index's own edit, then those of the files that take its lines."""
        document, outline = self.index.document, self.index.outline
        self._drop_spare_definitions()
        neutral = [block for block in outline.blocks if is_left_behind(self.index, block)]
        # The copy of a banner may come to stand right above the list that it was about.
        neutral += self.index.banners.values()
        declared = Declared(
            removed=self._dropped,
            written=[line for lines in self._links.values() for line in lines],
            neutral=[line for block in neutral for line in outline.head(block)],
        )
        own = Edit(document.path, document.raw, self._rest(document), self._said, declared)
        return [own, *self._edits.values()]

    def _drop_spare_definitions(self) -> None:
        """A link definition is copied with the lines that use it, and goes once none is left."""
        outline = self.index.outline
        staying = [
            line
            for number, line in enumerate(self.index.document.lines)
            if number not in self._gone and outline.owners[number].kind is not Kind.DEFINITION
        ]
        for block in self._moved_definitions.difference(outline.definitions_used(staying)):
            self._gone.update(range(block.start, block.stop))

    def _rest(self, document: Document) -> bytes:
        """The index less what left, with the links set off from other text by blank lines."""
        splices = []
        above, takes_item = "", False  # the last line that stays, and if an item may follow it
        has_gap = has_new_link = False
        for number, line in enumerate([*document.lines, None]):
            if number in self._links:
                gap = [""] if above.strip() and not takes_item else []
                splices.append(Splice(number, number, [*gap, *self._links[number]]))
                above, takes_item, has_new_link = self._links[number][-1], True, True
                has_gap = False
            if line is None:
                break
            if number in self._gone or (has_gap and not line.strip() and not above.strip()):
                splices.append(Splice(number, number + 1))
                has_gap = True
                continue
            if has_new_link and line.strip() and not LIST_ITEM.match(line):
                splices.append(Splice(number, number, [""]))
            above, has_gap, has_new_link = line, False, False
            takes_item = self.index.outline.owners[number].kind in (Kind.ITEM, Kind.SECTION)
        rest = Document(document.path, document.spliced(splices))
        end = len(rest.lines)
        if has_gap and end and not rest.lines[-1].strip():
            return rest.spliced([Splice(end - 1, end)])
        return rest.raw
