"""How notes and indexes disagree, and why. Rules report it, and `memguard index` fixes it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.history import PENDING, Commit, History
from memguard.git.renames import RenameOrDeletion, follow_moves
from memguard.git.set_aside import edits_set_aside
from memguard.git.snapshot import Snapshot
from memguard.markdown.front_matter import scalar
from memguard.markdown.links import Link
from memguard.markdown.outline import Kind
from memguard.memory.authorship import Authorship
from memguard.memory.index import Entry, Index
from memguard.memory.note import Note
from memguard.memory.renamed_notes import match_notes
from memguard.memory.store import Store
from memguard.system import is_within
from memguard.text import regex

_NAMED_FILE = regex(r"\]\(<?([^()<>\n]+?\.md)[#>)]|`([^`\n]+\.md)`", re.IGNORECASE)


class Lineage:
    """Tells what became of notes and their entries, by git's evidence."""

    def __init__(self, history: History, authorship: Authorship) -> None:
        self._history = history
        self._authorship = authorship
        self._delistings: dict[Store, dict[str, Commit]] = {}

    def fates(self, paths: Iterable[str]) -> dict[str, RenameOrDeletion]:
        """What became of each of these absent notes. One that git never held is left out."""
        return follow_moves(self._history, paths, match_notes)

    def delistings(self, store: Store) -> dict[str, Commit]:
        """The commit that removed the entry of each unindexed note that once had one."""
        if store not in self._delistings:
            self._delistings[store] = self._find_delistings(store)
        return self._delistings[store]

    def gap_for(self, path: str) -> str:
        """Why this clone cannot show all that happened to a note, or "" if it can."""
        if path not in self._history.base.files:
            return ""
        revisions = self._authorship.revisions_around(path)
        own = revisions.by_path.get(path)
        saw_its_birth = own and own[-1].is_creation and not own[-1].commit.is_root
        is_shallow = self._history.snapshot.git and self._history.snapshot.git.is_shallow
        return "" if saw_its_birth and is_shallow else revisions.gap

    def predates_history(self, path: str) -> bool:
        """Whether a note is older than the history that this clone has."""
        return bool(self.gap_for(path))

    def is_newer_than(self, index_path: str, lines: list[str], deletion: Commit) -> bool:
        """Whether an entry got its words in or after the commit that deleted its note.

        Such an entry may be the only copy of what it says.
        """
        if deletion == PENDING:
            in_base = self._authorship.documents_in(
                self._history.before_pending, [index_path]
            ).values()
            earlier = {_words(line) for document in in_base for line in document.lines}
            if all(_words(line) in earlier for line in lines):
                return False
        earlier = {
            _words(line)
            for revisions in self._authorship.revisions_around(index_path).by_path.values()
            for revision in revisions
            if not self._history.descends_from(revision.commit, deletion)
            for line in revision.added
        }
        return any(_words(line) not in earlier for line in lines)

    def old_descriptions(self, paths: list[str], committed_too: bool) -> dict[str, set[str]]:
        """What the descriptions of these notes were on the base and, if asked, before that."""
        in_base = self._authorship.documents_in(self._history.base, paths)
        descriptions: dict[str, set[str]] = {path: set() for path in paths}
        for path, document in in_base.items():
            descriptions[path].add(Note(document).description)
        if not committed_too:
            return descriptions
        for path in paths:
            revisions = self._authorship.revisions_around(path).by_path.get(path, [])
            for line in (line for revision in revisions for line in revision.removed):
                if line.startswith("description:"):
                    typed = line.removeprefix("description:").strip()
                    descriptions[path] |= {typed, str(scalar(typed) or typed)}
        return descriptions

    def _find_delistings(self, store: Store) -> dict[str, Commit]:
        if not store.unindexed or self._history.snapshot.git is None:
            return {}
        orphans = {note.path for note in store.unindexed if self._is_committed(note.path)}
        if not orphans:
            return {}
        listed = self._listed_in(self._history.base, store)
        if self._history.last_commit not in (self._history.base, self._history.snapshot):
            listed |= self._listed_in(self._history.last_commit, store)
        found = dict.fromkeys(orphans & listed, PENDING)
        if len(found) == len(orphans):
            return found
        revisions = self._authorship.revisions_around(store.index_path).by_path
        for index in store.indexes or [store.index_path]:
            for revision in revisions.get(index, []):
                for path in orphans & named_files(revision.removed, index):
                    if self._was_born_before(path, revision.commit):
                        found.setdefault(path, revision.commit)
        return found

    def _was_born_before(self, path: str, commit: Commit) -> bool:
        """Whether a note is older than a commit. If not, that removed a namesake's entry."""
        changes = self._authorship.changes_of(path)
        births = [change.commit for change in changes if change.is_addition]
        if not births:
            return True
        return births[0] != commit and self._history.descends_from(commit, births[0])

    def _is_committed(self, path: str) -> bool:
        """Whether a note is committed, if only since the base."""
        if path in self._history.base.files or path in self._history.last_commit.files:
            return True
        changes = self._authorship.changes_of(path)  # Its store may be moving in this change.
        return bool(changes) and not changes[0].is_deletion

    def _listed_in(self, snapshot: Snapshot, store: Store) -> set[str]:
        earlier = self._authorship.documents_in(snapshot, [store.index_path, *store.indexes])
        indexes = [Index(document, store.files, {}) for document in earlier.values()]
        return {link.path for index in indexes for link in index.links}


