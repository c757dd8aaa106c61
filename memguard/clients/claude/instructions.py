"""The files that the client reads at the start, and what their `@` lines import."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.excludes import ANY_ROOT, Exclusion, exclusion
from memguard.clients.claude.imports import IMPORT_HOPS, cached_imports, imports
from memguard.errors import UnreadableError
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
PRIVATE_FILE = "CLAUDE.local.md"

Reader = Callable[[str], Document | None]


def reader(snapshot: Snapshot, local: bool) -> Reader:
    """A function that reads a file under its real path, and gives None if it cannot.

    With `local`, it also reads what only this clone has.
    """

    def content_of(path: str) -> bytes | None:
        if not local:
            is_private = path.endswith(".local.md") and not snapshot.files.get(path)
            return None if is_private else snapshot.read(path)
        content = snapshot.read(path)
        return snapshot.read_uncommitted(path) if content is None else content

    def read(path: str) -> Document | None:
        try:
            content = content_of(path)
            return None if content is None else Document(snapshot.resolve(path) or path, content)
        except UnreadableError:
            return None

    return read


def leaving_out(read: Reader, is_excluded: Exclusion) -> Reader:
    """A reader for which the excluded files do not exist."""
    return lambda path: None if is_excluded(path) else read(path)


def shared_exclusion(snapshot: Snapshot, project: str = "") -> Exclusion:
    """What the committed settings exclude, wherever the checkout is."""
    values = client_settings.shared(snapshot, project)
    return exclusion(client_settings.strings(values, "claudeMdExcludes"), ANY_ROOT)


def instruction_files(snapshot: Snapshot, project: str = "") -> list[str]:
    """The files that the client may read when it starts in a folder. Not all of them exist."""
    names = (*CLAUDE_FILES, "AGENTS.md", PRIVATE_FILE)
    rule_folder = posixpath.join(project, ".claude/rules/")
    rules = [
        path
        for path in snapshot.markdown_files
        if path.startswith(rule_folder) and path.endswith(".md")
    ]
    return [posixpath.join(project, name) for name in names] + rules


def file_that_hides_agents_file(read: Reader, project: str = "") -> str | None:
    """The client reads AGENTS.md only in a folder that has no CLAUDE.md of any kind."""
    paths = (posixpath.join(project, name) for name in (*CLAUDE_FILES, PRIVATE_FILE))
    return next(filter(read, paths), None)


def starting_files(snapshot: Snapshot, project: str, read: Reader) -> list[str]:
    """Like `instruction_files`, without an AGENTS.md that is hidden."""
    roots = instruction_files(snapshot, project)
    if file_that_hides_agents_file(read, project):
        roots.remove(posixpath.join(project, "AGENTS.md"))
    return roots


def importer(snapshot: Snapshot, store: str, read: Reader) -> str | None:
    """The instruction file through which the client loads a store's index."""
    for project in projects_of(store):
        root = importer_in(snapshot, store, project, read, shared_exclusion(snapshot, project))
        if root:
            return root
    return None


def importer_in(
    snapshot: Snapshot, store: str, project: str, read: Reader, is_excluded: Exclusion
) -> str | None:
    """The instruction file of one folder that imports the index or, failing that, links to it."""
    index = posixpath.join(store, "MEMORY.md")
    read = leaving_out(read, is_excluded)
    roots = starting_files(snapshot, project, read)
    links = [root for root in roots if root != index and snapshot.resolve(root) == index]
    if not is_excluded(index):
        root = importer_among(snapshot, store, [root for root in roots if root not in links], read)
        if root:
            return root
    # The client excludes a symlink by its own name, and not by that of its target.
    for link in links:
        document = read(link)
        if document and document.path == index:
            return link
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


def with_imports(roots: list[str], read: Reader, hops: int = IMPORT_HOPS) -> list[Document]:
    """These files and what they import. Each loads once, however many files import it."""
    documents: dict[str, Document] = {}
    level = roots
    for _ in range(hops + 1):
        next_level: list[str] = []
        for document in filter(None, map(read, dict.fromkeys(level))):
            if document.path not in documents:
                documents[document.path] = document
                next_level += imports(document)
        level = next_level
    return list(documents.values())


def projects_of(store: str) -> Iterator[str]:
    """The folders from which someone may start the agent and expect this store."""
    folder = store
    while folder:
        folder = posixpath.dirname(folder)
        if posixpath.basename(folder) != ".claude":
            yield folder
    if not store:
        yield ""
