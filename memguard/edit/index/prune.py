"""Drops the entries of deleted and retired notes, and exact twins. Each such line is printed."""

import re
from collections.abc import Collection, Iterator

from memguard.display.quoting import listed, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.moved_links import is_listed_anew, is_retirement
from memguard.edit.selection import Selection
from memguard.markdown.spans import Span, plain_words
from memguard.memory.index import Entry, Index
from memguard.memory.listing import dead_entries, repeats
from memguard.memory.note import slug
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.text import regex

_TWIN = "an exact twin"
_EXAMPLE = r"“[^“”]*”|others"
_EXAMPLES = regex(rf"([ —–:-]{{1,4}}Includes )(?:(?:{_EXAMPLE})(?:, | and )?)+$")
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
    is_one_note = all(link.path == entry.path for link in entry.links)
    return is_one_note and not has_other_link and _opens_with_its_link(entry)


def _opens_with_its_link(entry: Entry) -> bool:
    return len(re.findall(r"[^\W\d]+", entry.lead)) <= _MOST_WORDS_BEFORE_LINK


def entries_of_retired(store: Store, index: Index, notes: Collection[str]) -> list[Entry]:
    """Returns the entries of these notes that can go with no loss to another line or note."""
    going: list[Entry] = []
    lines: set[int] = set()
    # Children come first, as a parent whose children all go need not stay for their sake.
    for entry in reversed(index.entries):
        block = index.block_of(entry)
        if entry.path not in notes or not (entry.is_row or _opens_with_its_link(entry)):
            continue
        others = {link.path for link in entry.links}.intersection(store.documents).difference(notes)
        below = [at for at in range(entry.stop, block.stop) if index.document.lines[at].strip()]
        is_needed = (
            not others <= store.entries.keys()
            or not lines.issuperset(below)
            or index.is_under_ignore_comment(block)
            or any(remark.subject is block for remark in index.remarks)
            or index.outline.definitions_used(index.lines_of(entry))
        )
        if not (is_needed or store.is_in_retired_part(index, block)):
            going.append(entry)
            lines.update(range(entry.start, block.stop))
    return going[::-1]


def without_examples(store: Store, index: Index, notes: Collection[str]) -> Iterator[Span]:
    """Takes these notes' titles out of the summaries `Includes “Ports” and “Redis”` of a fold."""
    for entry in index.entries:
        found = _EXAMPLES.search(index.document.lines[entry.start])
        if not (found and entry.path in store.indexes):
            continue
        retired = (inner for inner in store.indexes[entry.path].entries if inner.path in notes)
        titles = [slug(plain_words(inner.title)) for inner in retired]
        examples = re.findall(_EXAMPLE, found[0])
        kept = [example for example in examples if not _is_among(example, titles)]
        if kept != examples:
            start = index.document.line_starts[entry.start]
            text = "" if kept in ([], ["others"]) else found[1] + listed(kept)
            yield Span(start + found.start(), start + found.end(), text)


def _is_among(example: str, titles: list[str]) -> bool:
    if example.endswith("…”"):
        return any(title.startswith(slug(example)) for title in titles)
    return slug(example) in titles
