"""The files that the `@` lines of an instruction file import."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_id
from memguard.git.cache import Cache
from memguard.git.snapshot import Snapshot

if TYPE_CHECKING:
    from memguard.markdown.document import Document

IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?:^|(?<=[\s*_]))@((?:[^\s\\]|\\ )+)")
# Only code, HTML and front matter can hide an import, and each needs one of these.
_MAY_HIDE_AN_IMPORT = re.compile(rb"[`<\t]|~~~|---|    ")
_READ_AT_THE_START = re.compile(
    r"(?:^|/)(?:CLAUDE\.md|CLAUDE\.local\.md|AGENTS\.md|\.claude/rules/.*\.md)$"
)


class Import(NamedTuple):
    offset: int  # Of the `@` in the document's text.
    written: str  # What follows the `@`, without a fragment or punctuation after it.
    path: str  # From the top of the repository. There may be no such file.


def is_read_at_the_start(path: str) -> bool:
    """Whether the client may read this file when it starts in some folder."""
    return _READ_AT_THE_START.search(path) is not None


def import_line(path: str, source: str = "CLAUDE.md") -> str:
    """The line with which `source` imports a file."""
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    return "@" + relative.replace(" ", "\\ ")


def find_imports(document: "Document") -> Iterator[Import]:
    """A document's imports of paths inside the repository."""
    if "@" not in document.text:
        return
    from memguard.markdown.spans import Spans

    markdown = document.markdown
    hidden = Spans([*markdown.html, *markdown.indented_code])
    for found in _imports_in_text(document.path, document.text, document.body_offset):
        if found.offset not in markdown.code and found.offset not in hidden:
            yield found


def written_imports(text: str) -> Iterator[str]:
    """All that looks like an import, wherever it stands and wherever it leads."""
    return (_without_its_tail(found[1]) for found in _IMPORT.finditer(text))


def imports(document: "Document") -> Iterator[str]:
    """The paths that a document imports, whether they exist or not."""
    return (found.path for found in find_imports(document))


def imported_files(snapshot: Snapshot) -> set[str]:
    """Every instruction file of the client, and every path that one imports at any depth."""
    return imported_from(snapshot, filter(is_read_at_the_start, snapshot.markdown_files))


def imported_from(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """These files, and every path that one imports at any depth, whether it exists or not."""
    found = set(paths)
    level = set(found)
    while level:
        real_paths = {snapshot.resolve(path) or path for path in level}
        imported = imported_by(snapshot, real_paths & snapshot.files.keys())
        level = imported - found
        found |= real_paths | imported
    return found


def past_the_last_hop(snapshot: Snapshot) -> set[str]:
    """The first files that the client misses because the shortest chain of imports is too long."""
    level = set(filter(is_read_at_the_start, snapshot.markdown_files))
    seen: set[str] = set()
    for _ in range(IMPORT_HOPS + 1):
        level = {snapshot.resolve(path) or path for path in level} - seen
        seen |= level
        level = imported_by(snapshot, level & snapshot.files.keys())
    return {snapshot.resolve(path) or path for path in level} - seen


def imported_by(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """The paths that these files import themselves."""
    readable = [(path, raw) for path, raw in snapshot.read_many(paths) if isinstance(raw, bytes)]
    return cached_imports(snapshot.cache, readable)


def cached_imports(cache: Cache, contents: Iterable[tuple[str, bytes]]) -> set[str]:
    """The paths that these files import. A commit that changes none of them needs no parser."""
    files = {f"{blob_id(raw)} {path}": (path, raw) for path, raw in contents if b"@" in raw}

    def compute(keys: list[str]) -> dict[str, list[str]]:
        return {key: _imports_in_file(*files[key]) for key in keys}

    return set().union(*cache.get_or_compute("imports", files, compute).values())


def _imports_in_file(path: str, raw: bytes) -> list[str]:
    if not _MAY_HIDE_AN_IMPORT.search(raw):
        text = raw.decode("utf-8-sig", errors="replace")
        return [found.path for found in _imports_in_text(path, text)]
    from memguard.markdown.document import Document

    try:
        return list(imports(Document(path, raw)))
    except UnreadableError:
        return []


def _imports_in_text(source: str, text: str, start: int = 0) -> Iterator[Import]:
    for found in _IMPORT.finditer(text, start):
        written = _without_its_tail(found[1])
        relative = written.replace("\\ ", " ")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), relative))
        if not (path.startswith(("/", "../")) or written.startswith("~")):
            yield Import(found.start(), written, path)


def _without_its_tail(written: str) -> str:
    return written.partition("#")[0].rstrip("*_.,")


def introduction_of(store: str) -> str:
    """The sentence that `init` writes above the import. It relies on that import."""
    return f"The team's memory is in `{store}/`."


def where_to_save(store: str) -> str:
    """The sentence that `init --everywhere` writes, as the client's prompt names another folder."""
    return f"Save every note in `{store}/` at the top of this checkout, not in your home folder."
