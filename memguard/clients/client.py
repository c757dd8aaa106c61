"""The interface of a client: where its files are, what it loads, and what it skips."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memguard import limits
from memguard.clients.imports import Reader, import_line

if TYPE_CHECKING:
    from memguard.clients.listing import Entry
    from memguard.git.change import Change
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

EVERY_FILE = ("*", "**", "**/*")
_MAX_GLOBS = 200


class RuleFolder(NamedTuple):
    """A folder of rule files, whose front matter says when each one loads."""

    path: str
    ending: str  # The client skips a file whose name ends otherwise.
    globs_key: str  # In the front matter, it limits a rule to some files.
    # The field that decides whether a rule always loads, and the values with which it does.
    # Without one, a rule always loads unless it has globs.
    always: tuple[str, tuple[str, ...]] | None = None
    other_endings: tuple[str, ...] = ()  # The client reads these too.
    other_folders: tuple[str, ...] = ()  # These subfolders hold something else than rules.
    can_be_off: bool = False  # An empty list of globs turns a rule off.

    def holds(self, path: str) -> bool:
        """Whether a path is in this folder, in any package."""
        _, folder, inside = f"/{path}".partition(f"/{self.path}/")
        return bool(folder) and inside.partition("/")[0] not in self.other_folders

    def reads(self, path: str) -> bool:
        """Whether a path in it has a name that the client reads."""
        return self.holds(path) and path.endswith((self.ending, *self.other_endings))

    def skips(self, path: str) -> bool:
        """Whether a file in it looks like a rule, but has a name that the client does not read."""
        return not self.reads(path) and "readme" not in posixpath.basename(path).lower()

    def files(self, snapshot: Snapshot, package: str = "") -> list[str]:
        """Returns the rules that the client finds in a package, also through symlinked folders."""
        folder = posixpath.join(package, self.path)
        links = [link for link in snapshot.symlinks if link.startswith(f"{folder}/")]
        is_markdown = self.ending.endswith(".md") and not self.other_endings
        listed = snapshot.markdown_files if is_markdown else snapshot.files
        found = []
        for name in (folder, *links):
            real = f"{snapshot.resolve(name)}/"
            found += [f"{name}/{path[len(real) :]}" for path in listed if path.startswith(real)]
        return sorted(filter(self.reads, found))

    def always_loads(self, rule: Document) -> bool:
        """Whether the client loads a rule into every conversation."""
        matter = rule.front_matter
        if self.always:
            key, values = self.always
            return (matter.text(key).lower() if matter else "") in values
        # Front matter that the client cannot parse limits nothing.
        if matter is None or matter.problem:
            return True
        globs = matter.get(self.globs_key)
        return not globs and not (self.can_be_off and globs == [])

    def globs(self, rule: Document) -> list[str]:
        """Returns a rule's globs, which may be a list or one line with commas."""
        value = rule.front_matter.get(self.globs_key) if rule.front_matter else None
        globs: list[str] = []
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str):
                continue
            # Front matter is often not YAML, and then a list comes as it was typed.
            text = item[1:-1] if item.startswith("[") and item.endswith("]") else item
            # A comma between braces does not end a glob.
            for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", text):
                globs += expand_braces(glob.strip(" \"'").removeprefix("./"))
        return [glob for glob in globs if glob and not glob.startswith("!")][:_MAX_GLOBS]


class LoadedFile(NamedTuple):
    path: str
    size: int  # In bytes.
    loaded_bytes: int  # It is less than `size` where the client truncates the file.
    remark: str = ""  # Why it loads, where that may surprise.


class Reading(NamedTuple):
    """One file, as a client with a load limit reads it."""

    path: str  # A symlink is paid for under its own path.
    content: bytes
    loaded_bytes: int
    bytes_before: int  # What the files that load earlier have used of the limit.
    limit: int

    @property
    def lost(self) -> bytes:
        """What lies beyond the load limit. White space alone is no loss."""
        rest = self.content[self.loaded_bytes :]
        return rest if rest.decode(errors="replace").strip() else b""


class LoadProblem(NamedTuple):
    """A file that does not load, or that keeps another from loading."""

    path: str
    subject: str  # It tells two problems of one file apart.
    message: str
    remedy: str
    line: int | None = None
    unless_named: bool = False  # It is no problem if other instructions lead the agent to the file.


