"""Whether the index fits in what the client loads."""

from collections.abc import Iterator

from memguard.clients.claude.budget import NEAR, Usage
from memguard.display.quoting import counted, listed, quoted
from memguard.memory.index import Index
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Action, Finding, Remedy
from memguard.rules.rule import Priority, rule

_FOLD = Remedy("`memguard fix --fold` moves entries to sub-indexes, and loses no word", Action.FOLD)


def _all_that_is_lost(lost: list[Finding], repo: Repository) -> str:
    """Returns one message for the findings of one index."""
    entries = [finding for finding in lost if finding.reference]
    parts = []
    if entries:
        title = quoted(entries[0].title)
        sample = title if len(entries) == 1 else f"the first is {title}"
        parts.append(f"{counted(len(entries), 'entry', 'entries')} ({sample})")
    if len(lost) > len(entries):
        parts.append(counted(len(lost) - len(entries), "line of text", "lines of text"))
    [(_, _, usage)] = _measured(repo.focus_on([lost[0].path]).stores)
    place = f"beyond the load limit ({_size(usage)})"
    return f"{listed(parts)} are {place}, so the agent never sees them"


@rule(
    "budget-exceeded",
    "error",
    priority=Priority.LEAKED_OR_LOST,
    condense=_all_that_is_lost,
    blocks_edits=True,
    can_be_ignored=False,
)
def budget_exceeded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus.stores):
        if usage.is_over and not repo.loading(store).loads_whole:
            yield from _lost(store, index, usage)


@rule("budget-imported", "warning")
def budget_imported(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus.stores):
        if usage.is_over and repo.loading(store).loads_whole:
            message = (
                f"the index is over budget ({_size(usage)}); it is imported, so nothing is cut, "
                "but every conversation pays for all of it"
            )
            yield Finding(index.path, None, message, _FOLD)


@rule("budget-near", "warning")
def budget_near(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus.stores):
        if NEAR <= usage.share <= 1:
            cost = "what passes the limit is cut without notice"
            if repo.loading(store).loads_whole:
                cost = "every conversation pays for all of it"
            message = f"the index is at {usage.percent}% of its budget ({_size(usage)})"
            yield Finding(index.path, None, f"{message}; {cost}", _FOLD)


def _measured(stores: list[Store]) -> Iterator[tuple[Store, Index, Usage]]:
    for store in stores:
        if store.index and store.usage:
            yield store, store.index, store.usage


def _lost(store: Store, index: Index, usage: Usage) -> Iterator[Finding]:
    """Yields a finding for each lost entry, and for each other lost line of text."""
    cause = f"is beyond the load limit ({_size(usage)}), so the agent never sees it"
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
    texts = {line: index.document.lines[line - 1] for line in sorted(lost)}
    reported = [line for line, text in texts.items() if not text.startswith("#")]
    # A heading is reported only if nothing else is lost.
    if not reported and len(lost) == len(usage.lost_lines):
        reported = list(texts)[:1]
    for line in reported:
        message = f"the line {quoted(texts[line], 60)} {cause}"
        yield Finding(index.path, line, message, _FOLD, title=texts[line])


def _size(usage: Usage) -> str:
    budget = usage.budget
    if usage.lines / budget.lines >= usage.units / budget.units:
        return f"{usage.lines:,} of {budget.lines:,} lines"
    return f"{usage.units:,} of {budget.units:,} characters"
