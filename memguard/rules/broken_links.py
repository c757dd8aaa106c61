"""Links and imports that lead to no file."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.git.renames import RenameOrDeletion
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, markdown_links
from memguard.memory.discovery import is_part_of_a_skill
from memguard.memory.index import is_within, wiki_key
from memguard.memory.listing import dead_entries
from memguard.memory.repository import Focus, Repository
from memguard.memory.retired import is_in_archive
from memguard.memory.store import Store
from memguard.model import Finding, NotChecked, Remedy
from memguard.rules.privacy import KEEP_LOCAL, should_stay_untracked
from memguard.rules.rule import Fixes, Priority, rule, staging
from memguard.stale.dead_links import DeadLink, find_dead_links

_MARKS = {"link": "", "mdc": "mdc:", "import": "@", "mem": "mem:"}
# The note may be a personal one that its owner has deleted, and then its entry is private too.
_FOR_AN_UNKNOWN_NOTE = Remedy(
    "if the note is personal, remove the whole line; if it is the team's, commit it, or else "
    "remove the link and keep what the line says"
)


def _index_fixes() -> Fixes:
    from memguard.edit import moved_links as moved_links_module
    from memguard.edit.index import prune

    return [moved_links_module.follow_renamed_notes, prune.prune]


@rule("index-dead-link", "error", fixes=_index_fixes, reads_history=True)
def index_dead_link(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        dead = [
            (index.document, link)
            for index, link in dead_entries(repo.snapshot, repo.lineage, store)
        ]
        yield from _findings(repo, store, dead)


def _link_fixes() -> Fixes:
    from memguard.edit import moved_links
    from memguard.edit import moved_links as moved_links_module

    return [moved_links_module.follow_renamed_notes, moved_links.follow_moved_documents]


@rule("dead-link", "warning", fixes=_link_fixes, priority=Priority.DEAD_LINK, reads_history=True)
def dead_link(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    """Yields the dead links of notes, and of the documents that are in no store."""
    if repo.scope.no_git and repo.others.readable:
        yield NotChecked(repo.scope.no_git)
    for broken in find_dead_links(repo, focus.documents):
        if _is_for_the_owner_to_fix(broken):
            yield _outside_a_store(repo, broken)
    for store in focus.stores:
        dead = [
            (note.document, link)
            for note in store.notes.values()
            for link in markdown_links(note.document, store.files)
            if not link.exists and _means_a_note(repo, store, link)
        ]
        yield from _findings(repo, store, dead)
        yield from _dangling_names(store)


def _is_for_the_owner_to_fix(broken: DeadLink) -> bool:
    """Whether a link matters. In a skill or an archive, one that never led anywhere does not."""
    path = broken.document.path
    return broken.fate is not None or not (is_part_of_a_skill(path) or is_in_archive(path))


def _means_a_note(repo: Repository, store: Store, link: Link) -> bool:
    """Whether a link is meant for a note, and not for a file by its name or its whole path."""
    folder = link.path.rpartition("/")[0]
    return (
        is_within(link.path, store.path)
        and (folder == store.path or folder in repo.snapshot.folders)
        and not repo.snapshot.exists(link.path)
        and link.written not in repo.snapshot.files
    )


def _dangling_names(store: Store) -> Iterator[Finding]:
    for note in store.notes.values():
        if "[[" not in note.document.text:
            continue
        for link in note.document.markdown.wiki_links:
            key = wiki_key(link.text)
            if key and key not in store.names:
                line, column = note.document.position(link.start)
                yield Finding(
                    note.path,
                    line,
                    f"no note is named {quoted(link.text)}",
                    Remedy("write that note, or correct the name"),
                    column,
                    subject=key,
                    reference=link.text,
                    at_most="advice",
                )


def _findings(
    repo: Repository, store: Store, dead: list[tuple[Document, Link]]
) -> Iterator[Finding]:
    fates = repo.lineage.fates({link.path for _, link in dead})
    for document, link in dead:
        fate = fates.get(link.path)
        what, remedy = _explain(repo, store, link.path, fate)
        line, column = document.position(link.start)
        if fate and not fate.new_path and document.path in store.indexes:
            text = [document.lines[line - 1]]
            if repo.lineage.is_newer_than(document.path, text, fate.commit):
                remedy = Remedy("this line is newer, so save what it says as a note, or remove it")
        yield Finding(
            document.path,
            line,
            f"{quoted(link.written)} {what}",
            remedy,
            column,
            subject=store.relative(link.path),
            reference=link.written,
        )


def _outside_a_store(repo: Repository, broken: DeadLink) -> Finding:
    document, link, fate = broken
    written = _MARKS[link.kind] + link.written
    what, remedy = _explain_outside_a_store(repo, link, fate)
    cost = "; nothing is imported" if link.kind == "import" else ""
    line, column = document.position(link.start)
    return Finding(
        document.path,
        line,
        f"{quoted(written)} {what}{cost}",
        remedy,
        column,
        subject=link.written,
        reference=link.written,
    )


def _explain_outside_a_store(
    repo: Repository, link: Link, fate: RenameOrDeletion | None
) -> tuple[str, Remedy]:
    """Returns what is wrong with a link's target, and what to do about it."""
    snapshot = repo.snapshot
    if link.path in snapshot.untracked:
        return "is not tracked, so no other clone has it", _how_to_share(repo, link.path)
    if other := Files(snapshot.files).in_other_case(link.path):
        return f"differs in case from {quoted(other)}", Remedy("spell it as the file is spelt")
    if fate is None and link.path == link.written:
        return "is not there", Remedy("correct it, or remove it")
    if fate is None:
        what = f"leads to {quoted(link.path)}, which is not there"
        return what, Remedy("correct it, or remove it")
    if fate.new_path is None:
        return f"was deleted in {fate.commit.label}", Remedy("remove it, or restore the file")
    if fate.is_sure:
        what = f"was renamed to {quoted(fate.new_path)} in {fate.commit.label}"
        return what, Remedy("point it at the new name")
    what = f"was deleted in {fate.commit.label}, and may live on as {quoted(fate.new_path)}"
    return what, Remedy("point it at that file if it is the same, or remove it")


