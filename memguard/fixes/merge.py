"""Resolves an index that is in conflict, from git's three stages."""

import re
from collections.abc import Iterator

from memguard.basics.errors import UnreadableError
from memguard.display.quoting import counted, git_add
from memguard.fixes.edit import Edit, Notice, Selection
from memguard.fixes.three_way import merge_index
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.repo.blobs import blob_sizes, read_blobs
from memguard.repo.git import Git

_MARKER = re.compile(r"(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7,}")


def resolve(facts: Facts, selection: Selection) -> Iterator[Edit | Notice]:
    snapshot = facts.snapshot
    for store in facts.stores if snapshot.unmerged else ():
        for path, index in store.indexes.items():
            stages, document = snapshot.unmerged.get(path, {}), index.document
            is_open = {2, 3} <= stages.keys() and bool(document.conflict_lines)
            if snapshot.git and is_open and selection.mends("conflict-marker", path):
                yield _merged(snapshot.git, document, stages)


def _merged(git: Git, document: Document, stages: dict[int, str]) -> Edit | Notice:
    path = document.path
    blobs = dict(read_blobs(git, blob_sizes(git, stages.values())))
    try:
        sides = [Document(path, blobs[stages[n]] if n in stages else b"") for n in (1, 2, 3)]
    except (UnreadableError, KeyError):
        return Notice(path, "not merged: one of the three versions cannot be read")
    known = {line for side in sides for line in side.lines}
    if any(
        line.strip() and line not in known and not _MARKER.fullmatch(line)
        for line in document.lines
    ):
        return Notice(
            path, "not merged: it has been edited since the conflict, and that would be lost"
        )
    content, conflicts = merge_index(sides[0], sides[1], sides[2])
    if "\r\n" in document.source and b"\r\n" not in content:  # git converts on checkout
        content = content.replace(b"\n", b"\r\n")
    done = f"merged entry by entry; {git_add(path)} marks it as resolved"
    if conflicts:
        done = (
            f"merged entry by entry, but for {counted(conflicts, 'place')} that both sides changed"
        )
    return Edit(path, document.raw, content, [done])
