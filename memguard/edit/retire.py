"""Moves notes to the archive, takes their entries out, and repoints what leads to them."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.moved_links import links_after_move
from memguard.edit.retire_entries import Delisting
from memguard.edit.selection import Selection
from memguard.errors import MemguardError, UnreadableError
from memguard.git.snapshot import Snapshot, folders_above
from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Link
from memguard.markdown.spans import Span, Spans
from memguard.memory.document_links import path_links, wiki_links
from memguard.memory.file_names import free_path
from memguard.memory.guards import guards_of
from memguard.memory.repository import Repository
from memguard.memory.retired import BANNER, is_in_archive, is_retired_path
from memguard.memory.store import Store
from memguard.patterns import Patterns
from memguard.stale.context import MentionContext
from memguard.stale.meaning import labels_above, why_it_could_turn_false
from memguard.stale.model import Mention
from memguard.system import is_within

_NEW_ARCHIVES = ("archive", "retired")  # The second is for where git ignores the first.
_FOLDERS_BEFORE_A_NAME = re.compile(r"(?:[\w.~%+-]*/)*$")
_START_OF_A_PATH = re.compile(r"(?:\$\{?CLAUDE_PROJECT_DIR\}?/|^|[^\w./~$}-])$")
_LONGEST_PATH = 300  # characters
_LINK = re.compile(r"\[\[[^\]\n]*\]\]|\[[^\]\n]*\](?:\([^()\n]*\)|\[[^\]\n]*\])")
_TITLE = re.compile(r"\[\[[^|]*\|(.*)\]\]|\[([^\[\]]+)\][(\[].*", re.DOTALL)
_POINTER = re.compile(
    r"(?:(?:see|also|and|or|related|notes?|read|further|reading|cf|more|details|in|for|links"
    r"|references)(?: |$))*",
    re.IGNORECASE,
)
_SAYS_NOTHING = ("", "here", "it", "more", "this", "note", "the note", "this note")
_GROUP = "retire"  # A note never moves unless its links follow.
_MARK = " (retired)"


def retire(repo: Repository, notes: Sequence[str], newer: str | None = None) -> list[Edit | Notice]:
    """The edits that retire these notes, by their paths from the repository root.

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
                self._new_paths[note] = _archived_path(repo.snapshot, store, note, taken)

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
        """Whether it is a symlink to another document, which has its own turn."""
        real_path = self._repo.snapshot.resolve(path)
        return real_path != path and real_path in self._repo.documents_by_path

    def _archive(self, note: Document) -> Iterator[Edit | Notice]:
        store, new_path = self._store_of(note.path), self._new_paths[note.path]
        if obstacle := self._selection.obstacle(note):
            raise MemguardError(f"{quoted(note.path)} cannot be retired, as {obstacle}")
        if store.has_unreadable_index:
            raise MemguardError(f"{quoted(store.index_path)} cannot be read; `check` says why")
        moved = Document(new_path, note.raw)
        messages: list[str] = []
        if new_path != note.path:
            messages.append(f"retired, and moved here from {quoted(store.relative(note.path))}")
        spans = links_after_move(self._repo, note, lambda path: self._new_paths.get(path, path))
        for link in _references(self._repo, note, self._new_paths):
            if link.kind in ("wiki", "text") and not _may_mean_another_file(self._repo, link):
                spans += self._to_the_archive(moved, link)
        splices = _changing(note, note.replacing(spans))
        if splices:
            messages.append(f"fixed the links on {counted(len(splices), 'line')}")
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
        """Whether the archived note would need an entry, unless it says that it is retired."""
        new_path = self._new_paths[note]
        settings = self._repo.settings
        if store.notes[note].is_retired or Patterns(settings.exclude).match(new_path):
            return False
        return not store.may_stay_out(new_path)

    def _repoint(self, document: Document) -> Iterator[Edit | Notice]:
        found = _references(self._repo, document, self._new_paths)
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
            if not index and _may_mean_another_file(self._repo, link):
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
                line = document.position(link.start)[0]
                messages.append(f"pointed {quoted(link.written)} at {quoted(name)} on line {line}")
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
        """Where a link is to lead. A historical note means the old one, as the newer note does."""
        newer = self._newer
        if newer is None or document.path == newer or self._is_a_record(document, link):
            return self._new_paths[link.path]
        if not _only_says_where_to_read_on(document, link):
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
        """Marks a link in an index, which must not pass the note off as current."""
        store = self._repo.store_holding(document.path)
        index = store.indexes.get(document.path) if store else None
        if index is None or self._is_a_record(document, link):
            return []
        if not any(cited.start <= link.start < cited.end for cited in index.links):
            return []
        end = _end_of(document, link)
        return [Span(end, end, _MARK)]

    def _links_from_outside(self) -> Iterator[Notice]:
        """Lists the links in files that are not memory, and so are not memguard's to edit."""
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
                found = _references(repo, document, moving)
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