def _explain(
    repo: Repository, store: Store, path: str, fate: RenameOrDeletion | None
) -> tuple[str, Remedy]:
    if path in repo.snapshot.untracked:
        return "is not tracked, so the link is dead in every other clone", _how_to_share(repo, path)
    if other := store.files.in_other_case(path):
        what = f"differs in case from {quoted(store.relative(other))}, so it is dead on Linux"
        return what, Remedy("spell the link as the file is spelt")
    if fate and fate.new_path:
        what = f"was renamed to {quoted(store.relative(fate.new_path))} in {fate.commit.label}"
        if fate.new_path not in repo.snapshot.files:
            return what, staging(fate.new_path)
        return what, Remedy("point the link at the new name")
    if fate:
        return f"was deleted in {fate.commit.label}", Remedy("remove the link")
    if namesake := store.by_file_name.get(path.rpartition("/")[2]):
        what = f"is not there, but {quoted(store.relative(namesake))} is"
        if path.endswith(f"/{store.relative(namesake)}") and "/" in store.relative(namesake):
            what += ", seen from the store's folder; a link starts at the file that holds it"
        return what, Remedy("if that is the note, point the link at it")
    what = "was never committed" if repo.snapshot.git and not repo.history.gap else "is not there"
    return what, KEEP_LOCAL if should_stay_untracked(repo, path) else _FOR_AN_UNKNOWN_NOTE


def _how_to_share(repo: Repository, untracked: str) -> Remedy:
    return KEEP_LOCAL if should_stay_untracked(repo, untracked) else staging(untracked)
