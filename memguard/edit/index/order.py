"""Puts entries in order: sorted within each list, or laid out anew by type."""

from bisect import bisect
from collections.abc import Iterator, Sequence

from memguard.display.quoting import counted, quoted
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
    names_a_side,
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
            ordered.insert(bisect(ordered, entry.sort_key, key=_sort_key), entry)
        for old, new in zip(run, ordered, strict=True):
            if old is not new:
                yield Splice(old.start, index.block_stop(old), index.lines_of(new))


def _sort_key(entry: Entry) -> tuple[str, str]:
    return entry.sort_key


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
        layout = _LayoutByType(store, index)
        edit = layout.edit()
        if store.overflows(index.document, edit.after):
            remedy = "`memguard fix --fold` makes room"
            yield Notice(index.path, f"not rebuilt, as it would be over budget; {remedy}")
            continue
        yield edit
        if layout.staying:
            staying = counted(layout.staying, "entry", "entries")
            reason = "a heading, lead-in, number or remark says more than a type would"
            yield Notice(index.path, f"{staying} not grouped by type: {reason}")


class _LayoutByType:
    """Groups the entries that stand under no telling label, and sorts all others where they are."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._types = (*store.settings.types, _UNTYPED)
        outline = index.outline
        self._neutral = dict.fromkeys(filter(self._says_nothing, outline.blocks))
        self._free: list[Entry] = []
        # No entry leaves a list in which a remark may mean it.
        lists_with_pointers = {
            remark.block.parent
            for remark in index.remarks
            if remark.block.kind is Kind.ITEM and names_a_side(" ".join(outline.head(remark.block)))
        }
        for run in _runs(store, index):
            if not run:
                continue
            first = index.block_of(run[0])
            if first.parent in lists_with_pointers:
                continue
            if self._is_unlabelled(first) and not self._is_below_a_verdict(first):
                self._free += [entry for entry in run if not self._is_among_preferences(entry)]
        outermost = [
            entry
            for entry in index.entries
            if entry.path in store.notes and not entry.is_row and not entry.lead[:1].isspace()
        ]
        self.staying = len(set(outermost) - set(self._free))

    def edit(self) -> Edit:
        store, document = self._store, self._index.document
        grouped, headings = self._grouped() if store.uses_types else (document, [])
        after = grouped.spliced(_sorting(store, store.as_index(grouped)))
        emptied = _bare_headings(store.as_index(grouped)) - _bare_headings(self._index)
        messages = [
            "sorted the entries" if grouped.raw == document.raw else "grouped the entries by type"
        ]
        messages += [f"kept the heading {quoted(title)}, now empty" for title in sorted(emptied)]
        neutral = [line for block in self._neutral for line in self._index.outline.head(block)]
        return Edit(document.path, document.raw, after, messages, Declared((), headings, neutral))

    def _says_nothing(self, block: Block) -> bool:
        outline = self._index.outline
        if block.kind not in (Kind.SECTION, Kind.LEAD_IN) or self._index.is_retired(block):
            return False
        if block in (outline.title, outline.introduction):
            return True
        is_empty = says_nothing(outline.head(block)[0])
        return block.kind is Kind.SECTION and (is_empty or bool(self._type_of(block)))

    def _type_of(self, section: Block) -> str:
        return type_named(plain_words(self._index.outline.head(section)[0]), self._types)

    def _is_unlabelled(self, block: Block) -> bool:
        context = self._index.outline.context(block)
        return all(outer in self._neutral for outer in context) and not self._index.is_retired(
            block
        )

    def _is_among_preferences(self, entry: Entry) -> bool:
        """Whether a feedback or user note stands under "User preferences", which fits both."""
        section = self._section_of(entry)
        if section is None or not self._type_of(section):
            return False
        heading = self._index.outline.head(section)[0]
        is_conduct = self._store.notes[entry.path].type in ("feedback", "user")
        return is_conduct and "preferences" in heading.lower()

    def _is_below_a_verdict(self, item: Block) -> bool:
        """Whether a comment such as `<!-- obsolete below -->` stands above an item's list."""
        outline = self._index.outline
        assert item.parent
        assert item.parent.parent
        comments = [
            block
            for block in item.parent.parent.children
            if block.kind is Kind.COMMENT and block.start < item.start
        ]
        texts = (" ".join(outline.lines(comment)).strip("<!-> ") for comment in comments)
        return any(map(is_retired_label, texts))

    def _grouped(self) -> tuple[Document, list[str]]:
        """Returns the index with each free entry under its type, and the new headings."""
        index, document = self._index, self._index.document
        homes: dict[str, Block] = {}
        for block in self._neutral:
            if block.kind is Kind.SECTION and self._is_unlabelled(block):
                homes.setdefault(self._type_of(block), block)
        groups: dict[str, list[Entry]] = {name: [] for name in self._types}
        for entry in self._free:
            kind = self._store.notes[entry.path].type
            groups[kind if kind in groups else _UNTYPED].append(entry)
        leaving: list[int] = []
        splices, new_sections = [], []
        for kind, entries in groups.items():
            home = homes.get(kind)
            settled = [entry for entry in entries if home and self._section_of(entry) is home]
            arriving = sorted(set(entries) - set(settled), key=lambda entry: entry.start)
            lines = [line for entry in arriving for line in index.lines_of(entry)]
            for entry in arriving:
                leaving += range(entry.start, index.block_stop(entry))
            if not lines:
                continue
            if settled:
                splices.append(Splice(settled[0].start, settled[0].start, lines))
            elif home:
                splices.append(_below_heading(document, home, lines))
            else:
                new_sections.append((f"## {kind.capitalize()}", lines))
        kept = Document(index.path, document.spliced([*splices, *document.removing(leaving)]))
        added = [section_at_end(kept, heading, lines) for heading, lines in new_sections]
        if added and not (kept.lines and kept.lines[-1].strip()):
            added[0] = added[0]._replace(lines=added[0].lines[1:])
        return Document(index.path, kept.spliced(added)), [heading for heading, _ in new_sections]

    def _section_of(self, entry: Entry) -> Block | None:
        context = self._index.outline.context(self._index.block_of(entry))
        return next((block for block in reversed(context) if block.kind is Kind.SECTION), None)


def _below_heading(document: Document, section: Block, lines: Sequence[str]) -> Splice:
    below = section.head_stop
    if below < len(document.lines) and document.lines[below].strip():
        return Splice(below, below, ["", *lines, ""])
    return Splice(below, below, ["", *lines])


def _bare_headings(index: Index) -> set[str]:
    bare = (block for block in index.outline.blocks if block.level > 1 and not block.children)
    return {plain_words(index.document.lines[block.start]) for block in bare}
