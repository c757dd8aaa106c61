"""How a store writes the labels `**Why:**` and `**How to apply:**`."""

import re
from collections import Counter

from memguard.memory.store import Store

CLIENTS_ENDING = ":**"
BARE_ENDING = "**"  # Such a label stands on a line of its own.
# Its group is the ending: the closing stars, with their punctuation.
LABEL = re.compile(
    r"^(?: {0,3}(?:[-*+] +)?)\*\*(?:why|how to apply)"
    r"(:\*\*|\*\* ?:|\.\*\*|: \*\*|\*\*\.(?= |$)|\*\* +(?:—|–|--?)(?= |$)|\*\*$)",
    re.IGNORECASE | re.MULTILINE,
)


def usual_label_ending(store: Store) -> str:
    """The ending that most of the store's labelled notes share, or else the client's own."""
    labels = (LABEL.search(note.document.body) for note in store.notes.values())
    counts = Counter(label[1] for label in labels if label)
    for ending, count in counts.most_common(1):
        # With a space before the stars, the label is not bold at all.
        if count > 1 and count * 2 > counts.total() and ending != ": **":
            return ending
    return CLIENTS_ENDING
