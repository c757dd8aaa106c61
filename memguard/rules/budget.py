"""Whether the index fits in what the client loads."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.clients.claude.budget import NEAR, Usage
from memguard.display.quoting import quoted
from memguard.memory.facts import Facts, Focus
from memguard.memory.index import Index
from memguard.memory.store import Store

_FOLD = "`memguard fix --fold` moves entries to sub-indexes, and loses no word"


def exceeded(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if not usage.is_over or _is_imported(facts, store):
            continue
        outcome = "never sees it" if facts.wiring(store).kind == "auto" else "would never see it"
        cause = f"is past the cut ({_size(usage)}), so the agent {outcome}"
        lost = set(usage.lost_lines)
        for entry in index.entries:
            lines = range(entry.line, entry.stop + 1)
            if not lost.isdisjoint(lines):
                lost.difference_update(lines)
                yield Finding(
                    index.path,
                    entry.line,
                    f"the entry {quoted(entry.title)} {cause}",
                    _FOLD,
                    subject=store.relative(entry.path),
                    reference=entry.links[0].written,
                    title=entry.title,
                )
        lines_of_text = [n for n in sorted(lost) if not index.document.lines[n - 1].startswith("#")]
        only_headings = len(lost) == len(usage.lost_lines) and not lines_of_text
        for line in usage.lost_lines[:1] if only_headings else lines_of_text:
            text = index.document.lines[line - 1]
            yield Finding(
                index.path, line, f"the line {quoted(text, 60)} {cause}", _FOLD, title=text
            )


def imported(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if usage.is_over and _is_imported(facts, store):
            message = (
                f"the index is over budget ({_size(usage)}); it is imported, so nothing is cut, "
                "but every conversation pays for all of it"
            )
            yield Finding(index.path, None, message, _FOLD)


def near(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if NEAR <= usage.share <= 1:
            cost = "what passes the limit is cut without notice"
            if _is_imported(facts, store):
                cost = "every conversation pays for all of it"
            message = f"the index is at {usage.percent}% of its budget ({_size(usage)})"
            yield Finding(index.path, None, f"{message}; {cost}", _FOLD)


def _measured(focus: Focus) -> Iterator[tuple[Store, Index, Usage]]:
    for store in focus.stores:
        if store.index and store.usage:
            yield store, store.index, store.usage


def _is_imported(facts: Facts, store: Store) -> bool:
    wiring = facts.wiring(store)
    return wiring.kind == "import" and wiring.is_committed


def _size(usage: Usage) -> str:
    budget = usage.budget
    if usage.lines / budget.lines >= usage.units / budget.units:
        return f"{usage.lines:,} of {budget.lines:,} lines"
    return f"{usage.units:,} of {budget.units:,} characters"
