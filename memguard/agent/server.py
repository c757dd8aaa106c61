"""The MCP server. Each call reads the repository anew, as other agents write to it too."""

import contextlib
from collections.abc import Iterator

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memguard import __version__
from memguard.agent import search as searching
from memguard.agent.staleness import out_of_date
from memguard.basics.errors import MemguardError
from memguard.display.quoting import counted, quoted
from memguard.engine import checking, saving
from memguard.engine.project import open_project
from memguard.fixes.new_note import Draft
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.index import wiki_key
from memguard.memory.store import Store
from memguard.repo.scope import open_scope
from memguard.secrets.scan import mask

_INSTRUCTIONS = (
    "The team's memory of this repository. Call start_session first, and read the notes that bear "
    "on your task."
)
_MOST_FILES_LISTED = 100
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


class Memory:
    """Each method is a tool, and its docstring is what the model reads."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def start_session(self) -> str:
        """The index of the team's memory: one line for each note. Call this first."""
        with self._facts() as facts:
            stores = [store for store in facts.stores if not store.is_subagent] or facts.stores
            parts = [_as_loaded(facts, store) for store in stores]
            if facts.others.readable:
                parts.append(_other_memory(facts))
            return mask("\n\n".join(parts))

    def search(self, query: str, limit: int = 10) -> str:
        """Finds notes by words, in any language. [stale] marks one that names what is gone."""
        with self._facts() as facts:
            return searching.as_text(searching.search(facts, query, None, max(limit, 1)))

    def read(self, path: str) -> str:
        """A note's text. `path` is as `search` or the index gives it, or the note's name."""
        with self._facts() as facts:
            document = _find(facts, path)
            findings = out_of_date(facts, [document.path])
            lines = [mask(document.text)]
            if findings:
                lines.append("Parts of this are stale:")
                lines += [f"- {finding.message}" for finding in findings]
            return "\n".join(lines)

    def save(
        self,
        type: str,
        description: str,
        why: str = "",
        how: str = "",
        body: str = "",
        store: str = "",
    ) -> str:
        """Saves one fact as a new note, and lists it in the index.

        `type` is feedback (a rule of conduct), project, reference or user. `description` states the
        fact in one line, `why` what went wrong without it, `how` when to apply it. Never include
        a secret. `store` is needed only where a repository has several memory directories.
        """
        with self._facts() as known:
            if store and store not in known.store_paths:
                raise MemguardError(f"the stores are {', '.join(map(quoted, known.store_paths))}")
            draft = Draft(type, description, why, how, body)
            new = saving.save(draft, store or None, start=known.snapshot.root)
            remarks = (f"{path}: {message}" for path, message in (*new.warnings, *new.notices))
            return "\n".join([f"Saved {new.path}", *remarks])

    @contextlib.contextmanager
    def _facts(self) -> Iterator[Facts]:
        """The repository as it is at this call. Our errors reach the model as the tool's."""
        try:
            yield checking.gather(open_project(open_scope(start=self._folder)))
        except (MemguardError, OSError) as error:
            raise ToolError(str(error)) from error


def serve(folder: str, read_only: bool) -> None:
    memory = Memory(folder)
    server = MCPServer(
        "memguard", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    server.tool(annotations=_READS)(memory.start_session)
    server.tool(annotations=_READS)(memory.search)
    server.tool(annotations=_READS)(memory.read)
    if not read_only:
        server.tool(annotations=_ADDS)(memory.save)
    server.run("stdio")


def _as_loaded(facts: Facts, store: Store) -> str:
    """A store's index, as far as the client would load it."""
    if not (store.index and store.usage):
        return f"{store.path} has no index yet."
    head = f"Contents of {store.index_path}:\n\n"
    if facts.wiring(store).kind == "import":
        return head + store.index.document.body.strip()
    text = head + store.usage.loaded_text
    if store.usage.lost_lines:
        lost = counted(len(store.usage.lost_lines), "more line")
        text += f"\n\n({lost} did not fit; `search` finds their notes.)"
    return text


def _other_memory(facts: Facts) -> str:
    """Only the names: the client has loaded its own instruction files already."""
    paths = list(facts.others.readable)
    lines = ["Other memory, which `read` and `search` take too:", ""]
    lines += [f"- {quoted(path)}" for path in paths[:_MOST_FILES_LISTED]]
    if len(paths) > _MOST_FILES_LISTED:
        lines.append(f"- and {len(paths) - _MOST_FILES_LISTED:,} more")
    return "\n".join(lines)


def _find(facts: Facts, asked: str) -> Document:
    """It looks only among the memory's own files, so that no path leads anywhere else."""
    name = asked.strip().removeprefix("./")
    real_path = facts.snapshot.resolve(name) if name in facts.other_kinds else None
    if real_path in facts.others.readable:
        return facts.others.readable[real_path]
    for store in sorted(facts.stores, key=lambda store: store.is_subagent):
        named = None if "/" in name else store.names.get(wiki_key(name))
        for path in (name, f"{store.path}/{name}", named):
            if path in store.documents:
                return store.documents[path]
    raise MemguardError(f"no store has a note {quoted(asked)}; `search` finds notes")
