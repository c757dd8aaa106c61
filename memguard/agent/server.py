"""The MCP server. Each call reads the repository anew, as other agents write to it too."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memguard import __version__
from memguard.agent import search as searching
from memguard.agent.answers import (
    about_evidence,
    faults_after_writing,
    out_of_date,
    with_confidence,
    with_evidence,
)
from memguard.agent.recall import not_current
from memguard.display.quoting import counted, printable, quoted
from memguard.display.terminal import own_command
from memguard.edit.edits import Edit, Notice
from memguard.edit.notes import Draft, Revision
from memguard.engine import checking, saving, verifying
from memguard.engine.opening import open_repository
from memguard.errors import MemguardError
from memguard.git.scope import open_scope
from memguard.markdown.document import Document
from memguard.memory.index import wiki_key
from memguard.memory.kinds import SKILLS
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.report import due, prompt
from memguard.report.render_context import RenderContext
from memguard.secrets.scan import mask

_MOST_FILES_LISTED = 100

_INSTRUCTIONS = (
    "The team's memory of this repository. Call start_session first, unless you have its index "
    "already, and read the notes that bear on your task. After you have changed code, `check` "
    "tells which notes need fixing."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# The protocol calls every change destructive that does more than add.
_REPLACES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False
)


class Memory:
    """The tools, one in each method. The model reads their docstrings."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def start_session(self) -> str:
        """The index of the team's memory: one line for each note."""
        with self._repo() as repo:
            stores = [store for store in repo.stores if not store.is_subagent] or repo.stores
            parts = [_as_loaded(repo, store) for store in stores]
            if repo.others.readable:
                parts.append(_other_memory(repo))
            return mask("\n\n".join(parts))

    def search(self, query: str, limit: int = 10) -> str:
        """Finds notes by words, in any language.

        [stale] and [likely stale] mark one that names what was removed. One marked [retired] is
        kept as a record, and is not to be followed.
        """
        with self._repo() as repo:
            return searching.as_text(searching.search(repo, query, None, max(limit, 1)))

    def read(self, path: str) -> str:
        """A note's text. `path` is as `search` or the index gives it, or the note's name."""
        with self._repo() as repo:
            document = _find(repo, path)
            findings = out_of_date(repo, [document.path])
            lines = [mask(document.text)]
            if findings:
                is_sure = any(not finding.is_only_likely for finding in findings)
                lines.append(f"Parts of this are {'stale' if is_sure else 'likely stale'}:")
                lines += [f"- {with_confidence(finding)}" for finding in findings]
            lines += about_evidence(repo, [document.path])
            if document.path in not_current(repo):
                lines.append("This is retired: it is kept as a record, and is not to be followed.")
            return "\n".join(lines)

    def check(self, path: str = "", since: str = "") -> str:
        """What is wrong in the memory, with the evidence and the way to fix each fault.

        `path` narrows it to one note, as `read` takes it, or to one memory directory. With `since`,
        a commit or branch, it tells what the changes since then have caused: "HEAD" stands for the
        work that is not committed.
        """
        with self._repo() as known:
            report = checking.check(_narrowed(known, path, since))
            text = prompt.render(report, RenderContext(memguard=own_command()))
            asked = list(filter(report.repo.is_asked_about, report.repo.documents_by_path))
            return "\n".join([text, *about_evidence(report.repo, [] if since else asked)])

    def verify(self, path: str = "", since: str = "", limit: int = 10) -> str:
        """The statements that nobody has checked against the code, or whose evidence has changed.

        It says how to check them. The tools `confirm` and `retire` stand for the commands that it
        names. `path` and `since` narrow it as they do `check`. `limit` counts documents.
        """
        with self._repo() as known:
            repo = _narrowed(known, path, since, index_is_a_file=True)
            context = RenderContext(memguard=own_command())
            return due.as_prompt(repo, verifying.list_due(repo), max(limit, 1), context)

    def confirm(
        self, path: str, cite: Sequence[str] = (), unchecked: Sequence[int] = (), only: bool = False
    ) -> str:
        """Records that you have checked a whole document against the code, and that it is true.

        `path` is as `read` takes it. Each `cite` is "LINE=PATH:START-END": a line of the document,
        and the fewest lines of a tracked file that would change if it became false. A preference
        needs none. `unchecked` has the lines that you could not check. With `only`, just the
        cited lines are recorded.
        """
        with self._repo() as known:
            document = _path_to_change(known, path)
            edits, notices = verifying.confirm(
                document, cite, unchecked, only=only, start=known.snapshot.root
            )
            return "\n".join(_remarks(edits, notices)) or "Its record is up to date."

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
        with self._repo() as known:
            if store and store not in known.store_paths:
                raise MemguardError(f"the stores are {', '.join(map(quoted, known.store_paths))}")
            draft = Draft(type, description, why, how, body)
            new = saving.save(draft, store or None, start=known.snapshot.root)
            remarks = _remarks([], [*new.warnings, *new.notices])
            return "\n".join([f"Saved {new.path}", *remarks, *self._findings_of(new.path)])

    def update(self, path: str, description: str = "", body: str = "", summary: str = "") -> str:
        """Corrects a note in place. `path` is as `read` takes it. What you leave out stays.

        `description` states the fact in one line. `body` replaces all the text below the front
        matter, so repeat the **Why:** and **How to apply:** that still hold. `summary` is what the
        index says after the note's link; by default a new description becomes that. Never include
        a secret.
        """
        with self._repo() as known:
            note = _path_to_change(known, path)
            revision = Revision(description, body, summary)
            edits, notices = saving.update(note, revision, start=known.snapshot.root)
            outcome = f"Updated {printable(note)}" if edits else f"{printable(note)} is unchanged"
            return "\n".join([outcome, *_remarks(edits, notices), *self._findings_of(note)])

    def retire(self, path: str, newer: str = "") -> str:
        """Archives a note that no longer holds, and takes it out of the index. Its text is kept.

        `path` is as `read` takes it. `newer` is the note that replaces it, for links to follow.
        """
        with self._repo() as known:
            note = _path_to_change(known, path)
            successor = _path_to_change(known, newer) if newer else None
            retired = saving.retire([note], successor, start=known.snapshot.root)
            return "\n".join(_remarks(retired.edits, retired.notices))

    def _findings_of(self, path: str) -> list[str]:
        with self._repo() as repo:
            findings = faults_after_writing(repo, path, only_new=False)
        return ["Findings:", *with_evidence(findings, repo)] if findings else []

    @contextlib.contextmanager
    def _repo(self) -> Iterator[Repository]:
        """The repository as it is at this call. Our errors reach the model as the tool's."""
        try:
            yield open_repository(open_scope(start=self._folder))
        except (MemguardError, OSError) as error:
            raise ToolError(str(error)) from error


