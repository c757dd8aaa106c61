"""What a note is about, in a few words."""

import re
from functools import cache

from memguard.memory.note import Note
from memguard.memory.store import Store

_FILLER = frozenset(
    re.findall(
        r"\w+",
        "about after all always and are before but can does dont for from has have how into its "
        "must need needs never new not note notes only over should than that the then this use "
        "uses via was what when why with without",
    )
)


def topic_words(note: Note, store: Store) -> set[str]:
    """The words of its file name and name, less its type."""
    return set(telling_words(f"{note.stem} {note.name}")).difference(store.settings.types)


@cache
def telling_words(text: str) -> tuple[str, ...]:
    """In order, each once, without numbers and filler."""
    words = re.findall(r"[^\W\d_][^\W_]*", text.casefold())
    long_enough = (word for word in words if len(word) > 2 or not word.isascii())
    return tuple(dict.fromkeys(word for word in long_enough if word not in _FILLER))
