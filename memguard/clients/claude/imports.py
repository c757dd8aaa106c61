"""The files that the `@` lines of an instruction file import."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from memguard.basics.errors import UnreadableError
from memguard.repo.blobs import blob_id
from memguard.repo.snapshot import Snapshot

if TYPE_CHECKING:
    from memguard.markdown.document import Document

IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?:^|(?<=[\s*_]))@((?:[^\s\\]|\\ )+)")
_READ_AT_THE_START = re.compile(
    r"(?:^|/)(?:CLAUDE\.md|CLAUDE\.local\.md|AGENTS\.md|\.claude/rules/.*\.md)$"
)


def is_read_at_the_start(path: str) -> bool:
    """Whether the client may read this file when it starts in some folder."""
    return _READ_AT_THE_START.search(path) is not None


def import_line(path: str, source: str = "CLAUDE.md") -> str:
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    return "@" + relative.replace(" ", "\\ ")


def imports(document: "Document") -> Iterator[str]:
    """The paths inside the repository that a document imports, whether they exist or not."""
    if "@" not in document.text:
        return
    from memguard.markdown.spans import Spans

    markdown = document.markdown
    hidden = Spans([*markdown.html, *markdown.indented_code])
    for found in _IMPORT.finditer(document.text, document.body_offset):
        if found.start() not in markdown.code and found.start() not in hidden:
            written = found[1].replace("\\ ", " ").partition("#")[0].rstrip("*_.,")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), written))
            if not path.startswith(("/", "../")):
                yield path


def imported_files(snapshot: Snapshot) -> set[str]:
    """Every instruction file of the client, and every path that one imports at any depth."""
    return imported_from(snapshot, filter(is_read_at_the_start, snapshot.markdown_files))


def imported_from(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """These files, and every path that one imports at any depth, whether it exists or not."""
    found = set(paths)
    level = found
    while level:
        real_paths = {snapshot.resolve(path) or path for path in level}
        imported = _imported_by(snapshot, real_paths & snapshot.files.keys())
        level = imported - found
        found = found | real_paths | imported
    return found


def _imported_by(snapshot: Snapshot, paths: set[str]) -> set[str]:
    """It is cached, so that a commit that changes none of these files needs no parser."""
    files = {
        f"{blob_id(raw)} {path}": (path, raw)
        for path, raw in snapshot.read_many(paths)
        if isinstance(raw, bytes) and b"@" in raw
    }

    def work_out(keys: list[str]) -> dict[str, list[str]]:
        return {key: _imports_in(*files[key]) for key in keys}

    return set().union(*snapshot.cache.remembered("imports", files, work_out).values())


def _imports_in(path: str, raw: bytes) -> list[str]:
    from memguard.markdown.document import Document

    try:
        return list(imports(Document(path, raw)))
    except UnreadableError:
        return []
