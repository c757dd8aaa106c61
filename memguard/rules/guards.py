"""Notes that are enforced."""

from collections import Counter
from collections.abc import Iterable, Iterator

from memguard.basics.errors import UnreadableError
from memguard.basics.findings import Finding, NotChecked
from memguard.basics.patterns import Patterns
from memguard.display.quoting import quoted
from memguard.memory.facts import Facts
from memguard.memory.guards import Guard, InvalidGuardError, declared_guards, guards_of, reason_of
from memguard.memory.settings import SETTINGS_FILE
from memguard.memory.store import store_of
from memguard.repo.change import Change
from memguard.repo.snapshot import Snapshot


def invalid(facts: Facts) -> Iterator[Finding]:
    for _, note in facts.notes():
        for line, guard in declared_guards(note) if "guard" in note.document.text else ():
            if isinstance(guard, InvalidGuardError):
                message = f"this guard checks nothing: {guard}"
                remedy = "`memguard explain guard-invalid` shows the form"
                yield Finding(note.path, line, message, remedy, subject=str(guard))


def all_guards(facts: Facts) -> list[Guard]:
    notes = (
        note for store, note in facts.notes() if note.options and not store.is_archived(note.path)
    )
    return [guard for note in notes for guard in guards_of(note)]


def violated(facts: Facts) -> Iterator[Finding | NotChecked]:
    change = facts.change
    for guard in facts.derived(all_guards) if change else ():
        if change and guard.when == "commit":
            if guard.forbid:
                yield from _added_lines(facts, change, guard)
                continue
            for path in _guarded(facts, guard, change.added):
                yield _finding(guard, path, None, "adding this file")


def _guarded(facts: Facts, guard: Guard, paths: Iterable[str]) -> list[str]:
    patterns = Patterns(guard.files or ["*"])
    outside = (path for path in paths if store_of(path, facts.store_paths) is None)
    return sorted(path for path in outside if patterns.match(path) and path != SETTINGS_FILE)


def _added_lines(facts: Facts, change: Change, guard: Guard) -> Iterator[Finding | NotChecked]:
    """A line that the file had before, or that comes along with a renamed file, is not added."""
    suspects = {}
    written = _guarded(facts, guard, change.written - facts.snapshot.symlinks)
    for path, content in facts.snapshot.read_many(written):
        if isinstance(content, UnreadableError):
            yield NotChecked(f"{quoted(path)}: {content}")
        elif lines := _forbidden(guard, content):
            suspects[path] = lines
    if not suspects:
        return
    earlier = [_counts(guard, parent, suspects) for parent in change.parents]
    deleted = _counts(guard, change.base, _guarded(facts, guard, change.deleted))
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
    return {
        path: Counter(line for _, line in _forbidden(guard, content))
        for path, content in snapshot.read_many(path for path in paths if path in snapshot.files)
        if isinstance(content, bytes)
    }


def _forbidden(guard: Guard, content: bytes) -> list[tuple[int, str]]:
    lines = [] if b"\0" in content else content.decode("utf-8-sig", errors="replace").split("\n")
    numbered = enumerate((line.removesuffix("\r") for line in lines), 1)
    return [(number, line.strip()) for number, line in numbered if guard.forbids_line(line)]


def _finding(guard: Guard, path: str, line: int | None, what: str) -> Finding:
    note = guard.note
    rule = quoted(note.description or note.name or note.stem)
    why = (
        f"why: {quoted(reason, 300)}" if (reason := reason_of(note)) else "the note says what to do"
    )
    return Finding(path, line, f"{what} breaks {quoted(note.path)}: {rule}", why, subject=note.path)
