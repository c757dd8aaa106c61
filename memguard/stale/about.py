"""Which notes are about a file."""

from collections.abc import Collection, Iterator

from memguard.memory.facts import Facts
from memguard.repo.snapshot import folders_of
from memguard.stale.paths import Paths, Reference
from memguard.stale.tails import Tails


def mentions_of(
    facts: Facts, files: Collection[str], is_strict: bool = False
) -> Iterator[tuple[Reference, str]]:
    """Each mention of one of the files, present or not, or of a folder above; and what it names.

    `is_strict` leaves out a name that several files have, and the repository's top folders.
    """
    paths, wanted = facts.derived(Paths), Tails(files, folders_of(files))
    notes = {note.path for _, note in facts.notes()}
    for reference in paths.references:
        found = wanted.find(reference.spelling) or wanted.find_source(reference.spelling)
        here = paths.find(reference.spelling) if found else []
        meant = next((path for path in found if path in here or not here), None)
        if meant is None or reference.document.path not in notes:
            continue
        if not is_strict or (len(here) <= 1 and (meant in files or "/" in meant)):
            yield reference, meant
