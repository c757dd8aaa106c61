"""How old a note is. A file's own time says only when it was checked out."""

import datetime

from memguard.markdown.document import Document
from memguard.repo.history import PENDING, History


def modified_time(document: Document) -> float | None:
    """When the client last saved a note, in seconds since 1970."""
    typed = document.front_matter.text("metadata", "modified") if document.front_matter else ""
    try:
        moment = datetime.datetime.fromisoformat(typed)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def last_change(history: History, document: Document) -> float:
    """`metadata.modified`, else git's date. What is not committed yet is the newest of all."""
    saved = modified_time(document)
    if saved is not None:
        return saved
    changes = history.changes_of(document.path)
    return changes[0].commit.time if changes else PENDING.time
