"""Claude Code, as recorded. It alone loads stores; `claude/` has that, and its settings."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from memguard.clients.client import Client, LoadedFile, LoadProblem, RuleFolder, name_below
from memguard.clients.imports import Reader, import_line, imported_from
from memguard.display.quoting import quoted
from memguard.places import ENDINGS
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.clients.listing import Entry
    from memguard.git.change import Change
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
PRIVATE_FILE = "CLAUDE.local.md"
FALLBACK_FILE = "AGENTS.md"  # It is read only in a folder that has none of the files above.
IMPORT_HOPS = 4
# "Read the nearest AGENTS.md" sends the model to the files that the client skips.
_POINTS_TO_ALL = regex(
    r"(?i)\b(?:nearest|closest|nested|child|local|scoped|(?:its|their) own|each|per-\w+|sub-?\w+)\b"
    r".{0,30}AGENTS\.md"
)
_RULES = RuleFolder(".claude/rules", ending=".md", globs_key="paths")


class ClaudeCode(Client):
    name = "Claude Code"
    instruction_files = CLAUDE_FILES
    rule_folders = (_RULES,)
    skill_folders = (".claude/skills",)
    command_folders = (".claude/commands",)
    subagent_folders = (".claude/agents",)
    private_files = (PRIVATE_FILE,)
    store_parent = ".claude"
    import_hops = IMPORT_HOPS
    has_strict_imports = True
    is_recorded = True

    def starting_files(self, reader: Reader) -> list[str]:
        own_files = CLAUDE_FILES if file_that_hides_fallback(reader) else [FALLBACK_FILE]
        return [*own_files, *self.always_loaded_rules(reader), PRIVATE_FILE]

    def loaded_files(self, reader: Reader) -> list[LoadedFile]:
        from memguard.clients.claude import settings

        snapshot = reader.snapshot
        reader = reader.skipping(settings.project_exclusion(snapshot, local=reader.local))
        rules = reader.documents(self.always_loaded_rules(reader))
        remarks = {rule.path: _why_it_is_not_limited(rule) for rule in rules}
        for path in snapshot.symlinks.intersection(self.starting_files(reader)):
            if not _RULES.holds(path) and reader.exists(path):
                remarks[reader.real_path(path)] = f"through the symlink {path}"
        return [
            file._replace(remark=file.remark or remarks.get(file.path, ""))
            for file in super().loaded_files(reader)
        ]

    def entry_of(self, snapshot: Snapshot, path: str, document: Document) -> Entry | None:
        from memguard.clients.claude import skills

        if name := name_below(self.skill_folders, path):
            return skills.skill_entry(snapshot, path, name, document)
        if name := name_below(self.command_folders, path):
            return skills.callable_entry(name.removesuffix(".md").replace("/", ":"), document)
        return skills.subagent_entry(document) if name_below(self.subagent_folders, path) else None

    def load_problems(
        self, snapshot: Snapshot, documents: Sequence[Document], change: Change | None
    ) -> Iterator[LoadProblem]:
        too_deep, hidden = _beyond_the_last_hop(snapshot), _hidden_in_packages(snapshot)
        for path in (document.path for document in documents):
            if path in too_deep:
                message = (
                    f"Claude Code follows {IMPORT_HOPS} imports in a row, and it takes one more to "
                    "reach this file, so it never loads"
                )
                yield LoadProblem(path, "hops", message, "import it from a file higher up")
            elif path in hidden:
                message = f"Claude Code does not read it, as there is a {quoted(hidden[path])}"
                beside = quoted(posixpath.join(posixpath.dirname(path), CLAUDE_FILES[0]))
                remedy = f"add {beside} with the line `@{FALLBACK_FILE}`"
                yield LoadProblem(path, "hidden", message, remedy, unless_named=True)
            elif path in CLAUDE_FILES and change and _newly_hides_fallback(snapshot, change):
                message = f"with this file here, Claude Code stops reading `{FALLBACK_FILE}`"
                remedy = f"add the line `{import_line(FALLBACK_FILE, path)}`"
                yield LoadProblem(path, "hides", message, remedy)

    def affected_by(
        self,
        snapshot: Snapshot,
        touched: set[str],
        stores: Sequence[str],
        documents: Collection[str],
    ) -> set[str]:
        affected: set[str] = set()
        if stores and _may_change_what_loads(snapshot, touched):
            affected.update(stores)
        if any(path.endswith(ENDINGS) for path in touched):
            unread = _beyond_the_last_hop(snapshot).union(_hidden_in_packages(snapshot))
            affected.update(unread.intersection(documents))
        return affected


def is_read_at_the_start(path: str) -> bool:
    """Whether the client may read this file when it starts in some folder."""
    is_named = path.rpartition("/")[2] in ("CLAUDE.md", PRIVATE_FILE, FALLBACK_FILE)
    return is_named or (_RULES.holds(path) and path.endswith(_RULES.ending))


def instruction_files(snapshot: Snapshot, folder: str = "") -> list[str]:
    """Returns the files that the client may read in a folder. Some may not exist."""
    names = (*CLAUDE_FILES, FALLBACK_FILE, PRIVATE_FILE)
    return [posixpath.join(folder, name) for name in names] + _RULES.files(snapshot, folder)


def visible_files(reader: Reader, folder: str = "") -> list[str]:
    """Returns the instruction files of a folder, without an AGENTS.md that another one hides."""
    paths = instruction_files(reader.snapshot, folder)
    if file_that_hides_fallback(reader, folder):
        paths.remove(posixpath.join(folder, FALLBACK_FILE))
    return paths


def file_that_hides_fallback(reader: Reader, folder: str = "") -> str | None:
    """Returns the file because of which the client does not read a folder's AGENTS.md."""
    paths = (posixpath.join(folder, name) for name in (*CLAUDE_FILES, PRIVATE_FILE))
    return next(filter(reader.exists, paths), None)