def _narrowed(repo: Repository, path: str, since: str, index_is_a_file: bool = False) -> Repository:
    """Opens only a note or a memory directory, and with `since` compares it with that revision."""
    paths = []
    if path:
        folder = path.strip().rstrip("/")
        paths = [folder if folder in repo.store_paths else _find(repo, path).path]
    return open_repository(
        open_scope(
            paths, since=since or None, start=repo.snapshot.root, index_is_a_file=index_is_a_file
        )
    )


def _remarks(edits: Iterable[Edit], notices: Iterable[Notice]) -> list[str]:
    lines = [f"{printable(edit.path)}: {done}" for edit in edits for done in edit.messages]
    return lines + [f"{printable(notice.path)}: {notice.message}" for notice in notices]


def _as_loaded(repo: Repository, store: Store) -> str:
    """Returns a store's index, as far as the client would load it."""
    if reason := store.unreadable.get(store.index_path):
        return f"{store.index_path} cannot be read: {reason}"
    if not (store.index and store.usage):
        return f"{store.path} has no index yet."
    head = f"Contents of {store.index_path}:\n\n"
    if repo.loading(store).kind == "import":
        return head + store.index.document.body.strip()
    text = head + store.usage.loaded_text
    if store.usage.lost_lines:
        lost = counted(len(store.usage.lost_lines), "more line")
        text += f"\n\n({lost} did not fit; `search` finds their notes.)"
    return text


def _other_memory(repo: Repository) -> str:
    """Lists the other memory by name: the client has loaded its own instruction files already."""
    paths = sorted(repo.others.readable, key=lambda path: repo.kind_of(path) == SKILLS)
    lines = ["Other memory, which `read` and `search` take too:", ""]
    lines += [f"- {quoted(path)}" for path in paths[:_MOST_FILES_LISTED]]
    if len(paths) > _MOST_FILES_LISTED:
        lines.append(f"- and {len(paths) - _MOST_FILES_LISTED:,} more")
    return "\n".join(lines)


def _path_to_change(repo: Repository, asked: str) -> str:
    """Returns a note's path. As on the command line, a name that two stores have is refused."""
    _find(repo, asked)  # It refuses all that is not memory, in words that suit an agent.
    return _find(repo, saving.file_named(repo, asked.strip(), repo.snapshot.root)).path


def _find(repo: Repository, asked: str) -> Document:
    """Returns the document of that path or name. No path leads outside the memory."""
    name = asked.strip().removeprefix("./")
    real_path = repo.snapshot.resolve(name) if name in repo.other_kinds else None
    if real_path in repo.others.readable:
        return repo.others.readable[real_path]
    for store in sorted(repo.stores, key=lambda store: store.is_subagent):
        named = None if "/" in name else store.names.get(wiki_key(name))
        for path in (name, f"{store.path}/{name}", named):
            if path in store.documents:
                return store.documents[path]
    for path, reason in searching.unreadable(repo).items():
        if f"/{path}".endswith((f"/{name}", f"/{name}.md")):
            raise MemguardError(f"{quoted(path)} cannot be read: {reason}")
    raise MemguardError(f"no store has a note {quoted(asked)}; `search` finds notes")


def serve_nothing() -> None:
    """Runs a server without tools, as a client would report one that exits as broken."""
    MCPServer("memguard", version=__version__, log_level="WARNING").run("stdio")


def serve(folder: str, read_only: bool) -> None:
    """Runs the server on standard input and output."""
    memory = Memory(folder)
    server = MCPServer(
        "memguard", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    server.tool(annotations=_READS)(memory.start_session)
    server.tool(annotations=_READS)(memory.search)
    server.tool(annotations=_READS)(memory.read)
    server.tool(annotations=_READS)(memory.check)
    server.tool(annotations=_READS)(memory.verify)
    if not read_only:
        server.tool(annotations=_ADDS)(memory.save)
        server.tool(annotations=_REPLACES)(memory.update)
        server.tool(annotations=_REPLACES)(memory.retire)
        server.tool(annotations=_REPLACES)(memory.confirm)
    server.run("stdio")
