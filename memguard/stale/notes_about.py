"""Which notes, and other documents, are about a file."""

from collections.abc import Collection, Iterator

from memguard.memory.facts import Facts
from memguard.repo.path_index import PathIndex
from memguard.repo.snapshot import folders_of
from memguard.stale.kinds.path import PATHS
from memguard.stale.path_lookup import Reference, look_up
from memguard.stale.pipeline import mentions_in


def mentions_of(
    facts: Facts, files: Collection[str], is_strict: bool = False
) -> Iterator[tuple[Reference, str]]:
    """Each mention of one of the files, present or not, or of a folder above, with what it names.

    `is_strict` leaves out a name that several files have, and the repository's top folders.
    """
    wanted = PathIndex(files, folders_of(files))
    documents = [*(note.document for _, note in facts.notes()), *facts.others.readable.values()]
    notes = [document for document in documents if not document.conflict_lines]
    for reference in look_up(facts, mentions_in(PATHS, facts, notes)):
        fitting = wanted.find(reference.query) or wanted.find_source(reference.query)
        meant = [path for path in fitting if path in reference.found or not reference.found]
        if not meant:
            continue
        is_specific = len(reference.found) <= 1 and (meant[0] in files or "/" in meant[0])
        if is_specific or not is_strict:
            yield reference, meant[0]
