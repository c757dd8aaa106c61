"""Whether the client loads a store, and how. docs/budget.md has the table."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from memguard.errors import UnreadableError
from memguard.repo.snapshot import Snapshot
from memguard.store.document import Document
from memguard.store.markdown import Spans
from memguard.store.store import Store

IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?:^|(?<=[\s*_]))@((?:[^\s\\]|\\ )+)")

Reader = Callable[[str], Document | None]


class Wiring(NamedTuple):
    kind: Literal["none", "import", "auto", "unknown"]
    is_committed: bool = False  # it holds in every clone
    source: str = ""  # the file that does it


def find_wiring(snapshot: Snapshot, store: Store) -> Wiring:
    committed, local = _reader(snapshot, local=False), _reader(snapshot, local=True)
    if source := _importer(snapshot, store, committed):
        return Wiring("import", True, source)
    if store.is_subagent:
        source = _agent_file(snapshot, store, local)
        return Wiring("auto", True, source) if source else Wiring("none")
    if source := _importer(snapshot, store, local):
        return Wiring("import", False, source)
    if source := _setting(snapshot, store, local):
        return Wiring("auto", False, source)
    is_unknown = snapshot.git is None or f"/{store.path}".endswith("/.agents/memory")
    return Wiring("unknown" if is_unknown else "none")


def _reader(snapshot: Snapshot, local: bool) -> Reader:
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


def _projects(store: Store) -> Iterator[str]:
    """The folders from which someone may start the agent and expect this store."""
    folder = store.path
    while folder:
        folder = posixpath.dirname(folder)
        if posixpath.basename(folder) != ".claude":
            yield folder
    if not store.path:
        yield ""


def _importer(snapshot: Snapshot, store: Store, read: Reader) -> str | None:
    for project in _projects(store):
        names = ("CLAUDE.md", ".claude/CLAUDE.md")
        roots = [posixpath.join(project, name) for name in names]
        if not any(map(read, roots)):
            roots = [posixpath.join(project, "AGENTS.md")]
        rules = posixpath.join(project, ".claude/rules/")
        roots += [path for path in snapshot.files if path.startswith(rules) and path[-3:] == ".md"]
        for root in [*roots, posixpath.join(project, "CLAUDE.local.md")]:
            level, seen = {root}, {root}
            for _ in range(IMPORT_HOPS):
                documents = filter(None, map(read, level))
                found = (path for document in documents for path in _imports(document))
                level = {snapshot.resolve(path) or path for path in found} - seen
                seen |= level
                if store.index_path in level:
                    return root
    return None


def _imports(document: Document) -> Iterator[str]:
    for found in _IMPORT.finditer(document.text, document.body_offset):
        markdown = document.markdown
        hidden = Spans([*markdown.html, *markdown.indented_code])
        if found.start() not in markdown.code and found.start() not in hidden:
            written = found[1].replace("\\ ", " ").partition("#")[0].rstrip("*_.,")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), written))
            if not path.startswith(("/", "../")):
                yield path


def _agent_file(snapshot: Snapshot, store: Store, read: Reader) -> str | None:
    project, _, name = store.path.rpartition("/agent-memory/")
    for path in snapshot.files:
        if path.startswith(f"{project}/agents/") and path.endswith(".md"):
            document = read(path)
            matter = document.front_matter if document else None
            agent = matter and (matter.text("name") or posixpath.basename(path)[:-3])
            if matter and agent == name and matter.text("memory") == "project":
                return path
    return None


def _setting(snapshot: Snapshot, store: Store, read: Reader) -> str | None:
    here = os.path.realpath(os.path.join(snapshot.root, store.path))
    for name in (".claude/settings.local.json", ".claude/settings.json"):
        folder = _json(read(name)).get("autoMemoryDirectory")
        if isinstance(folder, str) and os.path.isabs(folder := os.path.expanduser(folder)):
            return name if os.path.realpath(folder) == here else None
    return None


def _json(document: Document | None) -> dict[str, Any]:
    try:
        values = json.loads(document.text) if document else None
    except ValueError:
        return {}
    return values if isinstance(values, dict) else {}
