"""Finds the `@path` imports of instruction files, and follows them as a client does."""

from __future__ import annotations

import contextlib
import copy
import math
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from memguard.errors import UnreadableError
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.git.cache import Cache
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

_IMPORT = regex(r"@(?<![^\s*_]@)((?:[^\s\\]|\\ )+)")  # A search skips ahead to a first literal.
_TRAILING_PUNCTUATION = "*_.,:;)]!?"
# Only code, HTML and front matter can hide an import, and each needs one of these.
_MAY_HIDE_AN_IMPORT = regex(r"[`<\t]|~~~|---|    ")


class Import(NamedTuple):
    offset: int  # Of the `@` in the document's text.
    written: str  # What follows the `@`, without a fragment or punctuation after it.
    path: str  # From the repository root. There may be no such file.


def follow_imports(
    roots: Iterable[str], imports_in: Callable[[list[str]], Iterable[str]], hops: float = math.inf
) -> dict[str, int]:
    """Returns each path that imports lead to, in loading order, with its distance from a root.

    `imports_in` gets a whole level at a time, so that it can read the files in one batch.
    """
    distances = dict.fromkeys(roots, 0)
    level = list(distances)
    distance = 0
    while level and distance < hops:
        distance += 1
        level = [path for path in dict.fromkeys(imports_in(level)) if path not in distances]
        distances |= dict.fromkeys(level, distance)
    return distances


