"""Instruction files that another file hides, or that lie too many imports deep."""

import posixpath
from collections.abc import Iterator

from memguard.clients import codex
from memguard.clients.claude.imports import (
    IMPORT_HOPS,
    import_line,
    imported_from,
    past_the_last_hop,
)
from memguard.clients.claude.instructions import CLAUDE_FILES
from memguard.markdown.document import Document
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding

_AGENTS_FILE = "AGENTS.md"


def hidden_instructions(repo: Repository, focus: Focus) -> Iterator[Finding]:
    too_deep = past_the_last_hop(repo.snapshot) if repo.other_kinds else set()
    for document in focus.documents:
        if document.path not in repo.other_kinds:
            continue
        if document.path in too_deep:
            yield Finding(
                document.path,
                None,
                f"Claude Code follows {IMPORT_HOPS} imports in a row, and it takes one more to "
                "reach this file, so it never loads",
                "import it from a file higher up",
                subject="hops",
            )
        elif _is_a_blank_override(repo, document):
            yield Finding(
                document.path,
                None,
                f"Codex reads this empty file in place of the `{_AGENTS_FILE}` beside it",
                "delete it",
                subject="override",
            )
        elif _newly_hides_agents_file(repo, document):
            yield Finding(
                document.path,
                None,
                f"with this file here, Claude Code stops reading `{_AGENTS_FILE}`",
                f"add the line `{import_line(_AGENTS_FILE, document.path)}`",
                subject="hides",
            )


def _is_a_blank_override(repo: Repository, document: Document) -> bool:
    folder, name = posixpath.split(document.path)
    if name != codex.OVERRIDE_FILE or document.text.strip():
        return False
    return repo.snapshot.exists(posixpath.join(folder, _AGENTS_FILE))


def _newly_hides_agents_file(repo: Repository, document: Document) -> bool:
    """Many teams keep two different files on purpose, so only the first CLAUDE.md is told."""
    change, snapshot = repo.change, repo.snapshot
    if change is None or document.path not in CLAUDE_FILES:
        return False
    for parent in change.parents:
        if any(map(parent.exists, CLAUDE_FILES)) or not parent.exists(_AGENTS_FILE):
            return False
    if not snapshot.exists(_AGENTS_FILE):
        return False
    return snapshot.resolve(_AGENTS_FILE) not in imported_from(snapshot, CLAUDE_FILES)
