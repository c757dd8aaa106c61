"""How old a note is. A file's own time says only when it was checked out."""

import datetime

from memguard.git.history import PENDING
from memguard.markdown.document import Document
from memguard.memory.authorship import Authorship


def modified_time(document: Document) -> float | None:
    """When the client last saved a note, in seconds since 1970."""
    typed = document.front_matter.text("metadata", "modified") if document.front_matter else ""
    try:
        moment = datetime.datetime.fromisoformat(typed)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def last_change(authorship: Authorship, document: Document) -> float:
    """`metadata.modified`, else git's date. What is not committed yet is the newest of all."""
    saved = modified_time(document)
    if saved is not None:
        return saved
    changes = authorship.changes_of(document.path)
    edits = [change for change in changes if (change.new,) != change.old]  # A move is no edit.
    return edits[0].commit.time if edits else PENDING.time
