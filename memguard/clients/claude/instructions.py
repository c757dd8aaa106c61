"""The files that the client reads at the start, and what their `@` lines import."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

from memguard.basics.errors import UnreadableError
from memguard.clients.claude.imports import IMPORT_HOPS, cached_imports
from memguard.markdown.document import Document
from memguard.repo.snapshot import Snapshot

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")

Reader = Callable[[str], Document | None]


def reader(snapshot: Snapshot, local: bool) -> Reader:
    """A function that reads a file under its real path, and gives None if it cannot.

    With `local`, it also reads what only this clone has.
    """

    def content_of(path: str) -> bytes | None:
        if not local:
            return None if path.endswith(".local.md") else snapshot.read(path)
        content = snapshot.read(path)
        return snapshot.read_uncommitted(path) if content is None else content

    def read(path: str) -> Document | None:
        try:
            content = content_of(path)
            return None if content is None else Document(snapshot.resolve(path) or path, content)
        except UnreadableError:
            return None

    return read


def instruction_files(snapshot: Snapshot, project: str = "") -> list[str]:
    """The files that the client may read when it starts in a folder. Not all of them exist."""
    names = (*CLAUDE_FILES, "AGENTS.md", "CLAUDE.local.md")
    rule_folder = posixpath.join(project, ".claude/rules/")
    rules = [
        path
        for path in snapshot.markdown_files
        if path.startswith(rule_folder) and path.endswith(".md")
    ]
    return [posixpath.join(project, name) for name in names] + rules


def importer(snapshot: Snapshot, store: str, read: Reader) -> str | None:
    """The instruction file through which the client imports a store's index."""
    for project in _projects(store):
        roots = instruction_files(snapshot, project)
        # The client reads AGENTS.md only where there is no CLAUDE.md.
        if any(read(posixpath.join(project, name)) for name in CLAUDE_FILES):
            roots.remove(posixpath.join(project, "AGENTS.md"))
        root = importer_among(snapshot, store, roots, read)
        if root:
            return root
    return None


def importer_among(
    snapshot: Snapshot, store: str, roots: Sequence[str], read: Reader, hops: int = IMPORT_HOPS
) -> str | None:
    """The first of these files that imports a store's index within so many hops."""
    index = posixpath.join(store, "MEMORY.md")
    for root in roots:
        level = {root}
        seen = {root}
        for _ in range(hops):
            documents = filter(None, map(read, level))
            contents = [(document.path, document.raw) for document in documents]
            imported = cached_imports(snapshot.cache, contents)
            level = {snapshot.resolve(path) or path for path in imported} - seen
            seen |= level
            if index in level:
                return root
    return None


def _projects(store: str) -> Iterator[str]:
    """The folders from which someone may start the agent and expect this store."""
    folder = store
    while folder:
        folder = posixpath.dirname(folder)
        if posixpath.basename(folder) != ".claude":
            yield folder
    if not store:
        yield ""
