"""The edits of one step of a fold: what leaves an index, and the files that take it."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from memguard.clients.claude.budget import units
from memguard.fixes.edit import Edit
from memguard.fixes.entry_text import Style
from memguard.markdown.document import Splice
from memguard.memory.facts import Facts
from memguard.memory.index import Block, Index, Section
from memguard.memory.note import slug
from memguard.memory.store import Store
from memguard.memory.topics import topic_words
from memguard.secrets.scan import mask

_LONGEST_STEM = 48


class Folding:
    def __init__(self, facts: Facts, store: Store, index: Index, target: float) -> None:
        self.facts = facts
        self.store = store
        self.index = index
        self.budget = facts.settings.budget
        self._ending = "\r\n" if "\r\n" in index.document.source else "\n"
        usage = store.measure(index.document)
        self.excess_lines = usage.lines - self.budget.lines * target
        self.excess_units = usage.units - self.budget.units * target
        self._edits: dict[str, Edit] = {}
        self._gone: set[int] = set()
        self._added: dict[int, list[str]] = {}
        self._replaced: dict[int, list[str]] = {}
        self._said: list[str] = []

    @cached_property
    def blocks(self) -> list[tuple[Section, Block]]:
        index = self.index
        return [(section, block) for section in index.sections for block in index.blocks(section)]

    @cached_property
    def style(self) -> Style:
        return Style(self.store, self.index.entries)

    @cached_property
    def topics(self) -> Counter[str]:
        """How many of the store's notes have each word."""
        notes = self.store.notes.values()
        return Counter(word for note in notes for word in topic_words(note, self.store))

    def size(self, lines: Iterable[str]) -> int:
        return sum(units(line) + len(self._ending) for line in lines)

    def share(self, lines: list[str]) -> float:
        return max(len(lines) / self.budget.lines, self.size(lines) / self.budget.units)

    def free_path(self, words: str, prefix: str = "") -> str:
        """A name beside the index, so that relative links lead where they did."""
        stem = slug(mask(words)).encode()[:_LONGEST_STEM].decode(errors="ignore")
        if len(stem) < len(slug(mask(words))) and "-" in stem:
            stem = stem.rpartition("-")[0]
        stem = posixpath.join(posixpath.dirname(self.index.path), prefix + (stem or "notes"))
        path, number = f"{stem}.md", 1
        while (
            path.casefold() in self._taken or self.facts.snapshot.read_uncommitted(path) is not None
        ):
            number += 1
            path = f"{stem}-{number}.md"
        self._taken.add(path.casefold())
        return path

    def encoded(self, lines: list[str]) -> bytes:
        return "".join(line + self._ending for line in lines).encode()

    def write(self, edit: Edit) -> None:
        self._edits[edit.path] = edit

    def writes(self, path: str) -> bool:
        return path in self._edits

    def remove(self, start: int, stop: int) -> None:
        self._gone.update(range(start, stop))

    def replace(self, block: Block, lines: list[str]) -> None:
        self.remove(block.start + 1, block.stop)
        self._replaced[block.start] = lines

    def append(self, section: Section, lines: list[str]) -> None:
        """Adds lines below the last text of a section."""
        end = section.stop
        while end > section.start and not self.index.document.lines[end - 1].strip():
            end -= 1
        self._added.setdefault(end, []).extend(lines)

    def say(self, done: str) -> None:
        self._said.append(done)

    def edits(self) -> list[Edit]:
        document, item_ends = (
            self.index.document,
            {one.stop for _, one in self.blocks if one.is_item},
        )
        replaced = dict(self._replaced)
        splices = []
        for end, lines in self._added.items():
            if end == 0:
                splices.append(Splice(0, 0, lines))
            elif end - 1 in self._gone:
                replaced[end - 1] = lines
            else:
                above = replaced.get(end - 1, [document.lines[end - 1]])
                replaced[end - 1] = above + [""] * (end not in item_ends) + lines
        splices += [Splice(number, number + 1, lines) for number, lines in replaced.items()]
        splices += document.removing(self._gone - replaced.keys())
        own = Edit(document.path, document.raw, document.spliced(splices), self._said)
        return [*self._edits.values(), own]

    @cached_property
    def _taken(self) -> set[str]:
        """A dead link's name is taken too, or the link would come to lead to a stranger."""
        folder = posixpath.dirname(self.index.path)
        linked = (link.path for _, link in self.store.links())
        paths = (*self.facts.snapshot.files, *linked, *self._edits)
        return {path.casefold() for path in paths if path.startswith(folder)} | {
            posixpath.join(folder, name)
            for name in ("readme.md", "memory.md", "claude.md", "agents.md")
        }
