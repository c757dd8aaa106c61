"""Moves notes to the archive, takes their entries out, and repoints what leads to them."""

import posixpath
from collections.abc import Iterator, Sequence

from memguard.display.quoting import counted, quoted
from memguard.edit.model import Edit, Notice, Selection
from memguard.edit.retire_entries import Delisting
from memguard.edit.retire_links import is_about_the_old_note, may_mean_another_file, references
from memguard.errors import MemguardError, UnreadableError
from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Link
from memguard.markdown.spans import Span
from memguard.memory.archive import archived_path
from memguard.memory.document_links import path_links
from memguard.memory.guards import guards_of
from memguard.memory.repository import Repository
from memguard.memory.retired import BANNER, is_in_archive
from memguard.memory.store import Store
from memguard.patterns import Patterns

_GROUP = "retire"  # A note never moves unless its links follow.
_MARK = " (retired)"


def retire(repo: Repository, notes: Sequence[str], newer: str | None = None) -> list[Edit | Notice]:
    """The edits that retire these notes, by their paths from the top of the repository.

    Links that only say where to read on lead to `newer` afterwards, and the others to the archive.
    Raises MemguardError if a file that has to change cannot be edited.
    """
    return list(_Retirement(repo, notes, newer).results())


class _Retirement:
    def __init__(self, repo: Repository, notes: Sequence[str], newer: str | None) -> None:
        self._repo, self._newer = repo, newer
        self._selection = Selection(repo)
        self._new_paths: dict[str, str] = {}  # A note that is in the archive stays where it is.
        for note in dict.fromkeys(notes):
            store = self._store_of(note)
            if is_in_archive(store.relative(note)):
                self._new_paths[note] = note
            else:
                taken = self._new_paths.values()
                self._new_paths[note] = archived_path(repo.snapshot, store, note, taken)

    def results(self) -> Iterator[Edit | Notice]:
        documents = self._repo.documents_by_path
        for note in self._new_paths:
            yield from self._archive(documents[note])
        for path, document in documents.items():
            if path not in self._new_paths and not self._is_an_alias(path):
                yield from self._repoint(document)
        yield from self._links_from_outside()

    def _store_of(self, note: str) -> Store:
        store = self._repo.store_holding(note)
        assert store is not None
        return store

    def _is_an_alias(self, path: str) -> bool:
        """A symlink's target has its own turn."""
        real_path = self._repo.snapshot.resolve(path)
        return real_path != path and real_path in self._repo.documents_by_path

    def _archive(self, note: Document) -> Iterator[Edit | Notice]:
        store, new_path = self._store_of(note.path), self._new_paths[note.path]
        if obstacle := self._selection.obstacle(note):
            raise MemguardError(f"{quoted(note.path)} cannot be retired, as {obstacle}")
        if store.has_unreadable_index:
            raise MemguardError(f"{quoted(store.index_path)} cannot be read; `check` says why")
        moved = Document(new_path, note.raw)
        spans: list[Span] = []
        messages: list[str] = []
        if new_path != note.path:
            messages.append(f"retired, and moved here from {quoted(store.relative(note.path))}")
            for link in path_links(self._repo, note):
                if link.path not in self._new_paths:
                    spans += link.retarget(moved, link.path)
        for link in references(self._repo, note, self._new_paths):
            if not may_mean_another_file(self._repo, link):
                spans += self._to_the_archive(moved, link)
        splices = _changing(note, note.replacing(spans))
        if splices:
            messages.append(f"mended the links on {counted(len(splices), 'line')}")
        if self._needs_a_banner(store, note.path):
            splices.append(_banner(note))
            messages.append(
                f"marked it as retired, as `unindexed` does not cover {quoted(new_path)}"
            )
        if messages:
            edit = Edit.splicing(note, splices, messages)._replace(path=new_path, group=_GROUP)
            yield edit if new_path == note.path else edit._replace(moved_from=note.path)
        if not self._repo.is_only_a_record(note.path):
            for guard in guards_of(store.notes[note.path]):
                yield Notice(note.path, f"its guard is no longer enforced: {quoted(guard.summary)}")

    def _needs_a_banner(self, store: Store, note: str) -> bool:
        """Where the settings want an entry for each archived note, it has to speak for itself."""
        new_path = self._new_paths[note]
        settings = self._repo.settings
        if store.notes[note].is_retired or Patterns(settings.exclude).match(new_path):
            return False
        return not store.may_stay_out(new_path)

    def _repoint(self, document: Document) -> Iterator[Edit | Notice]:
        found = references(self._repo, document, self._new_paths)
        store = self._repo.store_holding(document.path)
        index = store.indexes.get(document.path) if store else None
        if obstacle := self._selection.obstacle(document):
            if index and found:
                raise MemguardError(f"{quoted(index.path)} cannot be edited, as {obstacle}")
            yield from self._left_dead(document, found, f"it was left alone, as {obstacle}")
            return
        spans: list[Span] = []
        messages: list[str] = []
        removals: list[Splice] = []
        if store and index:
            delisting = Delisting(store, index, self._new_paths)
            found = [left for left in found if not delisting.covers(left.start)]
            spans += delisting.spans
            messages += delisting.messages
            removals = document.removing(delisting.lines)
            yield from delisting.notices
        for link in found:
            if not index and may_mean_another_file(self._repo, link):
                why = "it may mean another file of that name, so read the sentence first"
                yield from self._left_dead(document, [link], why)
                continue
            target = self._target(document, link)
            if target == self._newer:
                new_spans = link.retarget(document, target)
            else:
                new_spans = self._to_the_archive(document, link)
                new_spans += self._mark(document, link)
            if _changing(document, document.replacing(new_spans)):
                spans += new_spans
                name = store.relative(target) if store else target
                messages.append(f"pointed {quoted(link.written)} at {quoted(name)}")
            if link.kind == "import" and target != self._newer:
                message = f"imports {quoted(target)}, which so still loads; take that import out"
                yield Notice(document.path, message)
            elif self._newer not in (None, target, document.path):
                yield from self._still_about_the_old_note(document, link)
        if spans or removals:
            splices = [*document.replacing(spans), *removals]
            yield Edit.splicing(document, splices, messages)._replace(group=_GROUP)

    def _still_about_the_old_note(self, document: Document, link: Link) -> Iterator[Notice]:
        if not self._is_a_record(document, link):
            line = document.position(link.start)[0]
            message = (
                f"line {line} speaks of the retired {quoted(link.written)}; "
                "repoint it yourself if it holds for the newer note too"
            )
            yield Notice(document.path, message)

    def _target(self, document: Document, link: Link) -> str:
        """A record speaks of the old note itself, and so does the note that replaces it."""
        newer = self._newer
        if newer is None or document.path == newer or self._is_a_record(document, link):
            return self._new_paths[link.path]
        if is_about_the_old_note(document, link, newer):
            return self._new_paths[link.path]
        # A wiki link reaches only the notes of its own store.
        if link.kind == "wiki" and newer not in self._store_of(link.path).notes:
            return self._new_paths[link.path]
        return newer

    def _is_a_record(self, document: Document, link: Link) -> bool:
        store = self._repo.store_holding(document.path)
        if store is None:
            return False
        index = store.indexes.get(document.path)
        if index is None:
            return store.is_retired(document.path)
        block = index.outline.owners[document.position(link.start)[0] - 1]
        is_marked = index.calls_retired(link._replace(end=_end_of(document, link)))
        return is_marked or store.is_in_retired_part(index, block)

    def _to_the_archive(self, document: Document, link: Link) -> list[Span]:
        new_path = self._new_paths[link.path]
        # A wiki link finds its note in any folder.
        if link.kind == "wiki" and posixpath.basename(new_path) == posixpath.basename(link.path):
            return []
        return link.retarget(document, new_path)

    def _mark(self, document: Document, link: Link) -> list[Span]:
        """An index that still cites the note must not pass it off as current."""
        store = self._repo.store_holding(document.path)
        index = store.indexes.get(document.path) if store else None
        if index is None or self._is_a_record(document, link):
            return []
        if not any(cited.start <= link.start < cited.end for cited in index.links):
            return []
        end = _end_of(document, link)
        return [Span(end, end, _MARK)]

    def _links_from_outside(self) -> Iterator[Notice]:
        """Files that are not memory are not memguard's to edit."""
        repo, snapshot = self._repo, self._repo.snapshot
        moving = [note for note, new_path in self._new_paths.items() if new_path != note]
        for path in sorted(snapshot.symlinks):
            real_path = snapshot.resolve(path)
            if real_path in moving:
                target = quoted(self._newer or self._new_paths[real_path])
                yield Notice(path, f"this symlink leads nowhere now; point it at {target}")
        outside = set(snapshot.markdown_files) - repo.documents_by_path.keys() - snapshot.symlinks
        names = [posixpath.basename(note).split(" ")[-1].encode() for note in moving]
        for path, raw in sorted(snapshot.read_many(outside)):
            if isinstance(raw, bytes) and any(name in raw for name in names):
                try:
                    document = Document(path, raw)
                except UnreadableError:
                    continue
                found = references(repo, document, moving)
                yield from self._left_dead(document, found, "this file is not memory")

    def _left_dead(self, document: Document, found: list[Link], why: str) -> Iterator[Notice]:
        for link in found:
            if self._new_paths[link.path] != link.path:
                line = document.position(link.start)[0]
                target = quoted(self._target(document, link))
                message = (
                    f"line {line} still names {quoted(link.written)} ({why}); make it {target}"
                )
                yield Notice(document.path, message)


def _end_of(document: Document, link: Link) -> int:
    """Where a link ends, with the backtick that closes a path in code."""
    end = link.end
    if link.kind == "text" and document.text.startswith("`", end):
        return end + 1
    return end


def _changing(document: Document, splices: list[Splice]) -> list[Splice]:
    return [splice for splice in splices if splice.lines != [document.lines[splice.start]]]


def _banner(note: Document) -> Splice:
    lines = [BANNER]
    if note.body_line:
        lines.insert(0, "")
    if note.body.partition("\n")[0].strip():
        lines.append("")
    return Splice(note.body_line, note.body_line, lines)
