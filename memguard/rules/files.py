"""Files that cannot be taken for what they say."""

from collections.abc import Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.memory.facts import Facts


def unreadable(facts: Facts) -> Iterator[Finding | NotChecked]:
    for store in facts.stores:
        for path, reason in store.unreadable.items():
            if path in store.absent:
                yield NotChecked("this clone lacks the content of some notes")
                continue
            yield Finding(path, None, f"not checked, and never rewritten: {reason}")


def conflict_marker(facts: Facts) -> Iterator[Finding]:
    for store, document in facts.documents():
        if document.conflict_lines:
            is_mergeable = (
                document.path in store.indexes and document.path in facts.snapshot.unmerged
            )
            yield Finding(
                document.path,
                document.conflict_lines[0],
                "an unresolved merge conflict; the agent reads both sides as true",
                "`memguard fix` merges an index entry by entry"
                if is_mergeable
                else "keep the text that holds, and delete the markers",
                column=1,
            )
