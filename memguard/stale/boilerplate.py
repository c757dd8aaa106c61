"""Files whose content is no evidence of a move, because many files have the like of it."""

import re
from collections import Counter

from memguard.git.blobs import blob_contents
from memguard.git.history import FileChange, History

# Each package or folder has one of these, much like all the others.
_MADE_FROM_A_TEMPLATE = re.compile(
    r"(?i)(?:licen[cs]e|copying|notice|dockerfile|(?:ts|js)config|\.\w+|py\.typed"
    r"|package\.json|setup\.(?:py|cfg)|pyproject\.toml|cargo\.toml|go\.mod|[\w-]+\.config)(?:\..*)?"
)
# These say what they are by their folder alone. A short one is a stub.
_NAMED_BY_ITS_FOLDER = re.compile(
    r"(?i)(?:__init__|__main__|index|mod|lib|main|doc|conftest|apps|admin|readme|package-info"
    r"|layout|loading|makefile)(?:\..*)?"
)
_LINES_IN_A_STUB = 12
_COMMENTS = re.compile(rb'(?s)""".*?(?:"""|\Z)|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)')
_SAYS_NOTHING = re.compile(
    rb"\W*|(?:#|//|--)(?:[\s!/].*)?|pass|export ?\{ ?\};?|package [\w.]+;?|<\?php"
    rb"|from __future__ .*|[\"']use \w+[\"'];?"
)


def find_boilerplate(history: History, deletions: list[FileChange]) -> list[FileChange]:
    snapshot = history.snapshot
    if not (deletions and snapshot.git):
        return []
    git = snapshot.git

    def count_lines(blobs: list[str]) -> dict[str, int]:
        return {blob: _lines_of_substance(raw) for blob, raw in blob_contents(git, blobs).items()}

    blobs = [deletion.old[0] for deletion in deletions]
    lines = git.cache.get_or_compute("lines of substance", blobs, count_lines)
    copies = Counter(snapshot.files.values())
    found = []
    for deletion, blob in zip(deletions, blobs, strict=True):
        name = deletion.path.rpartition("/")[2]
        size = lines.get(blob, _LINES_IN_A_STUB + 1)
        is_a_stub = size <= _LINES_IN_A_STUB and _NAMED_BY_ITS_FOLDER.fullmatch(name)
        if size == 0 or is_a_stub or copies[blob] > 1 or _MADE_FROM_A_TEMPLATE.fullmatch(name):
            found.append(deletion)
    return found


def is_a_stock_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_MADE_FROM_A_TEMPLATE.fullmatch(name) or _NAMED_BY_ITS_FOLDER.fullmatch(name))


def _lines_of_substance(content: bytes) -> int:
    lines = _COMMENTS.sub(b"", content).splitlines()
    return len([line for line in lines if not _SAYS_NOTHING.fullmatch(line.strip())])
