"""Moves notes to the archive, takes their entries out, and repoints what leads to them."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.index.prune import entries_of_retired, without_examples
from memguard.edit.moved_links import links_after_move
from memguard.edit.notes import free_path
from memguard.edit.selection import Selection
from memguard.errors import MemguardError, UnreadableError
from memguard.git.snapshot import Snapshot, folders_above
from memguard.markdown.document import Document, Splice
from memguard.markdown.links import Link
from memguard.markdown.spans import Span, Spans
from memguard.memory.document_links import path_links, wiki_links
from memguard.memory.guards import guards_of
from memguard.memory.index import Index
from memguard.memory.repository import Repository
from memguard.memory.retired import BANNER, is_in_archive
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


def retire(repo: Repository, notes: Sequence[str], newer: str | None = None) -> list[Edit | Notice]:
    """Returns the edits that retire these notes, by their paths from the repository root.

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
            real_path = self._repo.snapshot.resolve(path)
            is_an_alias = real_path != path and real_path in documents  # That one has its own turn.
            if not (path in self._new_paths or is_an_alias):
                yield from self._repoint(document)
        yield from self._links_from_outside()

    def _store_of(self, note: str) -> Store:
        store = self._repo.store_holding(note)
        assert store is not None
        return store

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
        if not self._repo.is_historical(note.path):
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
        """Drops an index's entries for the notes, and repoints all other references to them."""
        links = _references(self._repo, document, self._new_paths)
        store = self._repo.store_holding(document.path)
        index = store.indexes.get(document.path) if store else None
        if obstacle := self._selection.obstacle(document):
            if index and links:
                raise MemguardError(f"{quoted(index.path)} cannot be edited, as {obstacle}")
            yield from self._left_dead(document, links, obstacle)
            return
        spans: list[Span] = []
        messages: list[str] = []
        dropped: set[int] = set()
        if store and index:
            for entry in entries_of_retired(store, index, self._new_paths):
                dropped.update(range(entry.start, index.block_stop(entry)))
                messages.append(f"dropped the entry {quoted(index.text_of(entry), 10_000)}")
            for span in without_examples(store, index, self._new_paths):
                spans.append(span)
                messages.append(f"dropped its title from line {document.position(span.start)[0]}")
        for link in links:
            line = document.position(link.start)[0]
            if line - 1 in dropped:
                continue
            if not index and _may_mean_another_file(self._repo, link):
                doubt = "it may mean another file of that name"
                yield from self._left_dead(document, [link], doubt)
                continue
            # The newer note and historical text mean the old note.
            is_history = document.path == self._newer or self._is_history(document, index, link)
            if self._newer and not is_history and self._holds_for_newer(document, index, link):
                target, new_spans = self._newer, link.retarget(document, self._newer)
            else:
                target, new_spans = self._new_paths[link.path], self._to_the_archive(document, link)
                listed = index.links if index and not is_history else ()
                if any(cited.start <= link.start < cited.end for cited in listed):
                    end = _end_of(document, link)  # Else the index passes it off as current.
                    new_spans.append(Span(end, end, " (retired)"))
                if link.kind == "import":
                    message = f"imports {quoted(target)}, which so still loads"
                    yield Notice(document.path, f"{message}; take that import out")
                elif self._newer and not is_history:
                    message = f"line {line} speaks of the retired {quoted(link.written)}"
                    yield Notice(document.path, f"{message}; see if it holds for the newer note")
            if _changing(document, document.replacing(new_spans)):
                spans += new_spans
                name = store.relative(target) if store else target
                messages.append(f"pointed {quoted(link.written)} at {quoted(name)} on line {line}")
        if spans or dropped:
            splices = [*document.replacing(spans), *document.removing(dropped)]
            yield Edit.splicing(document, splices, messages)._replace(group=_GROUP)

    def _holds_for_newer(self, document: Document, index: Index | None, link: Link) -> bool:
        if link.kind == "import":
            return True
        # A wiki link reaches only the notes of its own store.
        if index or (link.kind == "wiki" and self._newer not in self._store_of(link.path).notes):
            return False
        return _only_says_where_to_read_on(document, link)

    def _is_history(self, document: Document, index: Index | None, link: Link) -> bool:
        """Whether a link stands in a retired note, or is marked as retired in an index."""
        store = self._repo.store_holding(document.path)
        if not (store and index):
            return store is not None and store.is_retired(document.path)
        block = index.outline.owners[document.position(link.start)[0] - 1]
        is_marked = index.calls_retired(link._replace(end=_end_of(document, link)))
        return is_marked or store.is_in_retired_part(index, block)

    def _to_the_archive(self, document: Document, link: Link) -> list[Span]:
        new_path = self._new_paths[link.path]
        # A wiki link finds its note in any folder.
        if link.kind == "wiki" and posixpath.basename(new_path) == posixpath.basename(link.path):
            return []
        return link.retarget(document, new_path)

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

    def _left_dead(self, document: Document, links: list[Link], why: str) -> Iterator[Notice]:
        for link in links:
            if (new_path := self._new_paths[link.path]) != link.path:
                line = document.position(link.start)[0]
                place = f"line {line} still names {quoted(link.written)}"
                yield Notice(document.path, f"{place}, as {why}; the note is {quoted(new_path)}")


