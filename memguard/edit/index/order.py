"""Puts entries in order: sorted within each list, or laid out anew by type."""

from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

from memguard.edit.edits import Declared, Edit, Notice
from memguard.edit.index.add import section_at_end
from memguard.edit.selection import Selection
from memguard.markdown.document import Document, Splice
from memguard.markdown.outline import Block, Kind
from memguard.markdown.spans import plain_words
from memguard.memory.index import Entry, Index
from memguard.memory.index_wording import (
    asks_for_order,
    is_a_citation,
    says_nothing,
    type_named,
)
from memguard.memory.repository import Repository
from memguard.memory.retired import is_retired_label
from memguard.memory.store import Store

_UNTYPED = "other"


def sort(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Sorts each list of entries, if the settings ask. With a scope, only changed lines move."""
    if repo.settings.order != "sorted" or not selection.tidies():
        return
    for store in repo.stores:
        for index in store.indexes.values():
            is_cut = store.measure(index.document).is_over  # another order would lose other lines
            if selection.may_write(index.document) and not is_cut:
                after = index.document.spliced(_sorting(store, index, selection))
                yield Edit(index.path, index.document.raw, after, ["sorted the entries"])


def _sorting(store: Store, index: Index, selection: Selection | None = None) -> Iterator[Splice]:
    for run in _runs(store, index):
        ordered, moving = [], []
        for entry in run:
            if selection is None or selection.takes_line(index.document, entry.start):
                moving.append(entry)
            else:
                ordered.append(entry)
        for entry in moving:
            ordered.insert(bisect(ordered, entry.sort_key, key=attrgetter("sort_key")), entry)
        for old, new in zip(run, ordered, strict=True):
            if old is not new:
                yield Splice(old.start, index.block_stop(old), index.lines_of(new))


def _runs(store: Store, index: Index) -> Iterator[list[Entry]]:
    """Yields the runs of entries that may change places. Any other item may introduce some."""
    entries = {
        entry.start: entry
        for entry in index.entries
        if entry.path in store.notes and not is_a_citation(entry.lead)
    }
    outline = index.outline
    for block in outline.blocks:
        if block.kind is not Kind.LIST or block.is_numbered:
            continue
        if block.parent and block.parent.kind is Kind.ITEM:
            continue
        labels = [line for outer in outline.context(block) for line in outline.head(outer)]
        if any(map(asks_for_order, labels)):
            continue
        run: list[Entry] = []
        for item in block.children:
            if item.start in entries and not index.is_tied_to_its_place(item):
                run.append(entries[item.start])
            else:
                yield run
                run = []
        yield run


def rebuild(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Groups the entries of each top index by type, and sorts them."""
    for store in repo.stores:
        index = store.index
        if not (index and selection.may_write(index.document)):
            continue
        if selection.change and not any(map(selection.takes_note, store.documents)):
            continue
        edit = _by_type(store, index)
        if store.overflows(index.document, edit.after):
            remedy = "`memguard fix --fold` makes room"
            yield Notice(index.path, f"not rebuilt, as it would be over budget; {remedy}")
        else:
            yield edit


def _by_type(store: Store, index: Index) -> Edit:
    """Groups the entries that stand under no telling label, and sorts all others where they are."""
    document, outline = index.document, index.outline
    types = (*store.settings.types, _UNTYPED)
    # The labels that say nothing but a type, each with that type or "".
    neutral = {block: "" for block in (outline.title, outline.introduction) if block}
    for section in (block for block in outline.blocks if block.level and block not in neutral):
        heading = plain_words(document.lines[section.start])
        kind = type_named(heading, types)
        # "User preferences" fits feedback too.
        if (kind or says_nothing(heading)) and "preferences" not in heading.lower():
            neutral[section] = kind
    neutral = {block: kind for block, kind in neutral.items() if not index.is_retired(block)}

    def is_unlabelled(block: Block) -> bool:
        return neutral.keys() >= set(outline.context(block)) and not index.is_retired(block)

    homes = {kind: block for block, kind in reversed(neutral.items()) if is_unlabelled(block)}
    groups: dict[str, list[Entry]] = {kind: [] for kind in types}
    for run in filter(None, _runs(store, index)) if store.uses_types else ():
        if is_unlabelled(first := index.block_of(run[0])) and not _is_spoken_of(index, first):
            for entry in run:
                groups.get(store.notes[entry.path].type, groups[_UNTYPED]).append(entry)
    grouped, headings = _grouped(index, groups, homes)
    after = grouped.spliced(_sorting(store, store.as_index(grouped)))
    done = "sorted the entries" if grouped.raw == document.raw else "grouped the entries by type"
    labels = [line for block in neutral for line in outline.head(block)]
    return Edit(document.path, document.raw, after, [done], Declared((), headings, labels))


def _is_spoken_of(index: Index, item: Block) -> bool:
    """Whether a remark in an item's list, or a comment that retires it, may mean any entry."""
    assert item.parent
    assert item.parent.parent
    above = (block for block in item.parent.parent.children if block.start < item.start)
    comments = (index.outline.lines(block) for block in above if block.kind is Kind.COMMENT)
    has_remark = any(remark.block.parent is item.parent for remark in index.remarks)
    return has_remark or any(is_retired_label(" ".join(text).strip("<!-> ")) for text in comments)


def _grouped(
    index: Index, groups: dict[str, list[Entry]], homes: dict[str, Block]
) -> tuple[Document, list[str]]:
    """Returns the index with each group under its type's heading, and the new headings."""
    document = index.document
    leaving: list[int] = []
    splices, new_sections = [], {}
    for kind, entries in groups.items():
        home = homes.get(kind)
        own = range(home.start, index.own_stop(home)) if home else range(0)
        settled = [entry for entry in entries if entry.start in own]
        arriving = [entry for entry in entries if entry.start not in own]
        lines = [line for entry in arriving for line in index.lines_of(entry)]
        leaving += (at for entry in arriving for at in range(entry.start, index.block_stop(entry)))
        if settled:
            splices.append(Splice(settled[0].start, settled[0].start, lines))
        elif lines and home:
            below = home.head_stop
            gap = [""] if "".join(document.lines[below : below + 1]).strip() else []
            splices.append(Splice(below, below, ["", *lines, *gap]))
        elif lines:
            new_sections[f"## {kind.capitalize()}"] = lines
    kept = Document(index.path, document.spliced([*splices, *document.removing(leaving)]))
    added = [section_at_end(kept, heading, lines) for heading, lines in new_sections.items()]
    if added and not (kept.lines and kept.lines[-1].strip()):
        added[0] = added[0]._replace(lines=added[0].lines[1:])
    return Document(index.path, kept.spliced(added)), list(new_sections)
