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
    """With `local`, it also reads what only this clone has."""

    def read(path: str) -> Document | None:
        try:
            is_shared = snapshot.exists(path) and not path.endswith(".local.md")
            raw = snapshot.read(path) if is_shared or local else None
            if raw is None and local:
                raw = snapshot.read_uncommitted(path)
            return None if raw is None else Document(snapshot.resolve(path) or path, raw)
        except UnreadableError:
            return None

    return read


def instruction_files(snapshot: Snapshot, project: str = "") -> list[str]:
    """Those that may exist for an agent that starts in a folder."""
    rules = posixpath.join(project, ".claude/rules/")
    names = (*CLAUDE_FILES, "AGENTS.md", "CLAUDE.local.md")
    found = [
        path for path in snapshot.markdown_files if path.startswith(rules) and path.endswith(".md")
    ]
    return [posixpath.join(project, name) for name in names] + found


def importer(snapshot: Snapshot, store: str, read: Reader) -> str | None:
    """The instruction file through which the client imports a store's index."""
    for project in _projects(store):
        roots = instruction_files(snapshot, project)
        if any(map(read, roots[: len(CLAUDE_FILES)])):
            roots.remove(posixpath.join(project, "AGENTS.md"))
        if root := importer_among(snapshot, store, roots, read):
            return root
    return None


def importer_among(
    snapshot: Snapshot, store: str, roots: Sequence[str], read: Reader, hops: int = IMPORT_HOPS
) -> str | None:
    for root in roots:
        level, seen = {root}, {root}
        for _ in range(hops):
            documents = filter(None, map(read, level))
            contents = [(document.path, document.raw) for document in documents]
            found = cached_imports(snapshot.cache, contents)
            level = {snapshot.resolve(path) or path for path in found} - seen
            seen |= level
            if posixpath.join(store, "MEMORY.md") in level:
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
