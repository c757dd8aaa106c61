"""Tells a file that describes the store from a note in it."""

import re

from memguard.memory.note import Note
from memguard.text import regex

_NAME_OF_A_TEMPLATE = regex(r"TEMPLATE|[_.](?i:template)|(?i:(?:note|memory)[-_]template)")
_NAME_OF_A_GUIDE = regex(
    r"_?(?:MEMORY[-_])?(?:ABOUT|CONTRIBUTING|CONVENTIONS|FORMAT|GUIDE|HOWTO|PROTOCOL|SCHEMA)"
    r"|README[-_.].+"
)
_SPEAKS_OF_THE_STORE = regex(
    r"\b(?:memor(?:y|ies)|(?:each|every|one|a|these) (?:notes?|facts?)"
    r"|this (?:folder|directory))\b",
    re.IGNORECASE,
)
_HEADING_OF_A_GUIDE = regex(
    r"how to (?:write|add|keep|save|use) (?:an? |the |these |this )?(?:notes?|memor(?:y|ies))"
    r"(?: here| files?)?"
    r"|(?:memory|note) (?:file )?(?:format|conventions|template)"
    r"|about (?:this|these) (?:folder|directory|memory|notes)",
    re.IGNORECASE,
)
_PLACEHOLDER = regex(r"<.+>|\{.+\}")
_OPENING = 400  # In characters.


def has_placeholders(note: Note) -> bool:
    """Whether its fields are still to be filled in, as in `type: <type>`."""
    return bool(_PLACEHOLDER.fullmatch(note.name) and _PLACEHOLDER.fullmatch(note.type))


def describes_the_store(note: Note) -> bool:
    """Whether a file seems to be a template for notes, or to say how to write them."""
    if _NAME_OF_A_TEMPLATE.fullmatch(note.stem) or has_placeholders(note):
        return True
    # The agent gives a type to what it saves, even if that is about its memory.
    if note.type:
        return False
    if _HEADING_OF_A_GUIDE.fullmatch(note.heading):
        return True
    opening = note.document.body[:_OPENING]
    return bool(_NAME_OF_A_GUIDE.fullmatch(note.stem) and _SPEAKS_OF_THE_STORE.search(opening))
