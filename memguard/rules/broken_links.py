"""Links and imports that lead to no file."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, markdown_links
from memguard.memory.index import wiki_key
from memguard.memory.kinds import IN_A_SKILL
from memguard.memory.listing import dead_entries
from memguard.memory.repository import Focus, Repository
from memguard.memory.retired import is_in_archive
from memguard.memory.store import Store
from memguard.model import Finding, NotChecked, Remedy
from memguard.rules.file_faults import KEEP_LOCAL, should_stay_untracked
from memguard.rules.rule import Priority, rule, staging
from memguard.stale.dead_links import DeadLink, find_dead_links
from memguard.system import is_within

_MARKS = {"mdc": "mdc:", "import": "@", "mem": "mem:"}
# The note may be a personal one that its owner has deleted, and then its entry is private too.
_FOR_AN_UNKNOWN_NOTE = Remedy(
    "if the note is personal, remove the whole line; if it is the team's, commit it, or else "
    "remove the link and keep what the line says"
)


@rule("index-dead-link", "error", fixed_by=("follow_renamed_notes", "prune"), reads_history=True)
def index_dead_link(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        dead = dead_entries(repo.snapshot, repo.lineage, store)
        yield from _in_a_store(repo, store, [(index.document, link) for index, link in dead])


@rule(
    "dead-link",
    "warning",
    fixed_by=("follow_renamed_notes", "follow_moved_documents"),
    priority=Priority.DEAD_LINK,
    reads_history=True,
)
def dead_link(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    """Yields the dead links of notes, and of the documents that are in no store."""
    if repo.scope.no_git and repo.other_kinds:
        yield NotChecked(repo.scope.no_git)
    for document, link, fate in find_dead_links(repo, focus.documents):
        # In a skill or an archive, a link that never led anywhere does not matter.
        if fate or not (IN_A_SKILL.search(document.path) or is_in_archive(document.path)):
            yield _finding(repo, None, DeadLink(document, link, fate))
    for store in focus.stores:
        dead = [
            (note.document, link)
            for note in store.notes.values()
            for link in markdown_links(note.document, store.files)
            if not link.exists and _means_a_note(repo, store, link)
        ]
        yield from _in_a_store(repo, store, dead)
        yield from _dangling_names(store)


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


def _in_a_store(
    repo: Repository, store: Store, dead: list[tuple[Document, Link]]
) -> Iterator[Finding]:
    fates = repo.lineage.fates({link.path for _, link in dead})
    for document, link in dead:
        yield _finding(repo, store, DeadLink(document, link, fates.get(link.path)))


def _finding(repo: Repository, store: Store | None, dead: DeadLink) -> Finding:
    document, link, _ = dead
    what, remedy = _explain(repo, store, dead)
    if link.kind == "import":
        what += "; nothing is imported"
    line, column = document.position(link.start)
    return Finding(
        document.path,
        line,
        f"{quoted(_MARKS.get(link.kind, '') + link.written)} {what}",
        remedy,
        column,
        subject=store.relative(link.path) if store else link.written,
        reference=link.written,
    )


def _explain(repo: Repository, store: Store | None, dead: DeadLink) -> tuple[str, Remedy]:
    """Returns what is wrong with a link's target, and what to do about it."""
    path, fate, snapshot = dead.link.path, dead.fate, repo.snapshot

    def shown(file: str) -> str:
        return quoted(store.relative(file) if store else file)

    if path in snapshot.untracked:
        remedy = KEEP_LOCAL if should_stay_untracked(repo, path) else staging(path)
        return "is not tracked, so the link is dead in every other clone", remedy
    if other := (store.files if store else Files(snapshot.files)).in_other_case(path):
        what = f"differs in case from {shown(other)}, so it is dead on Linux"
        return what, Remedy("spell it as the file is spelt")
    if fate and fate.new_path and (store or fate.is_sure):
        what = f"was renamed to {shown(fate.new_path)} in {fate.commit.label}"
        is_staged = fate.new_path in snapshot.files
        return what, Remedy("point it at the new name") if is_staged else staging(fate.new_path)
    if fate:
        what = f"was deleted in {fate.commit.label}"
        if fate.new_path:
            what += f", and may live on as {shown(fate.new_path)}"
        return what, Remedy("remove the link, or point it at what replaced the file")
    if store is None:
        elsewhere = "" if path == dead.link.written else f"leads to {quoted(path)}, which "
        return f"{elsewhere}is not there", Remedy("correct it, or remove it")
    if namesake := store.by_file_name.get(path.rpartition("/")[2]):
        what = f"is not there, but {shown(namesake)} is"
        if store.relative(namesake) == dead.link.written:
            what += ", seen from the store's folder; a link starts at the file that holds it"
        return what, Remedy("if that is the note, point the link at it")
    what = "was never committed" if snapshot.git and not repo.history.gap else "is not there"
    return what, KEEP_LOCAL if should_stay_untracked(repo, path) else _FOR_AN_UNKNOWN_NOTE