def _end_of(document: Document, link: Link) -> int:
    """Returns where a link ends, with the backtick that closes a path in code."""
    return link.end + (link.kind == "text" and document.text.startswith("`", link.end))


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
    """Returns the free path at which a note is archived. It keeps its folders in the store."""
    folders = (at for at in snapshot.folders if at and posixpath.dirname(at) == store.path)
    own = sorted(name for name in map(posixpath.basename, folders) if is_in_archive(f"{name}/"))
    own = [name for name in own if not name.startswith(".")]  # `.trash` may be emptied.
    wanted = (posixpath.join(store.path, at, store.relative(note)) for at in (*own, *_NEW_ARCHIVES))
    paths = [free_path(snapshot, path, taken) for path in wanted]
    # Git ignores them all where a team adds each note of an ignored store by force.
    ignored = snapshot.ignored(paths)
    path = next((path for path in paths if path not in ignored), paths[0])
    if any(at in snapshot.files or at in snapshot.submodules for at in folders_above(path)):
        folder = quoted(posixpath.dirname(path))
        raise MemguardError(f"{quoted(note)} cannot be archived, as {folder} is not a plain folder")
    return path


def _references(repo: Repository, document: Document, notes: Collection[str]) -> list[Link]:
    """Returns the links, wiki links, imports and bare paths that lead to any of these notes."""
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
    """Yields the note's path in running text or code, as in "see `memory/plan.md`"."""
    text = document.text
    if posixpath.basename(note) not in text:
        return
    fences = Spans(document.markdown.fences)
    name = re.compile(re.escape(posixpath.basename(note)) + r"(?![\w/-]|\.\w)")
    for found in name.finditer(text):
        before = text[max(found.start() - _LONGEST_PATH, 0) : found.start()]
        folders = _FOLDERS_BEFORE_A_NAME.search(before)
        assert folders is not None  # It also matches nothing.
        written = re.sub(r"^(?:CLAUDE_PROJECT_DIR)?/", "", folders[0]) + found[0]
        start = found.end() - len(written)
        if not _START_OF_A_PATH.search(text[max(start - _LONGEST_PATH, 0) : start]):
            continue
        # In a fence or the front matter, a bare name may be any file.
        if "/" not in written and (start < document.body_offset or start in fences):
            continue
        base = _base_of(repo, document, written, note)
        if base is not None:
            yield Link(start, found.end(), written, note, True, "text", base)


def _base_of(repo: Repository, document: Document, written: str, note: str) -> str | None:
    """Returns the folder from which a path leads to the note, and to no other file first."""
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
