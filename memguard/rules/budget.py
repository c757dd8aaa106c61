"""Whether the index fits in what the client loads."""

from collections.abc import Iterator

from memguard.clients.claude.budget import NEAR, Usage
from memguard.display.quoting import quoted
from memguard.memory.index import Index
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Finding

_FOLD = "`memguard fix --fold` moves entries to sub-indexes, and loses no word"


def exceeded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if not usage.is_over or _is_imported(repo, store):
            continue
        cause = f"is {past_the_cut(repo, store, usage, 'it')}"
        yield from _lost(store, index, usage, cause)


def past_the_cut(repo: Repository, store: Store, usage: Usage, pronoun: str) -> str:
    """The end of the sentence about what is lost."""
    outcome = "never sees" if repo.wiring(store).kind == "auto" else "would never see"
    return f"past the cut ({_size(usage)}), so the agent {outcome} {pronoun}"


def _lost(store: Store, index: Index, usage: Usage, cause: str) -> Iterator[Finding]:
    """One finding for each lost entry, and one for each other lost line of text."""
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


def imported(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if usage.is_over and _is_imported(repo, store):
            message = (
                f"the index is over budget ({_size(usage)}); it is imported, so nothing is cut, "
                "but every conversation pays for all of it"
            )
            yield Finding(index.path, None, message, _FOLD)


def near(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, index, usage in _measured(focus):
        if NEAR <= usage.share <= 1:
            cost = "what passes the limit is cut without notice"
            if _is_imported(repo, store):
                cost = "every conversation pays for all of it"
            message = f"the index is at {usage.percent}% of its budget ({_size(usage)})"
            yield Finding(index.path, None, f"{message}; {cost}", _FOLD)


def _measured(focus: Focus) -> Iterator[tuple[Store, Index, Usage]]:
    for store in focus.stores:
        if store.index and store.usage:
            yield store, store.index, store.usage


def _is_imported(repo: Repository, store: Store) -> bool:
    return repo.wiring(store).loads_whole


def _size(usage: Usage) -> str:
    budget = usage.budget
    if usage.lines / budget.lines >= usage.units / budget.units:
        return f"{usage.lines:,} of {budget.lines:,} lines"
    return f"{usage.units:,} of {budget.units:,} characters"
