"""Files that cannot be taken for what they say."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.errors import AbsentError
from memguard.memory.repository import Focus, Repository
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.rules.rule import Fixes, rule


@rule("unreadable", "error", blocks_edits=True, can_be_ignored=False)
def unreadable(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    for store in focus.stores:
        for path, reason in store.unreadable.items():
            if path in store.absent:
                yield NotChecked(f"some notes cannot be read here: {reason}")
            else:
                yield Finding(path, None, f"not checked, and never rewritten: {reason}")
    for path, error in repo.others.unreadable.items():
        if not focus.includes(path):
            continue
        if isinstance(error, AbsentError):
            yield NotChecked(f"some files cannot be read here: {error}")
        elif target := _absent_target(repo, path):
            message = f"it is a symlink to {quoted(target)}, which is not there, so nothing loads"
            yield Finding(path, None, message, "point it at the file's new name, or remove it")
        else:
            yield Finding(path, None, f"not checked, and never rewritten: {error}")


def _absent_target(repo: Repository, path: str) -> str | None:
    target = repo.snapshot.resolve(path)
    return None if target is None or repo.snapshot.exists(target) else target


def _merging() -> Fixes:
    from memguard.edit import merge

    return [merge.resolve]


@rule(
    "conflict-marker",
    "error",
    fixes=_merging,
    fails_in_any_memory=True,
    blocks_edits=True,
    can_be_ignored=False,
)
def conflict_marker(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in repo.with_garbled(focus):
        if not document.conflict_lines:
            continue
        store = repo.store_holding(document.path)
        remedy = Remedy("keep the text that holds, and delete the markers")
        if store and document.path in store.indexes and document.path in repo.snapshot.unmerged:
            remedy = Remedy("`memguard fix` merges an index entry by entry", Action.FIX)
        message = "an unresolved merge conflict; the agent reads both sides as true"
        yield Finding(document.path, document.conflict_lines[0], message, remedy, column=1)
