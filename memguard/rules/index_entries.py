"""Whether the index lists each note once and briefly, holds nothing else, and loads whole."""

from collections.abc import Iterator

from memguard.clients.claude.budget import NEAR, Usage, units
from memguard.display.quoting import counted, listed, quoted
from memguard.git.set_aside import edits_set_aside
from memguard.memory.after_move import how_to_move_leftovers, is_left_by_the_move
from memguard.memory.discovery import store_of
from memguard.memory.index import Entry, Index
from memguard.memory.listing import named_files, repeats, unstaged_entries
from memguard.memory.note import slug
from memguard.memory.repository import Focus, Repository
from memguard.memory.retired import is_in_archive
from memguard.memory.store import Store
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.patterns import Patterns
from memguard.places import is_markdown
from memguard.rules.file_faults import should_stay_untracked
from memguard.rules.rule import Priority, notes_in, rule, staging
from memguard.system import is_within

_COST = "so the agent never learns of it"
_FULL = 0.95  # Past this share of its budget, an index is folded and not added to.

_SHORT_INTRODUCTION = 300  # In characters.

_FOLD = Remedy("`memguard fix --fold` moves entries to sub-indexes, and loses no word", Action.FOLD)


@rule(
    "note-unindexed",
    "error",
    fixed_by=("follow_renamed_notes", "add"),
    reads_history=True,
    retiring_helps=True,
)
def note_unindexed(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        for note in store.unindexed_for_a_filter:
            message = f"no index lists this note, {_COST}; it has a git filter that the index lacks"
            by_hand = Remedy("add a line that gives nothing away, or give the index that filter")
            yield Finding(note.path, None, message, by_hand, at_most="warning")
        unlisted = repo.unindexed_in(store, focus)
        delistings = repo.lineage.delistings(store) if unlisted else {}
        orphans = [note for note in unlisted if note.path not in delistings]
        if not orphans:
            continue
        unstaged = unstaged_entries(repo.snapshot, store)
        remedy = _remedy(repo, store)
        for note in orphans:
            if note.path in unstaged:
                message = "its line in the index is not staged, so the commit would not list it"
                staged = _how_to_stage(note.path, unstaged[note.path])
                yield Finding(note.path, None, message, staged)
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


def _how_to_stage(note: str, index: str) -> Remedy:
    """Returns how to stage an entry. If a hook wrote it, `git add` would take the user's edits."""
    set_aside = edits_set_aside().get(index)
    if set_aside is not None and note not in named_files(set_aside, index):
        return Remedy("stage the fix as the hook that made it says", Action.STAGE)
    return staging(index)


def _remedy(repo: Repository, store: Store) -> Remedy:
    if store.index is None and is_left_by_the_move(repo.snapshot, store.path):
        return Remedy(f"the store has moved; {how_to_move_leftovers(store.path)}", Action.INDEX)
    if store.index is None:
        return Remedy("the store has no MEMORY.md; `memguard index` writes one", Action.INDEX)
    if store.index.is_prose:
        return Remedy("`memguard index --rebuild` adds entries to an index of prose", Action.INDEX)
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
        unlisted = repo.unindexed_in(store, focus)
        delistings = repo.lineage.delistings(store) if unlisted else {}
        for note in unlisted:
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
        if repo.change and not any(is_within(path, store.path) for path in repo.change.touched):
            continue
        for path in sorted(repo.snapshot.untracked):
            if _is_forgotten(repo, store, path) and not excluded.match(path):
                if _is_being_retired(repo, store, path) or should_stay_untracked(repo, path):
                    continue
                message = "git does not track this note, so no other clone gets it"
                yield Finding(path, None, message, staging(path))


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
    """Whether a note was moved to the archive and is not yet staged. Only a commit is told."""
    if repo.scope.is_commit or not is_in_archive(store.relative(path)):
        return False
    committed = repo.history.last_commit.markdown_files
    gone = [old for old in committed if old not in repo.snapshot.files]
    return any(fate.new_path == path for fate in repo.lineage.fates(gone).values())


@rule("index-duplicate", "warning", fixed_by=("prune",))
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
                Remedy("delete one of the two" if is_twin else "join the two lines into one"),
                subject=name,
                reference=entry.links[0].written,
                is_minor=not is_twin,
            )


def _tell_different_things(first: Entry, second: Entry) -> bool:
    """Whether two entries give two lessons of one note, each with its own title and summary."""
    if slug(first.title) == slug(second.title) or not (first.summary and second.summary):
        return False
    first_words = set(slug(first.summary).split("-"))
    second_words = set(slug(second.summary).split("-"))
    return len(first_words & second_words) * 2 < min(len(first_words), len(second_words))


@rule("entry-long", "advice")
def entry_long(repo: Repository, focus: Focus) -> Iterator[Finding]:
    limit = repo.settings.budget.entry
    for store in focus.stores:
        for index in store.indexes.values():
            for entry in index.entries:
                if (size := units(index.text_of(entry))) > limit:
                    yield Finding(
                        index.path,
                        entry.line,
                        f"the entry {quoted(entry.title, 60)} has {size:,} characters, over the "
                        f"{limit:,} that leave room for others",
                        Remedy("keep the claim in the summary, and the detail in the note"),
                        subject=store.relative(entry.path),
                    )


@rule("index-inline-content", "advice")
def index_inline_content(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        if store.index:
            yield from _sections_with_content(store.index)


def _sections_with_content(index: Index) -> Iterator[Finding]:
    for title, start, lines, has_items in index.inline_texts():
        if has_items or sum(map(len, lines)) > _SHORT_INTRODUCTION:
            yield Finding(
                index.path,
                start + 1,
                f"{counted(len(lines), 'line')} of content in the index, from "
                f"{quoted(lines[0], 60)}; each conversation pays for it",
                Remedy("move it to a note, and leave one line that links the note"),
                subject=title,
            )


@rule("nested-note", "advice")
def nested_note(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store, note in notes_in(focus):
        if "/" in store.relative(note.path) and not store.may_stay_out(note.path):
            yield Finding(
                note.path,
                None,
                "is in a subfolder, while the agent saves beside MEMORY.md and may write it again "
                "there",
                Remedy("move it up with `git mv`; `memguard fix` then fixes the links to it"),
            )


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
