"""Which notes, and other documents, are about a file."""

from collections.abc import Collection, Iterator

from memguard.git.change import Change
from memguard.git.path_index import PathIndex
from memguard.git.snapshot import folders_of
from memguard.memory.repository import Repository
from memguard.stale.kinds.path import PATHS
from memguard.stale.path_lookup import Reference, look_up
from memguard.stale.pipeline import mentions_in
from memguard.stale.touched_names import names_in, touched_words

_FEW = 3  # A file that more documents name is a hub, and most changes to it concern none of them.


def notes_to_reread(
    repo: Repository, change: Change, files: Collection[str]
) -> dict[str, list[str]]:
    """The unchanged documents that a change to these files may outdate, each with its files."""
    references_by_path: dict[str, list[Reference]] = {}
    for reference, path in mentions_of(repo, files, is_strict=True):
        references_by_path.setdefault(path, []).append(reference)
    related: dict[str, list[str]] = {}
    for path, references in references_by_path.items():
        documents = {reference.document.path for reference in references}
        if len(documents) > _FEW:
            touched = touched_words(change, path) if path in files else set()
            texts = {(found.document.path, _text_about(repo, found)) for found in references}
            documents = {document for document, text in texts if touched & names_in(text, path)}
        for document in documents - change.touched:
            related.setdefault(document, []).append(path)
    return dict(sorted(related.items()))


def _text_about(repo: Repository, reference: Reference) -> str:
    """A note has one subject. Any other document has many, so only the mention's line counts."""
    document = reference.document
    if document.path in repo.other_kinds:
        return document.lines[document.position(reference.mention.start)[0] - 1]
    return document.text


def mentions_of(
    repo: Repository, files: Collection[str], is_strict: bool = False
) -> Iterator[tuple[Reference, str]]:
    """Each mention of one of the files, present or not, or of a folder above, with what it names.

    `is_strict` leaves out a name that several files have, and the repository's top folders.
    """
    wanted = PathIndex(files, folders_of(files))
    documents = [*(note.document for _, note in repo.notes()), *repo.others.readable.values()]
    notes = [document for document in documents if not document.conflict_lines]
    for reference in look_up(repo, mentions_in(PATHS, repo, notes)):
        fitting = wanted.find(reference.query) or wanted.find_source(reference.query)
        meant = [path for path in fitting if path in reference.found or not reference.found]
        if not meant:
            continue
        is_specific = len(reference.found) <= 1 and (meant[0] in files or "/" in meant[0])
        if is_specific or not is_strict:
            yield reference, meant[0]