class _Known:
    """What has been read of a snapshot, by path. None is a missing or unreadable file."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes | None] = {}
        self.documents: dict[str, Document | None] = {}
        self.imports: dict[str, list[str]] = {}


# Discovery, the scope and several rules all follow the same imports in one run.
_KNOWN: WeakKeyDictionary[Snapshot, _Known] = WeakKeyDictionary()


class Reader:
    """Reads the files of a snapshot as a client sees them, each at most once.

    With `local`, it also reads what only this clone has. `plain_links` are the symlinks that git
    checked out as plain files, which hold nothing but a path.
    """

    def __init__(
        self, snapshot: Snapshot, local: bool = False, plain_links: Collection[str] = ()
    ) -> None:
        self.snapshot = snapshot
        self.local = local
        self._plain_links = plain_links
        self._is_skipped: Callable[[str], bool] = lambda _: False
        self._known = _Known()
        if local or plain_links:
            self._known.contents |= dict.fromkeys(plain_links, b"")
        else:
            self._known = _KNOWN.setdefault(snapshot, self._known)

    def skipping(self, is_skipped: Callable[[str], bool]) -> Reader:
        """Returns a reader for which some files do not exist. A symlink goes by its own name."""
        other = copy.copy(self)
        other._is_skipped = lambda path: self._is_skipped(path) or is_skipped(path)
        return other

    def real_path(self, path: str) -> str:
        return path if path in self._plain_links else self.snapshot.resolve(path) or path

    def exists(self, path: str) -> bool:
        """Whether the client finds this file, even if memguard cannot read it."""
        if self._is_hidden(path):
            return False
        return self.snapshot.exists(path) or bool(self._read([path]))

    def document(self, path: str) -> Document | None:
        """Returns a file under its real path, or None if it is missing or unreadable."""
        from memguard.markdown.document import Document

        content = self._read([path]).get(path)
        if content is None:
            return None
        if path not in self._known.documents:
            try:
                self._known.documents[path] = Document(self.real_path(path), content)
            except UnreadableError:
                self._known.documents[path] = None
        return self._known.documents[path]

    def documents(self, paths: Collection[str]) -> list[Document]:
        """Returns the readable files, each once however many of the paths lead to it."""
        documents = filter(None, map(self.document, self._read(paths)))
        return list({document.path: document for document in documents}.values())

    def imports_in(self, paths: Collection[str]) -> list[str]:
        """Returns the paths that these files import themselves, whether they exist or not."""
        contents = {self.real_path(path): raw for path, raw in self._read(paths).items()}
        unknown = {path: raw for path, raw in contents.items() if path not in self._known.imports}
        self._known.imports |= cached_imports(self.snapshot.cache, unknown)
        return [imported for path in contents for imported in self._known.imports[path]]

    def follow(self, roots: Iterable[str], hops: float) -> dict[str, int]:
        """Returns these paths, and the real ones that they import, with their distances."""

        def real_imports(paths: list[str]) -> Iterator[str]:
            imported = map(self.real_path, self.imports_in(paths))
            return (path for path in imported if not self._is_skipped(path))

        return follow_imports(roots, real_imports, hops)

    def importer(self, roots: Collection[str], path: str, hops: float) -> str | None:
        """Returns the first of these files that imports a path within so many hops."""
        if path not in self.follow(roots, hops):
            return None
        return next((root for root in roots if self.follow([root], hops).get(path)), None)

    def _is_hidden(self, path: str) -> bool:
        is_private = path.endswith(".local.md") and not self.snapshot.files.get(path)
        return self._is_skipped(path) or (is_private and not self.local)

    def _read(self, paths: Iterable[str]) -> dict[str, bytes]:
        visible = [path for path in paths if not self._is_hidden(path)]
        listed = []
        for path in visible:
            if path in self._known.contents:
                continue
            self._known.contents[path] = None
            if self.real_path(path) in self.snapshot.files:
                listed.append(path)
            elif self.local:
                with contextlib.suppress(UnreadableError):
                    self._known.contents[path] = self.snapshot.read_uncommitted(path)
        for path, content in self.snapshot.read_many(listed) if listed else ():
            self._known.contents[path] = content if isinstance(content, bytes) else None
        return {path: raw for path in visible if (raw := self._known.contents[path]) is not None}


def imported_from(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """Returns these files and all that they import at any depth, as written and as resolved."""
    reader = Reader(snapshot)
    found = follow_imports(paths, reader.imports_in)
    return {*found, *map(reader.real_path, found)}


def cached_imports(cache: Cache, contents: Mapping[str, bytes]) -> dict[str, list[str]]:
    """Returns the paths that each file imports. An unchanged file needs no parser."""
    from memguard.git.blobs import blob_id

    paths = {f"{blob_id(raw)} {path}": path for path, raw in contents.items() if b"@" in raw}

    def compute(keys: list[str]) -> dict[str, list[str]]:
        return {key: imports_in_file(paths[key], contents[paths[key]]) for key in keys}

    stored = cache.get_or_compute("imports", paths, compute) if paths else {}
    return {path: [] for path in contents} | {paths[key]: stored[key] for key in stored}


def imports_in_file(path: str, raw: bytes) -> list[str]:
    """Returns the paths that a file imports. Markdown is parsed only if it may hide an import."""
    text = raw.decode("utf-8-sig", errors="replace")  # A stray byte does not stop a client.
    if not (_IMPORT.search(text) and _MAY_HIDE_AN_IMPORT.search(text)):
        return [found.path for found in _imports_in_text(path, text)]
    from memguard.markdown.document import Document

    try:
        return list(imports(Document(path, text.encode())))
    except UnreadableError:
        return []


def find_imports(document: Document) -> Iterator[Import]:
    """Yields a document's imports of paths inside the repository."""
    if "@" not in document.text:
        return
    from memguard.markdown.spans import Spans

    markdown = document.markdown
    hidden = Spans([*markdown.html, *markdown.indented_code])
    for found in _imports_in_text(document.path, document.text, document.body_offset):
        if found.offset not in markdown.code and found.offset not in hidden:
            yield found


def imports(document: Document) -> Iterator[str]:
    """Yields the paths that a document imports, whether they exist or not."""
    return (found.path for found in find_imports(document))


def written_imports(text: str) -> Iterator[str]:
    """Yields all that looks like an import, wherever it stands and wherever it leads."""
    return map(_without_suffix, _IMPORT.findall(text))


def import_line(path: str, source: str = "CLAUDE.md") -> str:
    """Returns the line with which `source` imports a file."""
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    return "@" + relative.replace(" ", "\\ ")


def _imports_in_text(source: str, text: str, start: int = 0) -> Iterator[Import]:
    for found in _IMPORT.finditer(text, start):
        written = _without_suffix(found[1])
        relative = written.replace("\\ ", " ")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), relative))
        if not (path.startswith(("/", "../")) or written.startswith("~")):
            yield Import(found.start(), written, path)


def _without_suffix(written: str) -> str:
    return written.partition("#")[0].rstrip(_TRAILING_PUNCTUATION)
