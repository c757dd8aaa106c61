"""Which fields a note lacks."""

from memguard.markdown.document import Document
from memguard.memory.note import Note
from memguard.memory.store import Store


def missing_fields(store: Store, note: Note) -> list[str]:
    """Returns the fields that the client misses, or none where broken YAML may hide them."""
    document, matter = note.document, note.document.front_matter
    if document.conflict_lines or is_unclosed(document) or store.is_template(note.path):
        return []
    if matter and matter.problem and not matter.misread:
        return []
    if not matter and (note.stem.upper() == "README" or _is_archived_index(store, note)):
        return []
    values = {"name": note.name, "description": note.description}
    if store.uses_types:
        values["type"] = note.type
    return [key for key, value in values.items() if not (matter and value)]


def is_unclosed(document: Document) -> bool:
    stray = document.stray_front_matter
    return stray is not None and stray.is_unclosed and document.text.startswith("---")


def has_misplaced_front_matter(document: Document) -> bool:
    return document.stray_front_matter is not None


def _is_archived_index(store: Store, note: Note) -> bool:
    if not note.stem.startswith("MEMORY"):
        return False
    return store.as_index(note.document).is_mostly_entries(store.path)
