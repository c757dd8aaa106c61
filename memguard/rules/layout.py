"""An index is for pointers: what else it holds is paid for in every conversation."""

from collections.abc import Iterator

from memguard.clients.claude.budget import units
from memguard.display.quoting import counted, quoted
from memguard.memory.index import Index
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Finding
from memguard.rules.rule import rule

_SHORT_INTRODUCTION = 300  # In characters.


@rule("entry-long", "advice")
def entry_long(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        for index in store.indexes.values():
            yield from _long_entries(store, index, repo.settings.budget.entry)


def _long_entries(store: Store, index: Index, limit: int) -> Iterator[Finding]:
    for entry in index.entries:
        size = units(index.text_of(entry))
        if size > limit:
            yield Finding(
                index.path,
                entry.line,
                f"the entry {quoted(entry.title, 60)} has {size:,} characters, over the "
                f"{limit:,} that leave room for others",
                "keep the claim in the summary, and the detail in the note",
                subject=store.relative(entry.path),
            )


@rule("index-inline-content", "advice")
def index_inline_content(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        if store.index:
            yield from _sections_with_content(store.index)


def _sections_with_content(index: Index) -> Iterator[Finding]:
    for section in index.sections:
        blocks = [block for block in index.blocks(section) if block.is_text]
        lines = [line for block in blocks for line in block.lines]
        has_facts = any(block.is_item for block in blocks)
        if has_facts or sum(map(len, lines)) > _SHORT_INTRODUCTION:
            yield Finding(
                index.path,
                blocks[0].start + 1,
                f"{counted(len(lines), 'line')} of content in the index, from "
                f"{quoted(lines[0], 60)}; each conversation pays for it",
                "move it to a note, and leave one line that links the note",
                subject=section.title,
            )


@rule("nested-note", "advice")
def nested_note(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, note in focus.notes():
        if "/" in store.relative(note.path) and not store.may_stay_out(note.path):
            yield Finding(
                note.path,
                None,
                "is in a subfolder, while the agent saves beside MEMORY.md and may write it again "
                "there",
                "move it up with `git mv`; `memguard fix` then mends the links to it",
            )