class Repeat(NamedTuple):
    in_index: Index
    entry: Entry
    first_index: Index
    first: Entry
    is_twin: bool  # the same words as an earlier entry, so dropping it loses none


def repeats(store: Store) -> Iterator[Repeat]:
    """Yields the entries for a note that an earlier entry already lists."""
    links = Counter(link.path for _, link in store.links() if link.exists)
    repeated = {path for path, count in links.items() if count > 1}
    firsts: dict[str, tuple[Index, Entry]] = {}
    wordings: dict[tuple[str, ...], tuple[Index, Entry]] = {}
    for index in store.indexes.values():
        if not repeated or index.document.conflict_lines:
            continue
        for entry in index.entries:
            if entry.path in repeated and entry.is_plain:
                twin = wordings.setdefault(_wording(store, index, entry), (index, entry))
                first = firsts.setdefault(entry.path, (index, entry))
                if twin[1] is not entry:
                    yield Repeat(index, entry, *twin, is_twin=True)
                elif first[1] is not entry:
                    yield Repeat(index, entry, *first, is_twin=False)


def _wording(store: Store, index: Index, entry: Entry) -> tuple[str, ...]:
    """Returns an entry's words, and those that qualify it. A heading only names a topic."""
    outline, block = index.outline, index.block_of(entry)
    words = [entry.path, *index.text_of(entry).split()[1:]]
    for outer in outline.context(block):
        if outer.kind is not Kind.SECTION and outer is not outline.introduction:
            words += outline.head(outer)
    if block.is_numbered:
        words.append(f"the step on line {entry.line} of {index.path}")
    if store.is_in_retired_part(index, block):
        words.append("in a retired part")
    return tuple(words)


def dead_entries(snapshot: Snapshot, lineage: Lineage, store: Store) -> list[tuple[Index, Link]]:
    """Returns the links from an index to missing notes, but for those that git ignores."""
    dead = [
        (index, link)
        for index, link in store.links()
        if not link.exists and is_within(link.path, store.path) and not snapshot.exists(link.path)
    ]
    named = [
        (index, entry.links[0])
        for index in store.indexes.values()
        for entry in index.unresolved_entries
    ]
    fates = lineage.fates({link.path for _, link in named})
    # A name alone still finds a note that has moved on to become a rule or a document.
    dead += (
        (index, link)
        for index, link in named
        if link.path in snapshot.untracked
        or (link.path in fates and is_within(fates[link.path].new_path or link.path, store.path))
    )
    ignored = snapshot.git.ignored(link.path for _, link in dead) if snapshot.git else set()
    return [(index, link) for index, link in dead if link.path not in ignored]


def unstaged_entries(snapshot: Snapshot, store: Store) -> dict[str, str]:
    """Returns the notes that an index lists only in unstaged edits, each with that index."""
    listed: dict[str, str] = {}
    for path in store.indexes or [store.index_path]:
        try:
            raw = snapshot.read_uncommitted(snapshot.resolve(path) or path) or b""
        except UnreadableError:
            raw = b""
        lines = [*raw.decode(errors="replace").split("\n"), *edits_set_aside().get(path, ())]
        document = store.documents.get(path)
        unstaged = set(lines) - set(document.source.split("\n") if document else ())
        listed |= dict.fromkeys(named_files(unstaged, path), path)
    return listed


def named_files(lines: Iterable[str], index: str) -> set[str]:
    """The files that lines taken out of an index name."""
    from urllib.parse import unquote

    names = {link or code for line in lines for link, code in _NAMED_FILE.findall(line)}
    folders = (posixpath.dirname(index), "")
    return {
        posixpath.normpath(posixpath.join(folder, unquote(name)))
        for name in names
        for folder in folders
    }


def _words(line: str) -> str:
    """What is left of an entry when its punctuation is tidied and its link is repointed."""
    return " ".join(re.findall(r"\w+", _NAMED_FILE.sub(" ", line)))
