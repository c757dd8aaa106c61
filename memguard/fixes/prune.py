"""Drops the entries of deleted notes, and exact twins. Each line that goes is printed."""

import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.fixes.renames import is_superseded
from memguard.memory.facts import Facts
from memguard.memory.index import Entry, Index
from memguard.memory.listing import dead_entries, repeats
from memguard.memory.store import Store

_MOST_WORDS_BEFORE_LINK = 3  # with more, the line states a fact and only cites the note


def prune(facts: Facts, selection: Selection) -> Iterator[Edit]:
    for store in facts.stores:
        doomed: dict[Index, dict[Entry, str]] = {}
        for index, entry, why in (*_twins(store, selection), *_of_deleted(facts, store, selection)):
            if selection.may_write(index.document) and index.block_stop(entry) == entry.stop:
                doomed.setdefault(index, {}).setdefault(entry, why)
        for index, reasons in doomed.items():
            said = [
                f"dropped {why}: {quoted(index.text_of(entry), width=10_000)}"
                for entry, why in reasons.items()
            ]
            lines = {number for entry in reasons for number in range(entry.start, entry.stop)}
            after = index.document.spliced(index.document.removing(lines))
            yield Edit(index.path, index.document.raw, after, said)


def _twins(store: Store, selection: Selection) -> Iterator[tuple[Index, Entry, str]]:
    for index, entry, first_index, first, is_twin in repeats(store):
        pair = ((index.document, entry.start), (first_index.document, first.start))
        is_taken = is_twin and any(selection.takes_line(*one) for one in pair)
        if is_taken and selection.mends("index-duplicate", index.path, entry.line):
            yield index, entry, "an exact twin"


def _of_deleted(
    facts: Facts, store: Store, selection: Selection
) -> Iterator[tuple[Index, Entry, str]]:
    dead = {link.path for _, link in dead_entries(facts.snapshot, facts.lineage, store)}
    dead = {path for path in dead if selection.takes_absent(path)}
    fates = facts.lineage.fates(dead and dead - facts.snapshot.untracked)
    for index in store.indexes.values() if fates else ():
        for entry in (*index.entries, *index.unresolved_entries):
            fate = fates.get(entry.path)
            if not fate or not _is_only_about_its_note(index, entry):
                continue
            if fate.new_path and not is_superseded(store, entry.path, fate.new_path):
                continue
            if selection.mends("index-dead-link", index.path, entry.line):
                what = "renamed and listed anew" if fate.new_path else "deleted"
                yield index, entry, f"the entry of a note {what} in {fate.commit.label}"


def _is_only_about_its_note(index: Index, entry: Entry) -> bool:
    text = index.text_of(entry)
    own = sum(link.kind == "link" for link in entry.links)
    has_other_link = text.count("](") > own or "://" in text or text.count(".md`") > 1
    words = len(re.findall(r"[^\W\d]+", entry.lead))
    is_one_note = all(link.path == entry.path for link in entry.links)
    return is_one_note and not has_other_link and words <= _MOST_WORDS_BEFORE_LINK
