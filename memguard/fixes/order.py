"""Puts entries in order: sorted within each section, or laid out anew by type."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from memguard.display.quoting import quoted
from memguard.fixes.add import section_at_end
from memguard.fixes.edit import Edit, Notice, Selection
from memguard.markdown.document import Document, Splice
from memguard.memory.facts import Facts
from memguard.memory.index import LIST_ITEM, Entry, Index, Section
from memguard.memory.store import Store

_UNTYPED = "other"


def sort(facts: Facts, selection: Selection) -> Iterator[Edit]:
    """With a scope, only the changed lines move."""
    for store in facts.stores if facts.settings.order == "sorted" and selection.tidies() else ():
        for index in store.indexes.values():
            is_cut = store.measure(index.document).is_over  # another order would lose other lines
            if selection.may_write(index.document) and not is_cut:
                splices = [
                    splice
                    for section in index.sections
                    for splice in _sorting(index, _movable(store, index, section), selection)
                ]
                after = index.document.spliced(splices)
                yield Edit(index.path, index.document.raw, after, ["sorted the entries"])


def _sorting(index: Index, entries: list[Entry], selection: Selection) -> Iterator[Splice]:
    """Other text between two entries may introduce those below it, so no entry passes it."""
    lines = index.document.lines
    runs = [entries[:1]]
    for above, entry in pairwise(entries):
        if any(map(str.strip, lines[index.block_stop(above) : entry.start])):
            runs.append([])
        runs[-1].append(entry)
    for run in runs:
        moving = {entry for entry in run if selection.takes_line(index.document, entry.start)}
        ordered = [entry for entry in run if entry not in moving]
        for entry in sorted(moving):
            ordered.insert(bisect(ordered, entry.sort_key, key=lambda one: one.sort_key), entry)
        for old, new in zip(run, ordered, strict=True):
            if old is not new:
                yield Splice(old.start, index.block_stop(old), index.lines_of(new))


def rebuild(facts: Facts, selection: Selection) -> Iterator[Edit | Notice]:
    for store in facts.stores:
        index = store.index
        if not (index and selection.may_write(index.document)):
            continue
        if selection.change and not any(map(selection.takes_note, store.documents)):
            continue
        after = _by_type(store, index)
        if store.overflows(index.document, after):
            remedy = "`memguard fix --fold` makes room"
            yield Notice(index.path, f"not rebuilt, as it would be over budget; {remedy}")
            continue
        rebuilt = store.as_index(Document(index.path, after))
        if len(rebuilt.links) != len(index.links) or _hides_headings(rebuilt, index):
            yield Notice(
                index.path, "not rebuilt: an open code fence or comment would hide entries"
            )
            continue
        emptied = _bare_headings(rebuilt) - _bare_headings(index)
        said = [f"kept the heading {quoted(title)}, now empty" for title in sorted(emptied)]
        yield Edit(index.path, index.document.raw, after, ["grouped the entries by type", *said])


def _by_type(store: Store, index: Index) -> bytes:
    document, types = index.document, (*store.settings.types, _UNTYPED)
    movable = [(section, _movable(store, index, section)) for section in index.sections]
    groups: dict[str, list[Entry]] = {name: [] for name in types}
    for entry in (entry for _, entries in movable for entry in entries):
        kind = store.notes[entry.path].type
        groups[kind if kind in types else _UNTYPED].append(entry)
    homes = {section.type_named(types): (section, entries) for section, entries in movable[::-1]}
    if not store.uses_types:
        homes[_UNTYPED] = next((pair for pair in movable if pair[1]), movable[0])
    moved = {
        number
        for entries in groups.values()
        for entry in entries
        for number in range(entry.start, index.block_stop(entry))
    }
    splices, new_sections = [], []
    for kind, entries in groups.items():
        entries.sort(key=lambda entry: entry.sort_key)
        lines = [line for entry in entries for line in index.lines_of(entry)]
        if lines and kind not in homes:
            new_sections.append((f"## {kind.capitalize()}", lines))
        elif lines and homes[kind][1]:
            first = homes[kind][1][0]
            moved.difference_update(range(first.start, index.block_stop(first)))
            splices.append(Splice(first.start, index.block_stop(first), lines))
        elif lines:
            splices.append(_below_heading(document, homes[kind][0], lines))
    kept = Document(index.path, document.spliced([*splices, *document.removing(moved)]))
    added = [section_at_end(kept, heading, lines) for heading, lines in new_sections]
    if added and not (kept.lines and kept.lines[-1].strip()):
        added[0] = added[0]._replace(lines=added[0].lines[1:])
    return kept.spliced(added)


def _below_heading(document: Document, section: Section, lines: list[str]) -> Splice:
    below = section.start + 1
    if below < section.stop and set(document.lines[below].strip()) in ({"="}, {"-"}):
        below += 1
    has_gap = below == len(document.lines) or not document.lines[below].strip()
    return Splice(below, below, ["", *lines] + ([] if has_gap else [""]))


def _movable(store: Store, index: Index, section: Section) -> list[Entry]:
    """The outermost list items that are about a note."""
    return [
        entry
        for entry in section.entries
        if entry.path in store.notes and LIST_ITEM.match(entry.lead) and not entry.lead[0].isspace()
    ]


def _hides_headings(rebuilt: Index, index: Index) -> bool:
    def hidden(one: Index) -> int:
        written = sum(line.startswith("## ") for line in one.document.lines)
        return written - sum(
            one.document.lines[part.start][:3] == "## " for part in one.sections if part.level
        )

    return hidden(rebuilt) > hidden(index)


def _bare_headings(index: Index) -> set[str]:
    lines = index.document.lines
    return {
        section.title
        for section in index.sections
        if section.level > 1 and not any(map(str.strip, lines[section.start + 1 : section.stop]))
    }
