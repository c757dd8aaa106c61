"""Whether the index lists each note, once."""

from collections.abc import Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.basics.patterns import Patterns
from memguard.display.quoting import git_add, quoted
from memguard.markdown.links import is_markdown
from memguard.memory.facts import Facts
from memguard.memory.index import is_inside
from memguard.memory.listing import repeats, unstaged_entries
from memguard.memory.store import Store, store_of
from memguard.repo.history import Commit

_COST = "so the agent never learns of it"


def unindexed(facts: Facts) -> Iterator[Finding]:
    for store in facts.stores:
        orphans = [n for n in store.unindexed if n.path not in facts.derived(_delistings, store)]
        unstaged = unstaged_entries(facts.snapshot, store) if orphans else {}
        for note in orphans:
            if note.path in unstaged:
                message = "its line in the index is not staged, so the commit would not list it"
                yield Finding(note.path, None, message, git_add(unstaged[note.path]))
            elif facts.lineage.predates_history(note.path):
                yield Finding(
                    note.path,
                    None,
                    f"no index lists this note, {_COST}; this clone's history is too short to "
                    "tell whether its entry was removed on purpose",
                    "`memguard index --all` lists it",
                    at_most="warning",
                )
            else:
                yield Finding(note.path, None, f"no index lists this note, {_COST}", _remedy(store))


def _remedy(store: Store) -> str:
    if store.index and store.index.is_prose:
        return "the index is prose that lists no note; `memguard index --rebuild` adds the entries"
    if store.usage and store.usage.share > 0.95:
        return "the index is full; `memguard fix --fold` makes room and lists it"
    return "add a line for it to MEMORY.md"


def delisted(facts: Facts) -> Iterator[Finding | NotChecked]:
    for store in facts.stores:
        delistings = facts.derived(_delistings, store)
        for note in store.unindexed:
            if commit := delistings.get(note.path):
                yield Finding(
                    note.path,
                    None,
                    f"its entry was removed in {commit.label}, so the agent no longer finds it",
                    "if that was meant, delete the note or move it to `archive/`; "
                    "if not, `memguard index --all` lists it again",
                )
            elif facts.scope.no_git or facts.lineage.predates_history(note.path):
                yield NotChecked(facts.scope.no_git or facts.history.gap, note.path)


def _delistings(facts: Facts, store: Store) -> dict[str, Commit]:
    return facts.lineage.delistings(store)


def untracked(facts: Facts) -> Iterator[Finding]:
    excluded = Patterns(facts.settings.exclude)
    for store in facts.stores:
        if facts.change and not any(is_inside(path, store.path) for path in facts.change.touched):
            continue
        for path in sorted(facts.snapshot.untracked):
            if path in facts.snapshot.files:
                is_left_out = path in store.notes
            else:  # one that the index links is a dead link
                is_note = is_markdown(path) and store_of(path, facts.store_paths) == store.path
                is_left_out = is_note and path not in {*store.indexed, store.index_path}
            if is_left_out and not excluded.match(path) and store.may_hold(path):
                message = "git does not track this note, so no other clone gets it"
                yield Finding(path, None, message, git_add(path))


def duplicate(facts: Facts) -> Iterator[Finding]:
    for store in facts.stores:
        for index, entry, first_index, first, is_twin in repeats(store):
            place = f"line {first.line}"
            if first_index is not index:
                place += f" of {quoted(store.relative(first_index.path))}"
            name = store.relative(entry.path)
            yield Finding(
                index.path,
                entry.line,
                f"{quoted(name)} is already listed on {place}, and each line uses up budget",
                "delete one of the two" if is_twin else "join the two lines into one",
                subject=name,
                reference=entry.links[0].written,
            )
