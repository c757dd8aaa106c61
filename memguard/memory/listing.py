"""How notes and indexes disagree. Rules report it, and `memguard index` fixes it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.set_aside import edits_set_aside
from memguard.git.snapshot import Snapshot
from memguard.markdown.links import Link
from memguard.markdown.outline import Kind
from memguard.memory.index import Entry, Index
from memguard.memory.lineage import Lineage, named_files
from memguard.memory.store import Store
from memguard.system import is_within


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
