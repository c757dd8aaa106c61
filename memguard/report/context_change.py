"""What a change does to the text that agents load into every conversation."""

from collections import Counter
from typing import NamedTuple

from memguard.memory import always_loaded
from memguard.memory.repository import Repository
from memguard.secrets.scan import mask


class ContextSize(NamedTuple):
    """The bytes that one client loads at the start."""

    client: str
    before: int
    after: int


class AddedLine(NamedTuple):
    path: str
    number: int
    text: str  # Its secrets are masked.


def context_sizes(before: Repository | None, after: Repository) -> list[ContextSize]:
    """A client that loads nothing on either side is left out."""
    earlier = always_loaded.by_client(before) if before else {}
    sizes = [
        ContextSize(
            client,
            always_loaded.total_bytes(earlier.get(client, [])),
            always_loaded.total_bytes(files),
        )
        for client, files in always_loaded.by_client(after).items()
    ]
    return [size for size in sizes if size.before or size.after]


def added_lines(before: Repository, after: Repository) -> list[AddedLine]:
    """A line that only moves among these files is not new. All of a newly imported file is."""
    known = Counter(
        line.strip()
        for document in always_loaded.by_any_client(before).values()
        for line in document.lines
    )
    touched = after.change.touched if after.change else set()
    documents = always_loaded.by_any_client(after).values()
    added = []
    # The untouched files claim their own lines first, so that a copy is found where it was made.
    for document in sorted(documents, key=lambda document: document.path in touched):
        # A secret that spans lines is known for one only in the whole text.
        masked_lines = mask(document.text).split("\n")
        for index, line in enumerate(document.lines):
            known[line.strip()] -= 1
            if line.strip() and known[line.strip()] < 0:
                added.append(AddedLine(document.path, index + 1, masked_lines[index]))
    return added
