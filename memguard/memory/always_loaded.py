"""What is in an agent's context at the start of every conversation at the top of the repository."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.clients import codex
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.excludes import exclusion
from memguard.clients.claude.instructions import (
    CLAUDE_FILES,
    PRIVATE_FILE,
    Reader,
    leaving_out,
    reader,
    shared_exclusion,
    with_imports,
)
from memguard.clients.rule_files import (
    CLAUDE_RULES,
    RULE_FOLDERS,
    RuleFolder,
    always_loads,
    covers_every_file,
)
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.kinds.catalog import kinds_in
from memguard.memory.repository import Repository
from memguard.places import INSTRUCTION_FILES

_GEMINI_HOPS = 5
_CLAUDE_FILE_BYTES = 4 * 2**20  # Of a larger file, Claude Code loads nothing.


class LoadedFile(NamedTuple):
    path: str
    size: int  # In bytes.
    loaded_bytes: int  # It is less than `size` where the client cuts the file.
    remark: str = ""  # Why it loads, where that may surprise.


def by_client(repo: Repository) -> dict[str, list[LoadedFile]]:
    """The files of each client whose loading has been recorded, in the order of their loading."""
    by_codex = [
        LoadedFile(reading.path, len(reading.content), reading.loaded_bytes)
        for reading in codex.readings(repo.snapshot)
    ]
    return {"Claude Code": _by_claude(repo), "Codex": by_codex}


def total_bytes(files: Iterable[LoadedFile]) -> int:
    return sum(file.loaded_bytes for file in files)


def by_any_client(repo: Repository) -> dict[str, Document]:
    """Every document that some client always loads, by its real path.

    Each index counts, as a setting that only someone's own clone has may load it.
    """
    read = reader(repo.snapshot, local=False)
    paths = [file.path for files in by_client(repo).values() for file in files]
    paths += [store.index_path for store in repo.stores]
    paths += INSTRUCTION_FILES
    for rules, document in _rules(repo, RULE_FOLDERS, read):
        if always_loads(rules, document) or covers_every_file(rules, document):
            paths.append(document.path)
    documents = [*filter(None, map(read, paths)), *with_imports(["GEMINI.md"], read, _GEMINI_HOPS)]
    return {document.path: document for document in documents}


def _by_claude(repo: Repository) -> list[LoadedFile]:
    # A change is compared between commits, so what only this clone has must not count there.
    is_local = repo.snapshot.is_local and repo.change is None
    snapshot = repo.snapshot
    is_excluded = shared_exclusion(snapshot)
    if is_local:
        patterns = client_settings.excludes(snapshot)
        is_excluded = exclusion(patterns, snapshot.root)
    read = leaving_out(reader(snapshot, local=is_local), is_excluded)
    roots = [path for path in CLAUDE_FILES if snapshot.exists(path) or read(path)]
    if all(map(is_excluded, roots)) and not read(PRIVATE_FILE):
        roots = ["AGENTS.md"]
    roots = [path for path in roots if not is_excluded(path)]
    files = list(_too_odd_to_parse(snapshot, [path for path in roots if not read(path)]))
    remarks = {
        snapshot.resolve(path): f"through the symlink {path}"
        for path in roots
        if path in snapshot.symlinks
    }
    for rules, document in _rules(repo, [CLAUDE_RULES], read):
        if always_loads(rules, document):
            roots.append(document.path)
            remarks.setdefault(document.path, _why_it_is_not_limited(document))
    for document in with_imports([*roots, PRIVATE_FILE], read):
        size = len(document.raw)
        files.append(LoadedFile(document.path, size, size, remarks.get(document.path, "")))
    for store in repo.stores:
        is_own_memory = is_local and not store.is_subagent and repo.wiring(store).kind == "auto"
        if is_own_memory and store.index and store.usage:
            size = len(store.index.document.raw)
            loaded_bytes = len(store.usage.loaded_text.encode()) if store.usage.is_over else size
            files.append(LoadedFile(store.index_path, size, loaded_bytes))
    return files


def _too_odd_to_parse(snapshot: Snapshot, paths: list[str]) -> Iterator[LoadedFile]:
    """The client loads a file that is too large for memguard, or not UTF-8."""
    for path, content in snapshot.read_many(filter(snapshot.exists, paths), _CLAUDE_FILE_BYTES):
        if isinstance(content, bytes):
            yield LoadedFile(path, len(content), len(content), "its imports are not counted")


def _why_it_is_not_limited(rule: Document) -> str:
    matter = rule.front_matter
    if matter and matter.problem:
        return "its front matter is not valid YAML"
    if matter and matter.get("globs"):
        return "`globs` does not limit it; `paths` would"
    return ""


def _rules(
    repo: Repository, folders: Iterable[RuleFolder], read: Reader
) -> Iterator[tuple[RuleFolder, Document]]:
    """The rule files that the clients read in these folders at the top of the repository."""
    paths = sorted(kinds_in(repo.snapshot))
    for rules in folders:
        for path in paths:
            is_a_rule = path.startswith(f"{rules.folder}/") and path.endswith(rules.ending)
            document = read(path) if is_a_rule else None
            if document:
                yield rules, document
