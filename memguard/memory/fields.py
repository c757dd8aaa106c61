"""Which fields a note lacks."""

import re

from memguard.markdown.document import Document
from memguard.markdown.front_matter import opens_front_matter
from memguard.memory.guides import describes_the_store
from memguard.memory.note import Note
from memguard.memory.store import Store

_FIELD_LINE = re.compile(r"(?:name|description|type|metadata) ?:")
_LATE_FRONT_MATTER = re.compile(r"^[ \t]*--- *\n(?:name|description|type|metadata):", re.MULTILINE)


def missing_fields(store: Store, note: Note) -> list[str]:
    """Empty where another fault, such as broken YAML, may hide them."""
    document, matter = note.document, note.document.front_matter
    if document.conflict_lines or is_unclosed(document) or describes_the_store(note):
        return []
    if matter and matter.problem and not matter.misread:
        return []
    if not matter and (note.stem.upper() == "README" or _is_archived_index(store, note)):
        return []
    values = {"name": note.name, "description": note.description}
    if store.uses_types:
        values["type"] = note.type
    return [key for key, value in values.items() if not value]


def is_unclosed(document: Document) -> bool:
    """Whether it opens front matter and never closes it. A lone `---` is only a rule."""
    if document.front_matter or not opens_front_matter(document.text):
        return False
    return any(map(_FIELD_LINE.match, document.lines[1:4]))


def has_misplaced_front_matter(document: Document) -> bool:
    if document.front_matter:
        return False
    found = _LATE_FRONT_MATTER.search(document.text)
    return found is not None and found.start() not in document.markdown.code


def _is_archived_index(store: Store, note: Note) -> bool:
    if not note.stem.startswith("MEMORY"):
        return False
    return store.as_index(note.document).is_mostly_entries(store.path)