def _archived_path(snapshot: Snapshot, store: Store, note: str, taken: Collection[str]) -> str:
    """The free path at which a note is archived. It keeps the folders that it has in the store."""
    paths = []
    for folder in _archives_for(snapshot, store, note):
        below_the_archive = posixpath.relpath(f"/{note}", f"/{posixpath.dirname(folder)}")
        path = free_path(snapshot, posixpath.join(folder, below_the_archive), taken)
        parent = posixpath.dirname(path)
        is_no_folder = parent in snapshot.files or parent in snapshot.submodules
        if not is_no_folder and snapshot.resolve(path) == path:
            paths.append(path)
    if not paths:
        folder = quoted(posixpath.join(store.path, _NEW_ARCHIVES[0]))
        raise MemguardError(f"{quoted(note)} cannot be archived, as {folder} is not a plain folder")
    # Git ignores them all where a team adds each note of an ignored store by force.
    ignored = snapshot.git.ignored(paths) if snapshot.git else set()
    return next((path for path in paths if path not in ignored), paths[0])


def _archives_for(snapshot: Snapshot, store: Store, note: str) -> Iterator[str]:
    """The archives that the store has, the nearest and then the fullest first, and new ones."""
    sizes = Counter(
        _outermost_archive(store, path)
        for path in snapshot.files
        if is_within(path, store.path) and is_in_archive(path[len(store.path) :])
    )
    above_the_note = [folder for folder in sizes if is_within(note, posixpath.dirname(folder))]
    yield from sorted(above_the_note, key=lambda at: (-at.count("/"), -sizes[at], at))
    for name in _NEW_ARCHIVES:
        yield posixpath.join(store.path, name)


def _outermost_archive(store: Store, path: str) -> str:
    folder = store.path
    for name in store.relative(path).split("/"):
        folder = posixpath.join(folder, name)
        if is_retired_path(f"{name}/"):
            break
    return folder


def _references(repo: Repository, document: Document, notes: Collection[str]) -> list[Link]:
    """The links, wiki links, imports and bare paths that lead to any of these notes."""
    links = path_links(repo, document)
    if store := repo.store_holding(document.path):
        links += wiki_links(store, document)
    found = [link for link in links if link.path in notes]
    covered: set[int] = set()
    for link in links:
        covered.update(range(link.start, link.end))
        if place := link.destination_in(document):
            covered.update(range(place.start, place.end))
    for note in notes:
        found += (link for link in _mentions(repo, document, note) if link.start not in covered)
    return sorted(found)


def _only_says_where_to_read_on(document: Document, link: Link) -> bool:
    """Whether a link says nothing of the note that it leads to, and so holds for a newer one.

    Its paragraph is only links and a word such as "See" or "Related", it has no title of its own,
    and any heading above it is the document's title or such a word too.
    """
    if link.kind == "import":
        return True
    written = document.text[link.start : link.end]
    if link.kind == "text" or "#" in written:  # The newer note need not have that section.
        return False
    if titled := _TITLE.fullmatch(written):
        title = (titled[1] or titled[2] or "").strip("`")
        repeats_the_path = title in (link.path, link.written, posixpath.basename(link.path))
        if not (repeats_the_path or title.lower() in _SAYS_NOTHING):
            return False
    context = MentionContext(document, Mention(link.start, written, link.path))
    if why_it_could_turn_false(context, link.path, link.path, stays=lambda _: False):
        return False
    labels = [label for label in labels_above(context) if not label.startswith("# ")]
    texts = [*labels[-1:], _LINK.sub(" ", context.paragraph)]
    return all(_POINTER.fullmatch(" ".join(re.findall(r"[^\W\d_]+", text))) for text in texts)


def _may_mean_another_file(repo: Repository, link: Link) -> bool:
    """Whether it is a bare name in running text, and the repository has a namesake."""
    if link.kind != "text" or "/" in link.written:
        return False
    ending = f"/{link.written}"
    return any(path != link.path and path.endswith(ending) for path in repo.snapshot.files)


def _mentions(repo: Repository, document: Document, note: str) -> Iterator[Link]:
    """The note's path in running text or code, as in "see `memory/plan.md`"."""
    text = document.text
    name = re.compile(re.escape(posixpath.basename(note)) + r"(?![\w/-]|\.\w)")
    for found in name.finditer(text):
        before = text[max(found.start() - _LONGEST_PATH, 0) : found.start()]
        folders = _FOLDERS_BEFORE_A_NAME.search(before)
        assert folders is not None  # It also matches nothing.
        written = re.sub(r"^(?:CLAUDE_PROJECT_DIR)?/", "", folders[0]) + found[0]
        start = found.end() - len(written)
        if not _START_OF_A_PATH.search(text[max(start - _LONGEST_PATH, 0) : start]):
            continue
        if "/" not in written and _is_no_place_for_a_bare_name(document, start):
            continue
        base = _base_of(repo, document, written, note)
        if base is not None:
            yield Link(start, found.end(), written, note, True, "text", base)


def _is_no_place_for_a_bare_name(document: Document, offset: int) -> bool:
    """Whether it is in a fence, where it may be any file, or in the front matter."""
    return offset < document.body_offset or offset in Spans(document.markdown.fences)


def _base_of(repo: Repository, document: Document, written: str, note: str) -> str | None:
    """The folder from which a path leads to the note, unless it leads to another file first."""
    store = repo.store_holding(note)
    assert store is not None
    bases = ["", posixpath.dirname(document.path)]
    if is_within(document.path, store.path):
        bases.append(store.path)
    if "/" in written:
        bases += folders_above(note)
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, written))
        if path in repo.snapshot.files:
            return base if path == note else None
    return None