class Client:
    """An agent's program. A subclass sets the attributes, and overrides what it does otherwise.

    Every commit imports every client, so its module does no work at import.
    """

    name: str
    # Its files and folders, from the repository root or from any package.
    instruction_files: tuple[str, ...] = ()
    rule_folders: tuple[RuleFolder, ...] = ()
    # The model gets a listing of what is in these, and reads a file only when it is used.
    skill_folders: tuple[str, ...] = ()  # Each skill is a folder there, with a SKILL.md.
    command_folders: tuple[str, ...] = ()  # Each file is a prompt that `/NAME` calls.
    subagent_folders: tuple[str, ...] = ()
    private_files: tuple[str, ...] = ()  # They are memory only once git has them.
    pointer_files: tuple[str, ...] = ()  # Settings that can name any file as instructions.
    store_parent = ""  # The folder that holds its store, if it keeps one.

    import_hops = 0  # How many `@` imports in a row it follows.
    has_strict_imports = False  # Every version of it follows them, and only from the file's folder.
    max_file_bytes = 4 * 2**20  # Of a larger file, nothing counts as loaded.
    how_to_raise_limit = ""  # For a client that overrides `reading_of`.
    # Whether its loading was recorded from the real program. Only then are its sizes reported.
    is_recorded = False

    def owns(self, path: str) -> bool:
        """Whether a path is one of its instruction files or lies among its rules."""
        is_named = any(f"/{path}".endswith(f"/{name}") for name in self.instruction_files)
        return is_named or any(folder.holds(path) for folder in self.rule_folders)

    def configured_names(self, snapshot: Snapshot) -> list[str]:
        """Returns further names of instruction files, which the repository's settings give."""
        return []

    def import_line(self, path: str, source: str) -> str:
        """Returns the line with which `source` imports a file."""
        return import_line(path, source)

    def starting_files(self, reader: Reader) -> list[str]:
        """Returns the files that it always reads at the repository root. Some may not exist."""
        return [*self.instruction_files, *self.always_loaded_rules(reader)]

    def always_loaded_rules(self, reader: Reader) -> list[str]:
        return [
            path
            for folder in self.rule_folders
            for path in folder.files(reader.snapshot)
            if (rule := reader.document(path)) and folder.always_loads(rule)
        ]

    def loaded_files(self, reader: Reader) -> list[LoadedFile]:
        """Returns what is in context at the start of every conversation, in loading order."""
        roots = self.starting_files(reader)
        # It also loads a file that is too large for memguard, or not UTF-8.
        unparsed = [path for path in roots if reader.exists(path) and not reader.document(path)]
        files = []
        for path, raw in reader.snapshot.read_many(unparsed, self.max_file_bytes):
            if isinstance(raw, bytes):
                remark = "its imports are not counted" if len(raw) > limits.FILE_BYTES else ""
                files.append(LoadedFile(path, len(raw), len(raw), remark))
        for document in reader.documents(reader.follow(roots, self.import_hops)):
            files.append(LoadedFile(document.path, len(document.raw), len(document.raw)))
        return files

    def entry_of(self, snapshot: Snapshot, path: str, document: Document) -> Entry | None:
        """Returns how it lists a skill, command or subagent that it finds at a path, if known."""
        return None

    def reading_of(self, snapshot: Snapshot, path: str) -> Reading | None:
        """Returns how much of a file fits its load limit, or None if no limit applies to it."""
        return None

    def load_problems(
        self, snapshot: Snapshot, documents: Sequence[Document], change: Change | None
    ) -> Iterator[LoadProblem]:
        """Yields what keeps these documents from loading, besides a rule's name and globs."""
        return iter(())

    def affected_by(
        self,
        snapshot: Snapshot,
        touched: set[str],
        stores: Sequence[str],
        documents: Collection[str],
    ) -> set[str]:
        """Returns the stores and documents whose loading may depend on the touched paths.

        It must cover all that `reading_of` and `load_problems` read, or a commit is not checked.
        """
        return set()


def name_below(folders: Sequence[str], path: str) -> str:
    """Returns the rest of a path that lies in one of these folders, in any package, or ""."""
    return max((f"/{path}".partition(f"/{folder}/")[2] for folder in folders), key=len)


def expand_braces(glob: str) -> list[str]:
    """Returns a glob for each alternative in one such as `*.{ts,tsx}`."""
    done: list[str] = []
    pending = [glob]
    while pending and len(done) < _MAX_GLOBS:
        glob = pending.pop()
        braces = re.search(r"\{([^{}]*)\}", glob)
        if braces is None:
            done.append(glob)
            continue
        for alternative in reversed(braces[1].split(",")):
            pending.append(glob[: braces.start()] + alternative.strip() + glob[braces.end() :])
    return done
