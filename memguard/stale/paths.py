"""Sorts the paths that notes name into those that are here, gone, and unknown."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.repo.history import Event
from memguard.repo.snapshot import folders_of
from memguard.stale.mentions import Mention, find_mentions
from memguard.stale.spelling import Spelling, spellings
from memguard.stale.tails import Tails


class Reference(NamedTuple):
    document: Document
    mention: Mention
    spelling: Spelling

    @property
    def line(self) -> int:
        return self.document.position(self.mention.start)[0]


class Paths:
    """Get it with `facts.derived(Paths)`. History is read only for what does not resolve."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._snapshot = snapshot = facts.snapshot
        folders = snapshot.folders | snapshot.submodules | folders_of(snapshot.submodules)
        self.here = Tails(snapshot.files, folders)
        self._found: dict[Spelling, list[str]] = {}

    @cached_property
    def gone(self) -> Tails:
        """What git once held."""
        here = self.here
        files = self._facts.history.events.keys() - here.files - self._snapshot.submodules
        return Tails(files, folders_of(files).difference(here.folders))

    @cached_property
    def references(self) -> list[Reference]:
        return [
            Reference(document, mention, spelling)
            for _, document in self._facts.in_focus()
            if not document.conflict_lines
            for mention in find_mentions(document.text, self._is_known)
            for spelling in spellings(mention.text)
        ]

    @cached_property
    def named(self) -> set[str]:
        return {path for one in self.references for path in self.find(one.spelling)[:3]}

    def find(self, spelling: Spelling) -> list[str]:
        """The files and folders of the snapshot that a mention may mean."""
        if spelling not in self._found:
            found = self.here.find(spelling)
            if not found and self._snapshot.symlinks:
                real = self._snapshot.resolve(spelling.tail)
                if real != spelling.tail and (real is None or self._snapshot.exists(real)):
                    found = [real or spelling.tail]
            sources = [] if found else self.here.find_source(spelling)
            # If the `.js` file itself was here, it has been converted, and the note is behind.
            self._found[spelling] = sources if sources and not self.gone.find(spelling) else found
        return self._found[spelling]

    def is_in_submodule(self, spelling: Spelling) -> bool:
        return spelling.tail.startswith(tuple(f"{one}/" for one in self._snapshot.submodules))

    def deletions(self, path: str) -> list[Event]:
        """How a file went, or the last files of a folder."""
        history = self._facts.history
        files = [path] if path in self.gone.files else self._gone_under.get(path, [])
        events = list(filter(None, map(history.deletion, files)))
        newest = min((event.commit.rank for event in events), default=0)
        return [event for event in events if event.commit.rank == newest]

    @cached_property
    def _gone_under(self) -> dict[str, list[str]]:
        under: dict[str, list[str]] = {}
        for path in self.gone.files:
            for folder in _gone_folders(path, self.gone):
                under.setdefault(folder, []).append(path)
        return under

    def _is_known(self, text: str) -> bool:
        options = spellings(text)
        if any(map(self.find, options)):
            return True
        return self._snapshot.git is not None and any(map(self.gone.find, options))


def _gone_folders(path: str, gone: Tails) -> Iterator[str]:
    while (path := path.rpartition("/")[0]) in gone.folders:
        yield path
