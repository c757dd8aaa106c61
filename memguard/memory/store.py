"""A memory directory: its notes, its indexes, and which notes need an entry."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from memguard import limits
from memguard.clients.claude.budget import Usage, measure
from memguard.clients.claude.subagents import subagent_scope
from memguard.errors import AbsentError
from memguard.git.snapshot import Snapshot, at_commit
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link
from memguard.markdown.outline import Block
from memguard.memory.discovery import instruction_files_in_store, is_for_memory
from memguard.memory.index import INDEX_NAME, Entry, Index, has_fold_mark, wiki_key
from memguard.memory.note import Note, describes_the_store, has_placeholders
from memguard.memory.parsing import Parser
from memguard.memory.retired import is_in_archive, is_in_dot_folder, is_retired_path
from memguard.memory.settings import Settings
from memguard.memory.signposts import named_in_plain_text
from memguard.memory.suppression import Suppressions
from memguard.patterns import Patterns


class Store:
    """The notes and indexes in one folder."""

    def __init__(
        self,
        path: str,
        members: Sequence[str],
        snapshot: Snapshot,
        settings: Settings,
        parser: Parser,
        signposted: Callable[[], set[str]],
    ) -> None:
        """Reads the files in `members`. `signposted` gives those that need no index to be found."""
        self._snapshot = snapshot
        self._signposted = signposted
        self._may_stay_out = Patterns(settings.unindexed)
        self.path = path
        self.settings = settings
        self.files = Files(snapshot.files)
        self.index_path = posixpath.join(path, INDEX_NAME)
        self.subagent_scope = subagent_scope(path)
        self.is_subagent = bool(self.subagent_scope)
        refusal = _refusal(path, members, snapshot)
        # Notes and indexes alike are documents.
        self.documents, errors = parser.parse(snapshot, [] if refusal else members)
        self.unreadable = {path: refusal} if refusal else {at: str(errors[at]) for at in errors}
        # The unreadable files whose content a partial clone lacks.
        self.absent = {at for at, error in errors.items() if isinstance(error, AbsentError)}
        self.notes = {at: parser.note(document) for at, document in self.documents.items()}
        self.notes.pop(self.index_path, None)
        self.indexes: dict[str, Index] = {}  # MEMORY.md, then the sub-indexes, nearest first
        self._follow_indexes()
        self.leftovers = self._set_leftovers_aside()
        self._drop_instruction_files()
        if not is_for_memory(path):
            self._drop_unrelated_files()

    @property
    def index(self) -> Index | None:
        return self.indexes.get(self.index_path)

    @property
    def has_unreadable_index(self) -> bool:
        return self.index_path in self.unreadable or self.path in self.unreadable

    @cached_property
    def usage(self) -> Usage | None:
        return self.measure(self.index.document) if self.index else None

    def measure(self, document: Document) -> Usage:
        return measure(document, self.settings.budget, self.is_subagent)

    def overflows(self, before: Document, after: bytes) -> bool:
        """Whether an edit takes an index over budget, or further over."""
        old, new = self.measure(before), self.measure(Document(before.path, after))
        has_more_lines = new.lines > max(old.lines, new.budget.lines)
        return has_more_lines or new.units > max(old.units, new.budget.units)

    @cached_property
    def first_lost_entry_line(self) -> int | None:
        """The first entry beyond the load limit or, if only other text is lost, its first line."""
        if not (self.index and self.usage and self.usage.lost_lines):
            return None
        lost, document = self.usage.lost_lines, self.index.document
        linking = {document.position(link.start)[0] for link in self.index.links}
        return next((line for line in lost if line in linking), lost[0])

    def links(self) -> Iterator[tuple[Index, Link]]:
        return ((index, link) for index in self.indexes.values() for link in index.links)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The first entry that is about each file alone."""
        found: dict[str, Entry] = {}
        for index in self.indexes.values():
            for entry in index.entries:
                if entry.is_plain:
                    found.setdefault(entry.path, entry)
        return found

    @cached_property
    def listers(self) -> dict[str, str]:
        """The nearest index that links each file."""
        listers = {self.index_path: ""}
        for index, link in self.links():
            listers.setdefault(link.path, index.path)
        return listers

    @cached_property
    def usual_separator(self) -> str:
        entries = (entry for index in self.indexes.values() for entry in index.entries)
        counts = Counter(entry.separator for entry in entries if entry.has_separator)
        return max([" — ", *counts], key=counts.__getitem__)

    @cached_property
    def indexed(self) -> set[str]:
        """The files that an index names. A link in the wrong case is reported as that alone."""
        return {
            link.path if link.exists else self.files.in_other_case(link.path) or link.path
            for _, link in self.links()
        }

    @cached_property
    def unindexed(self) -> list[Note]:
        """The notes that should be in an index and are not."""
        return [note for note in self._unlisted if note.path not in self._filtered]

    @cached_property
    def unindexed_for_a_filter(self) -> list[Note]:
        """The same, of the notes that no fix lists, as the index lacks their git filter."""
        return [note for note in self._unlisted if note.path in self._filtered]

    @cached_property
    def _unlisted(self) -> list[Note]:
        if self.has_unreadable_index:
            return []
        outside = (note for path, note in self.notes.items() if path not in self.indexed)
        orphans = (note for note in outside if not self.may_stay_out(note.path))
        unnamed = (note for note in orphans if note.path not in self.named_in_prose)
        unknown = (note for note in unnamed if note.path not in self._signposted())
        return [note for note in unknown if not self._is_only_here(note)]

    def is_private(self, note: Note) -> bool:
        """Whether the shared index must not quote a note: git encrypts it, or does not share it."""
        return note.path in self._filtered or self._is_only_here(note)

    def _is_only_here(self, note: Note) -> bool:
        """Whether git ignores a note, or it is personal and no commit has it.

        Staging is not yet a choice to share it, unless `personal-note` allows that.
        """
        if not note.stays_local or self.settings.rules.get("personal-note") == "off":
            return self.is_left_out_of_git(note.path)
        if not (self._snapshot.git and self._snapshot.is_local) or self._has_ignored_index:
            return False
        if not self._snapshot.files.get(note.path):
            return True
        if not note.is_personal or self.settings.rules.get("personal-note", "error") != "error":
            return False
        if Suppressions(note.document).silences("personal-note", None):
            return False
        return not any(note.path in commit.files for commit in self._last_commits)

    def is_left_out_of_git(self, path: str) -> bool:
        """Whether git ignores a note, but not the index."""
        return self._is_ignored(path) and not self._has_ignored_index

    @cached_property
    def _filtered(self) -> set[str]:
        """The unlisted notes with a filter, such as git-crypt, that the index lacks."""
        git, unlisted = self._snapshot.git, self.notes.keys() - self.indexed
        if not (git and self._snapshot.is_local and unlisted):
            return set()
        from memguard.git.clone import attributes

        found = attributes(git, [self.index_path, *unlisted], ["filter"])
        return {path for path in unlisted if found[path] and found[path] != found[self.index_path]}

    @cached_property
    def _has_ignored_index(self) -> bool:
        return self._is_ignored(self.index_path)

    def _is_ignored(self, path: str) -> bool:
        snapshot = self._snapshot
        if snapshot.files.get(path) or path in snapshot.untracked:
            return False
        return bool(snapshot.git and snapshot.is_local and snapshot.git.ignore_rules([path]))

    @cached_property
    def _last_commits(self) -> list[Snapshot]:
        git = self._snapshot.git
        return [at_commit(git, commit) for commit in git.heads] if git else []

    @cached_property
    def named_in_prose(self) -> set[str]:
        """The files that an index names with no link. The agent learns of them all the same."""
        return {path for index in self.indexes.values() for path in named_in_plain_text(index)}

    def may_hold(self, path: str) -> bool:
        """Whether a file can be a note: not in a dot folder, nor unrelated in one like `docs`."""
        if is_in_dot_folder(self.relative(path)):
            return False
        return is_for_memory(self.path) or path in self.documents

    def may_stay_out(self, path: str) -> bool:
        """Whether a note needs no entry: the settings say so, it is retired, or it is a guide."""
        if self.lists_as_current(path):
            return False
        if self.is_guide(path) or self._says_it_is_retired(path):
            return True
        relative = self.relative(path)
        return is_in_dot_folder(relative) or self._may_stay_out.match(relative)

    def is_guide(self, path: str) -> bool:
        """Whether a file describes the store. Its name cannot outweigh an entry in the index."""
        note = self.notes.get(path)
        if note is None or not describes_the_store(note):
            return False
        return has_placeholders(note) or not self.lists_as_current(path)

    def missing_fields(self, note: Note) -> list[str]:
        """Returns the fields that the client misses, or none where broken YAML may hide them."""
        document, matter = note.document, note.document.front_matter
        if document.conflict_lines or document.is_unclosed or self.is_guide(note.path):
            return []
        if matter and matter.problem and not matter.misread:
            return []
        if not matter and (note.stem.upper() == "README" or self._is_archived_index(note)):
            return []
        values = {"name": note.name, "description": note.description}
        if self.uses_types:
            values["type"] = note.type
        return [key for key, value in values.items() if not (matter and value)]

    def _is_archived_index(self, note: Note) -> bool:
        is_named_so = note.stem.startswith("MEMORY")
        return is_named_so and self.as_index(note.document).is_mostly_entries(self.path)

    def is_retired(self, path: str) -> bool:
        """Whether a file seems to be historical, by its folder, its name or its own words.

        This guess may make a fix more careful. A rule asks `Repository.is_historical`.
        """
        inner = path[len(self.path) :]
        return is_retired_path(inner) or is_in_dot_folder(inner) or self._says_it_is_retired(path)

    def lists_as_current(self, path: str) -> bool:
        """Whether an index leads the agent to a note, and does not say that it is retired."""
        if path not in self._links_by_target:
            return path in self.named_in_prose and not is_in_archive(self.relative(path))
        for index, link in self._links_by_target[path]:
            block = index.outline.owners[index.document.position(link.start)[0] - 1]
            if not (self.is_in_retired_part(index, block) or index.warns_of_retirement(link)):
                return True
        return False

    @cached_property
    def _links_by_target(self) -> dict[str, list[tuple[Index, Link]]]:
        links: dict[str, list[tuple[Index, Link]]] = {}
        for index, link in self.links():
            links.setdefault(link.path, []).append((index, link))
        return links

    def _says_it_is_retired(self, path: str) -> bool:
        return path in self.notes and self.notes[path].is_retired

    def is_in_retired_part(self, index: Index, block: Block) -> bool:
        """Whether a block is marked as retired, in its own index or where that is linked."""
        return index.is_retired(block) or index.path in self._retired_indexes

    @cached_property
    def _retired_indexes(self) -> set[str]:
        """The indexes retired by their own path, or by the place of the first link to them."""
        retired = set(filter(self.is_retired, self.indexes))
        seen = {self.index_path}
        for above, link in self.links():  # The nearest indexes come first.
            if link.path not in self.indexes or link.path in seen:
                continue
            seen.add(link.path)
            line = above.document.position(link.start)[0] - 1
            if above.path in retired or above.is_retired(above.outline.owners[line]):
                retired.add(link.path)
        return retired

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.path}")

    @cached_property
    def names(self) -> dict[str, str]:
        """The note that `[[name]]` leads to, by `wiki_key(name)`."""
        names = {}
        notes = {
            path: note
            for path, note in self.notes.items()
            if not is_in_dot_folder(path[len(self.path) :])
        }
        for path, note in notes.items():
            for key in (wiki_key(note.stem), wiki_key(note.name)):
                kind, _, rest = key.partition("-")
                names[rest if kind in self.settings.types else f"{note.type}-{key}"] = path
        names |= {wiki_key(note.stem): path for path, note in notes.items()}
        names |= {wiki_key(note.name): path for path, note in notes.items()}
        names.pop("", None)
        return names

    @cached_property
    def by_file_name(self) -> dict[str, str]:
        """The first note of each file name, in whichever folder."""
        return {posixpath.basename(path): path for path in reversed(self.notes)}

    @cached_property
    def uses_types(self) -> bool:
        return any(note.type for note in self.notes.values())

    @cached_property
    def nests_type(self) -> bool:
        """Whether its notes write `metadata.type`, as the client does, and not `type`."""
        typed = [note for note in self.notes.values() if note.type]
        flat = [note for note in typed if note.line_of("type")]
        return len(flat) * 2 <= len(typed)

    def _follow_indexes(self) -> None:
        """Fills `indexes` from MEMORY.md down, and takes the sub-indexes out of `notes`."""
        main = self.documents.get(self.index_path)
        level = [self.as_index(main)] if main else []
        seen = {self.index_path}
        for depth in range(limits.SUB_INDEX_DEPTH + 2):
            for index in level:
                self.notes.pop(index.path, None)
                if depth > limits.SUB_INDEX_DEPTH:
                    reason = f"sub-indexes nest deeper than {limits.SUB_INDEX_DEPTH} levels"
                    self.unreadable[index.path] = reason
                else:
                    self.indexes[index.path] = index
            linked = dict.fromkeys(link.path for index in level for link in index.links)
            fresh = [self.documents[at] for at in linked if at in self.notes and at not in seen]
            seen.update(linked)
            candidates = map(self.as_index, filter(_may_be_index, fresh))
            level = [
                index
                for index in candidates
                if index.is_folded or index.is_mostly_entries(self.path)
            ]

    def _set_leftovers_aside(self) -> dict[str, Document]:
        """Takes out the sub-indexes that an interrupted fold left unlinked, and returns them."""
        leftovers = {}
        for path, note in list(self.notes.items()):
            if has_fold_mark(note.document):
                links = self.as_index(note.document).links
                if any(link.path in self.indexed for link in links):
                    leftovers[path] = self.notes.pop(path).document
        return leftovers

    def as_index(self, document: Document) -> Index:
        return Index(document, self.files, self.names if "[[" in document.text else {})

    def _drop_instruction_files(self) -> None:
        """Drops an AGENTS.md or the like, unless its type or the index makes it a note."""
        for path, kind in instruction_files_in_store(self.notes, self.path).items():
            is_listed = is_for_memory(self.path) and path in self.indexed
            is_a_note = is_listed or self.notes[path].type in self.settings.types
            if kind.name in self.settings.kinds and not is_a_note:
                del self.notes[path], self.documents[path]

    def _drop_unrelated_files(self) -> None:
        for path, note in list(self.notes.items()):
            is_sibling = posixpath.dirname(path) == self.path
            if path not in self.indexed and not (is_sibling and note.description and note.type):
                del self.notes[path], self.documents[path]
        for path in self.unreadable.keys() - self.indexed - {self.index_path, self.path}:
            del self.unreadable[path]


def _refusal(path: str, members: Sequence[str], snapshot: Snapshot) -> str:
    """Returns why a store is not read at all, or ""."""
    if len(members) > limits.NOTES_PER_STORE:
        return f"it has {len(members):,} notes; the limit is {limits.NOTES_PER_STORE:,}"
    return "it is a symlink that leads out of the repository" if path in snapshot.symlinks else ""


def _may_be_index(document: Document) -> bool:
    """Whether a document looks like a list of links. This spares parsing most notes."""
    lines = [line for line in document.lines[document.body_line :] if line.strip()]
    content = [line for line in lines if line[0] != "#"]
    listing = [line for line in content if ".md" in line or line[0] in " \t"]
    return len(listing) * 2 >= len(content) or has_fold_mark(document)
