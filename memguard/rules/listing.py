"""Whether the index lists each note, once."""

from collections.abc import Iterator

from memguard.display.quoting import git_add, quoted
from memguard.git.set_aside import has_edits_set_aside, set_aside_lines
from memguard.memory.after_move import how_to_move_leftovers, is_left_by_the_move
from memguard.memory.discovery import store_of
from memguard.memory.index import Entry, is_inside
from memguard.memory.lineage import named_files
from memguard.memory.listing import repeats, unstaged_entries
from memguard.memory.note import slug
from memguard.memory.repository import Focus, Repository
from memguard.memory.retired import is_in_archive
from memguard.memory.store import Store
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.patterns import Patterns
from memguard.places import EVERYWHERE_STORE, is_markdown
from memguard.rules.privacy import should_stay_untracked
from memguard.rules.rule import Fixes, rule

_COST = "so the agent never learns of it"
_FULL = 0.95  # Past this share of its budget, an index is folded and not added to.


def _listing() -> Fixes:
    from memguard.edit import add, renames

    return [renames.follow, add.add]


@rule("note-unindexed", "error", fixes=_listing, reads_history=True, retiring_helps=True)
def note_unindexed(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        delistings = repo.lineage.delistings(store)
        orphans = [note for note in store.unindexed if note.path not in delistings]
        if not orphans:
            continue
        unstaged = unstaged_entries(repo.snapshot, store)
        remedy = _remedy(repo, store)
        for note in orphans:
            if note.path in unstaged:
                message = "its line in the index is not staged, so the commit would not list it"
                yield Finding(
                    note.path, None, message, _how_to_stage(note.path, unstaged[note.path])
                )
            elif repo.lineage.predates_history(note.path):
                yield Finding(
                    note.path,
                    None,
                    f"no index lists this note, {_COST}; this clone's history is too short to "
                    "tell whether its entry was removed on purpose",
                    Remedy("`memguard index --all` lists it", Action.RELIST),
                    at_most="warning",
                )
            else:
                yield Finding(note.path, None, f"no index lists this note, {_COST}", remedy)


def _how_to_stage(note: str, index: str) -> str:
    """If an earlier hook wrote the line, `git add` would take the user's own unstaged edits."""
    if has_edits_set_aside(index) and note not in named_files(set_aside_lines(index), index):
        return "stage the fix as the hook that made it says"
    return git_add(index)


def _remedy(repo: Repository, store: Store) -> Remedy:
    if store.index is None and is_left_by_the_move(repo.snapshot, store.path):
        return Remedy(f"the store is now {EVERYWHERE_STORE}; {how_to_move_leftovers(store.path)}")
    if store.index is None:
        return Remedy("the store has no MEMORY.md; `memguard index` writes one", Action.INDEX)
    if store.index.is_prose:
        text = "the index is prose that lists no note; `memguard index --rebuild` adds the entries"
        return Remedy(text, Action.INDEX)
    if store.usage and store.usage.share > _FULL:
        return Remedy(
            "the index is full; `memguard fix --fold` makes room and lists it", Action.FOLD
        )
    return Remedy("add a line for it to MEMORY.md")


@rule(
    "note-delisted",
    "warning",
    reads_history=True,
    retiring_helps=True,
    reviewed_first=True,
    mutes_note=True,
)
def note_delisted(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    for store in focus.stores:
        delistings = repo.lineage.delistings(store)
        for note in store.unindexed:
            if commit := delistings.get(note.path):
                yield Finding(
                    note.path,
                    None,
                    f"its entry was removed in {commit.label}, so the agent no longer finds it",
                    Remedy(
                        "if that was meant, delete the note or archive it with `memguard retire`; "
                        "if not, `memguard index --all` lists it again",
                        Action.RELIST,
                    ),
                )
            elif gap := repo.scope.no_git or repo.lineage.gap_for(note.path):
                yield NotChecked(gap, note.path)


@rule("note-untracked", "warning", is_situational=True, can_be_ignored=False, told_to_agent=False)
def note_untracked(repo: Repository, focus: Focus) -> Iterator[Finding]:
    excluded = Patterns(repo.settings.exclude)
    for store in focus.stores:
        if repo.change and not any(is_inside(path, store.path) for path in repo.change.touched):
            continue
        for path in sorted(repo.snapshot.untracked):
            if _is_forgotten(repo, store, path) and not excluded.match(path):
                if _is_being_retired(repo, store, path) or should_stay_untracked(repo, path):
                    continue
                message = "git does not track this note, so no other clone gets it"
                yield Finding(path, None, message, git_add(path))


def _is_forgotten(repo: Repository, store: Store, path: str) -> bool:
    """Whether an untracked file is a note of this store that no other rule reports."""
    if not store.may_hold(path):
        return False
    if path in repo.snapshot.files:
        return path in store.notes
    is_note = is_markdown(path) and store_of(path, repo.store_paths) == store.path
    # If the index links it, that link is reported as dead.
    return is_note and path != store.index_path and path not in store.indexed


def _is_being_retired(repo: Repository, store: Store, path: str) -> bool:
    """Until the move is staged, git has the note in its old place. The commit is told of it."""
    if repo.scope.is_commit or not is_in_archive(store.relative(path)):
        return False
    committed = repo.history.last_commit.markdown_files
    gone = [old for old in committed if old not in repo.snapshot.files]
    return any(fate.new_path == path for fate in repo.lineage.fates(gone).values())


def _pruning() -> Fixes:
    from memguard.edit import prune

    return [prune.prune]


@rule("index-duplicate", "warning", fixes=_pruning)
def index_duplicate(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        for index, entry, first_index, first, is_twin in repeats(store):
            if not is_twin and _tell_different_things(first, entry):
                continue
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
                is_minor=not is_twin,
            )


def _tell_different_things(first: Entry, second: Entry) -> bool:
    """A note may hold two lessons, each with a title and a summary of its own."""
    if slug(first.title) == slug(second.title) or not (first.summary and second.summary):
        return False
    first_words = set(slug(first.summary).split("-"))
    second_words = set(slug(second.summary).split("-"))
    return len(first_words & second_words) * 2 < min(len(first_words), len(second_words))
