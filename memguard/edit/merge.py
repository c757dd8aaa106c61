"""Resolves an index that is in conflict, from git's three stages."""

import re
from collections.abc import Iterator

from memguard.display.quoting import counted, git_add
from memguard.edit.edits import Edit, Notice
from memguard.edit.merge_siblings import NotMergedError
from memguard.edit.selection import Selection
from memguard.edit.three_way import Sides, merge_index
from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.runner import Git
from memguard.markdown.document import Document
from memguard.memory.repository import Repository

_MARKER = re.compile(r"(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7,}")
_BASE, _OURS, _THEIRS = 1, 2, 3  # git's numbers for the stages


def resolve(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    snapshot = repo.snapshot
    if not (snapshot.git and snapshot.unmerged):
        return
    for store in repo.stores:
        for path, index in store.indexes.items():
            stages = snapshot.unmerged.get(path, {})
            is_open = _OURS in stages and _THEIRS in stages and index.document.conflict_lines
            if is_open and selection.fixes("conflict-marker", path):
                try:
                    yield _merged(index.document, _sides(snapshot.git, path, stages))
                except NotMergedError as refusal:
                    yield Notice(path, f"not merged, as {refusal}")


def _sides(git: Git, path: str, stages: dict[int, str]) -> Sides:
    blobs = blob_contents(git, stages.values())
    try:
        # There is no base if both branches created the index.
        base = blobs[stages[_BASE]] if _BASE in stages else b""
        contents = (base, blobs[stages[_OURS]], blobs[stages[_THEIRS]])
        sides = Sides(*(Document(path, content) for content in contents))
    except (UnreadableError, KeyError):
        raise NotMergedError("one of the three versions cannot be read") from None
    if any(document.conflict_lines for document in sides):
        raise NotMergedError("one version has conflict markers of its own")
    return sides


def _merged(document: Document, sides: Sides) -> Edit:
    content, clashes = merge_index(sides)
    if _was_edited(document, sides, Document(document.path, content)):
        raise NotMergedError("it has been edited since the conflict, and that would be lost")
    if "\r\n" in document.source and b"\r\n" not in content:  # Git converts on checkout.
        content = content.replace(b"\n", b"\r\n")
    if clashes:
        done = f"merged entry by entry, but for {counted(len(clashes), 'place')}: {clashes[0]}"
    else:
        done = f"merged entry by entry; {git_add(document.path)} marks it as resolved"
    return Edit(document.path, document.raw, content, [done], is_merge=True)


def _was_edited(document: Document, sides: Sides, merged: Document) -> bool:
    """Whether someone typed a line that no version has, or deleted one that would come back."""
    present = _texts(document)
    known = _texts(sides.base) | _texts(sides.ours) | _texts(sides.theirs)
    return not _texts(merged) <= present <= known


def _texts(document: Document) -> set[str]:
    # Git puts a marker above a first line that is in conflict, BOM and all.
    lines = (line.removeprefix("\ufeff") for line in document.lines)
    return {line for line in lines if line.strip() and not _MARKER.fullmatch(line)}
