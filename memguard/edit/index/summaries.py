"""Keeps a summary that was a copy of its note's description in step with it."""

from collections.abc import Iterator

from memguard.clients.claude.budget import units
from memguard.display.quoting import quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.index.entry_text import shows_a_secret, summary_text
from memguard.edit.selection import Selection
from memguard.markdown.document import Splice
from memguard.memory.index import Entry, Index
from memguard.memory.repository import Repository
from memguard.memory.store import Store

NO_ROOM = "has no room for new summaries; `memguard fix --fold` makes room"


def refresh(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Rewrites each summary that is still an earlier description of its note."""
    if not selection.tidies():
        return
    for store in repo.stores:
        for index in store.indexes.values():
            if selection.may_write(index.document):
                yield from _refresh(repo, store, index, selection)


def _refresh(
    repo: Repository, store: Store, index: Index, selection: Selection
) -> Iterator[Edit | Notice]:
    suspects = []
    if not any(selection.takes_note(link.path) for link in index.links):
        return
    for entry in index.entries:
        note = store.notes.get(entry.path)
        if not (note and note.description and selection.takes_note(note.path)):
            continue
        wording = _wording(index, entry)
        if wording is not None and not _is_copy(wording, note.description):
            suspects.append((entry, note, wording))
    if not suspects:
        return
    paths = [note.path for _, note, _ in suspects]
    earlier = repo.lineage.old_descriptions(paths, not selection.change)
    splices, messages, sources = [], [], []
    for entry, note, wording in suspects:
        if not any(_is_copy(wording, old) for old in earlier[note.path]):
            continue
        if shows_a_secret(note.description, note) or store.is_private(note):
            continue
        done = f"gave {quoted(store.relative(note.path))} its new description as summary"
        if entry.has_separator:
            done += f", in place of {quoted(entry.summary, width=10_000)}"
        if splice := with_summary(store, index, entry, note.description):
            splices.append(splice)
            messages.append(done)
            sources.append(note.path)
    if not splices:
        return
    edit = Edit.splicing(index.document, splices, messages)._replace(sources=sources)
    if store.overflows(index.document, edit.after):
        yield Notice(index.path, NO_ROOM, advises_folding=True)
    else:
        yield edit


def with_summary(store: Store, index: Index, entry: Entry, text: str) -> Splice | None:
    """Returns the splice that gives an entry a summary, or None if it has no place for one."""
    line = index.document.lines[entry.start]
    head = line.rstrip() + store.usual_separator
    if entry.has_separator:
        head = line[: entry.separator_column + len(entry.separator)]
    summary = summary_text(text, store.settings.budget.entry - units(head))
    has_place = summary and _wording(index, entry) is not None
    return Splice(entry.start, entry.stop, [head + summary]) if has_place else None


def _wording(index: Index, entry: Entry) -> str | None:
    """Returns what may be a copy of the description: the summary, or the title of a bare link."""
    if entry.has_separator:
        return entry.summary
    is_one_line = entry.stop == entry.start + 1
    ends_with_link = index.document.lines[entry.start].rstrip("*_ ").endswith(".md)")
    if entry.is_plain and is_one_line and ends_with_link and not entry.summary:
        return entry.title
    return None


def _is_copy(summary: str, description: str) -> bool:
    whole = summary_text(description, room=units(description) * 2)
    is_start = summary.endswith("…") and len(summary) > 1 and whole.startswith(summary[:-1])
    return is_start or summary in (whole, description)
