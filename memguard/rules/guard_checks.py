"""Whether guards are well formed, and whether a change breaks one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from memguard.display.quoting import quoted
from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.renames import without_renamed
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import store_of
from memguard.memory.guards import (
    Guard,
    InvalidGuardError,
    all_guards,
    declared_guards,
    reason_of,
)
from memguard.memory.repository import Focus, Repository
from memguard.memory.settings import SETTINGS_FILE
from memguard.model import Finding, NotChecked, Remedy
from memguard.rules.rule import notes_in, rule
from memguard.stale.mention_cache import dependencies_of


@rule("guard-invalid", "error")
def guard_invalid(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in notes_in(focus):
        for line, guard in declared_guards(note):
            if isinstance(guard, InvalidGuardError):
                message = f"this guard checks nothing: {guard}"
                remedy = "`memguard explain guard-invalid` shows the form"
                yield Finding(note.path, line, message, Remedy(remedy), subject=str(guard))
            elif guard.when == "commit" and guard.subagent:
                yield Finding(
                    note.path,
                    line,
                    "this guard checks nothing: it binds one subagent, and a commit does not say "
                    "who made it",
                    Remedy("move the note to the team's store, or guard the command instead"),
                    subject=guard.summary,
                    at_most="warning",
                )


@rule("guard-violated", "error", is_situational=True, told_to_agent=False)
def guard_violated(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    change = repo.change
    if change is None:
        return
    notes = chain.from_iterable(repo.files_by_store.values())
    guarded = {path for path, of in dependencies_of(repo.snapshot, notes).items() if of.has_guard}
    for guard in all_guards(repo, guarded):
        if guard.when != "commit" or guard.subagent:
            continue
        if guard.forbid:
            yield from _added_lines(repo, change, guard)
        else:
            yield from _added_files(repo, change, guard)


def _guarded(repo: Repository, guard: Guard, paths: Iterable[str]) -> list[str]:
    return sorted(
        path
        for path in guard.covers(paths)
        if path != SETTINGS_FILE and store_of(path, repo.store_paths) is None
    )


def _departed(repo: Repository, change: Change, guard: Guard) -> list[str]:
    """Returns the deleted files whose content may turn up elsewhere without counting as added."""
    if guard.note.path in change.added:
        # The note may have moved with its package, and then it covers none of the old paths.
        return sorted(change.deleted)
    return _guarded(repo, guard, change.deleted)


def _added_files(repo: Repository, change: Change, guard: Guard) -> Iterator[Finding]:
    added = _guarded(repo, guard, change.added)
    if not added:
        return
    departed = _departed(repo, change, guard)
    for path in without_renamed(change, added, departed):
        yield _finding(guard, path, None, "adding this file")


def _added_lines(repo: Repository, change: Change, guard: Guard) -> Iterator[Finding | NotChecked]:
    """Yields the forbidden lines, less those that the file had or that came with a rename."""
    suspects = {}
    written = _guarded(repo, guard, change.written - repo.snapshot.symlinks)
    for path, content in repo.snapshot.read_many(written):
        if isinstance(content, UnreadableError):
            yield NotChecked(f"{quoted(path)}: {content}")
        elif lines := _forbidden(guard, content):
            suspects[path] = lines
    if not suspects:
        return
    earlier = [_counts(guard, parent, suspects) for parent in change.parents]
    deleted = _counts(guard, change.base, _departed(repo, change, guard))
    moved = sum(deleted.values(), Counter[str]())
    for path, lines in sorted(suspects.items()):
        known = moved if path in change.added else Counter[str]()
        for counts in earlier:
            known |= counts.get(path, Counter())
        for number, line in lines:
            known[line] -= 1
            if known[line] < 0:
                yield _finding(guard, path, number, f"the line {quoted(line, 80)}")


def _counts(guard: Guard, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Counter[str]]:
    """Counts how often each forbidden line stands in each of these files."""
    counts = {}
    for path, content in snapshot.read_many(path for path in paths if path in snapshot.files):
        if isinstance(content, bytes):
            counts[path] = Counter(line for _, line in _forbidden(guard, content))
    return counts


def _forbidden(guard: Guard, content: bytes) -> list[tuple[int, str]]:
    """Returns the forbidden lines of a text file, with their numbers."""
    if b"\0" in content:
        return []
    lines = content.decode("utf-8-sig", errors="replace").split("\n")
    return [
        (number, line.strip())
        for number, line in enumerate(lines, 1)
        if guard.forbids_line(line.removesuffix("\r"))
    ]


def _finding(guard: Guard, path: str, line: int | None, what: str) -> Finding:
    note = guard.note
    rule = quoted(note.description or note.name or note.stem)
    reason = reason_of(note)
    why = f"why: {quoted(reason, 300)}" if reason else "the note says what to do"
    message = f"{what} breaks {quoted(note.path)}: {rule}"
    return Finding(path, line, message, Remedy(why), subject=note.path, origin=note.path)
