"""Drops the entries of deleted and retired notes, and exact twins. Each such line is printed."""

import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.moved_links import is_listed_anew, is_retirement
from memguard.edit.selection import Selection
from memguard.memory.index import Entry, Index
from memguard.memory.listing import dead_entries, repeats
from memguard.memory.repository import Repository
from memguard.memory.store import Store

_TWIN = "an exact twin"
_MOST_WORDS_BEFORE_LINK = 3  # with more, the line states a fact and only cites the note


def prune(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Drops each entry that may go, and says why another stays."""
    for store in repo.stores:
        doomed: dict[Index, dict[Entry, str]] = {}
        for index, entry, why in (*_twins(store, selection), *_of_deleted(repo, store, selection)):
            if not selection.may_write(index.document):
                continue
            if reason := _reason_to_keep(index, entry, is_twin=why == _TWIN):
                yield Notice(index.path, f"kept {why} on line {entry.line}, as {reason}")
            else:
                doomed.setdefault(index, {}).setdefault(entry, why)
        for index, reasons in doomed.items():
            messages = [
                f"dropped {why}: {quoted(index.text_of(entry), width=10_000)}"
                for entry, why in reasons.items()
            ]
            lines = {number for entry in reasons for number in range(entry.start, entry.stop)}
            yield Edit.splicing(index.document, index.document.removing(lines), messages)


def _reason_to_keep(index: Index, entry: Entry, is_twin: bool) -> str:
    if not (is_twin or _is_only_about_its_note(index, entry)):
        return "it says more than what that note is"
    if index.block_stop(entry) > entry.stop:
        return "more lines belong to it"
    block = index.block_of(entry)
    if index.is_under_ignore_comment(block):
        return "the `memguard: ignore` comment above it would pass to the next line"
    for remark in index.remarks:
        if remark.subject is block:
            return f"the line {'above' if remark.points_down else 'below'} it speaks of it"
    return ""


def _twins(store: Store, selection: Selection) -> Iterator[tuple[Index, Entry, str]]:
    for index, entry, first_index, first, is_twin in repeats(store):
        pair = ((index.document, entry.start), (first_index.document, first.start))
        is_taken = is_twin and any(selection.takes_line(document, line) for document, line in pair)
        if is_taken and selection.fixes("index-duplicate", index.path, entry.line):
            yield index, entry, _TWIN


def _of_deleted(
    repo: Repository, store: Store, selection: Selection
) -> Iterator[tuple[Index, Entry, str]]:
    if not selection.takes_any_absent():
        return
    dead = {link.path for _, link in dead_entries(repo.snapshot, repo.lineage, store)}
    dead = {path for path in dead if selection.takes_absent(path)}
    dead -= repo.snapshot.untracked
    if not dead:
        return
    fates = repo.lineage.fates(dead)
    for index in store.indexes.values():
        for entry in (*index.entries, *index.unresolved_entries):
            fate = fates.get(entry.path)
            if not fate:
                continue
            if not fate.new_path:
                lines = index.document.lines[entry.start : entry.stop]
                if repo.lineage.is_newer_than(index.path, lines, fate.commit):
                    continue
                what = "deleted"
            elif is_listed_anew(store, entry.path, fate.new_path):
                what = "renamed and listed anew"
            elif is_retirement(store, index, entry.start, fate.new_path):
                what = "retired"
            else:
                continue
            if selection.fixes("index-dead-link", index.path, entry.line):
                yield index, entry, f"the entry of a note {what} in {fate.commit.label}"


def _is_only_about_its_note(index: Index, entry: Entry) -> bool:
    text = index.text_of(entry)
    own = len([link for link in entry.links if link.kind == "link"])
    has_other_link = text.count("](") > own or "://" in text or text.count(".md`") > 1
    words = len(re.findall(r"[^\W\d]+", entry.lead))
    is_one_note = all(link.path == entry.path for link in entry.links)
    return is_one_note and not has_other_link and words <= _MOST_WORDS_BEFORE_LINK
