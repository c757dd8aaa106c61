"""Finds the dead links of the documents that are in no store, and what became of their targets."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memguard.git.renames import RenameOrDeletion, follow_moves
from memguard.markdown.document import Document
from memguard.markdown.links import Link
from memguard.memory.document_links import broken_links, leads_to_memory, package_of
from memguard.memory.kinds import STOCK_MEMORY
from memguard.memory.repository import Repository
from memguard.memory.skills import is_foreign_to
from memguard.stale.cues import Cue, Words
from memguard.stale.paths.lookup import find_present
from memguard.stale.paths.successors import match_files
from memguard.stale.paths.syntax import queries_of
from memguard.text import regex

_PLACEHOLDER = regex(r"[*<>{}\[\]$]|\.\.\.|path/to/|XXX|NNN|YYYY", re.IGNORECASE)


class DeadLink(NamedTuple):
    document: Document
    link: Link
    fate: RenameOrDeletion | None  # None if git never held the target.


def find_dead_links(repo: Repository, documents: Iterable[Document]) -> list[DeadLink]:
    git = repo.snapshot.git
    if git is None:
        return []
    suspects = [
        (document, link)
        for document in documents
        if document.path in repo.other_kinds and not document.conflict_lines
        for link in broken_links(repo, document)
    ]
    if not suspects:
        return []
    targets = {link.path for _, link in suspects}
    fates = _fates(repo, targets)
    # People import their own notes from a file that git ignores, and that others do not have.
    personal = git.ignored(targets)
    dead = []
    for document, link in suspects:
        fate = fates.get(link.path)
        if link.path in personal or repo.ignores_reference(link.path):
            continue
        if is_foreign_to(repo, document.path, link.path):
            continue
        if fate is None and _is_an_example(document, link):
            continue
        if fate is None or not _is_left_to_stale_path(repo, document, link):
            dead.append(DeadLink(document, link, fate))
    return dead


def _fates(repo: Repository, paths: set[str]) -> dict[str, RenameOrDeletion]:
    """Returns what became of each file: a note by its body or name, others by similarity."""
    fates = repo.lineage.fates(paths)
    lost = [path for path, fate in fates.items() if fate.new_path is None]
    for path, fate in follow_moves(repo.history, lost, match_files).items():
        # Two short notes on one topic can be alike and still say opposite things.
        is_a_note = repo.is_place_of_a_note(path)
        fates[path] = fate._replace(is_sure=False) if is_a_note and fate.new_path else fate
    return fates


def _is_an_example(document: Document, link: Link) -> bool:
    if document.path.endswith(STOCK_MEMORY):
        return True
    line, column = document.position(link.start)
    words_before = document.lines[line - 1][: column - 1][-200:]
    return bool(_PLACEHOLDER.search(link.written)) or Words(words_before).has(Cue.SAMPLE_LINK)


def _is_left_to_stale_path(repo: Repository, document: Document, link: Link) -> bool:
    """Whether `stale-path` reports the link: it leads to no memory, and has no namesake."""
    if leads_to_memory(repo, link):
        return False
    package = package_of(repo.snapshot, document.path)
    return not any(find_present(repo, query, package) for query in queries_of(link.written))
