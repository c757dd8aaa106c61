"""Finds a free name for a new file."""

import posixpath
import re
from collections.abc import Iterable

from memguard.git.snapshot import Snapshot

# A client gives the first four a meaning of their own, and Windows refuses the others.
_RESERVED = r"(?i)memory|readme|claude|agents|con|prn|aux|nul|com\d|lpt\d"


def free_path(snapshot: Snapshot, wanted: str, taken: Iterable[str] = (), joiner: str = "-") -> str:
    """Returns `wanted`, or the first of `wanted-2.md`, `wanted-3.md`, … that is free.

    A name is not free if the snapshot or `taken` has it in any case, as macOS and Windows cannot
    hold both, or if anything on disk has it, even an ignored file.
    """
    stem, ending = posixpath.splitext(wanted)
    folder = posixpath.dirname(wanted).casefold()
    paths = map(str.casefold, (*snapshot.files, *taken))
    in_use = {path for path in paths if path.startswith(folder)}
    number = 2 if re.fullmatch(_RESERVED, posixpath.basename(stem)) else 1
    while True:
        path = wanted if number == 1 else f"{stem}{joiner}{number}{ending}"
        if path.casefold() not in in_use and not snapshot.is_taken_on_disk(path):
            return path
        number += 1