def file_that_loads(reader: Reader, path: str, folder: str = "") -> str | None:
    """Returns the instruction file of a folder that imports a path or, failing that, links it."""
    roots = visible_files(reader, folder)
    links = [root for root in roots if root != path and reader.real_path(root) == path]
    importer = reader.importer([root for root in roots if root not in links], path, IMPORT_HOPS)
    return importer or next(filter(reader.exists, links), None)


def imported_files(snapshot: Snapshot) -> set[str]:
    """Returns the client's instruction files, and every path that they import at any depth."""
    return imported_from(snapshot, filter(is_read_at_the_start, snapshot.markdown_files))


def _may_change_what_loads(snapshot: Snapshot, touched: set[str]) -> bool:
    if any(is_read_at_the_start(path) or ".claude" in path.split("/") for path in touched):
        return True
    return not touched.isdisjoint(imported_files(snapshot))


def _beyond_the_last_hop(snapshot: Snapshot) -> set[str]:
    """Returns the first files that the client misses, as the shortest way to them is too long."""
    reader = Reader(snapshot)
    roots = map(reader.real_path, filter(is_read_at_the_start, snapshot.markdown_files))
    distances = reader.follow(roots, IMPORT_HOPS + 1)
    return {path for path, distance in distances.items() if distance > IMPORT_HOPS}


def fallbacks_in_packages(snapshot: Snapshot) -> list[str]:
    """Returns each AGENTS.md below the root that has no CLAUDE.md beside it."""
    reader = Reader(snapshot)
    paths = [path for path in snapshot.markdown_files if path.endswith(f"/{FALLBACK_FILE}")]
    return [path for path in paths if not file_that_hides_fallback(reader, posixpath.dirname(path))]


def _hidden_in_packages(snapshot: Snapshot) -> dict[str, str]:
    """Returns those that the client never reads, each with the root's file that is the cause."""
    cause = file_that_hides_fallback(Reader(snapshot))
    paths = fallbacks_in_packages(snapshot) if cause else []
    if not (cause and paths):
        return {}
    roots = filter(is_read_at_the_start, snapshot.markdown_files)
    own = [root for root in roots if posixpath.basename(root) != FALLBACK_FILE]
    loaded = imported_from(snapshot, own)
    if any(_POINTS_TO_ALL.search(file.text) for file in Reader(snapshot).documents(loaded)):
        return {}
    # One in a tool's own folder, such as `.github`, is not meant for a package.
    return {path: cause for path in paths if path not in loaded and "/." not in f"/{path}"}


def _newly_hides_fallback(snapshot: Snapshot, change: Change) -> bool:
    """Whether a change adds the first CLAUDE.md. Many teams keep two different files on purpose."""
    for parent in change.parents:
        if any(map(parent.exists, CLAUDE_FILES)) or not parent.exists(FALLBACK_FILE):
            return False
    if not snapshot.exists(FALLBACK_FILE):
        return False
    return snapshot.resolve(FALLBACK_FILE) not in imported_from(snapshot, CLAUDE_FILES)


def _why_it_is_not_limited(rule: Document) -> str:
    matter = rule.front_matter
    if matter and matter.problem:
        return "its front matter is not valid YAML"
    if matter and matter.get("globs"):
        return "`globs` does not limit it; `paths` would"
    return ""
