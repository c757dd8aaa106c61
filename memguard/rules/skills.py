"""Skills, commands and subagents that a client drops, or whose description it cuts."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.catalog import CLIENTS
from memguard.markdown.document import Document
from memguard.memory.kinds import KINDS, SKILLS
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding, Remedy
from memguard.rules.instruction_files import pointers_in
from memguard.rules.rule import Priority, rule
from memguard.text import regex

_GUIDE = regex(r"readme|index|agents\.md|claude\.md|changelog|license|_", re.IGNORECASE)


@rule("skill-not-loaded", "warning", priority=Priority.LEAKED_OR_LOST)
def skill_not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    # With symlinks, a file has several paths, and each may be for another client.
    paths: dict[str | None, list[str]] = {}
    for path, kind in repo.other_kinds.items():
        if kind == SKILLS:
            paths.setdefault(repo.snapshot.resolve(path), []).append(path)
    for document in (document for document in focus.documents if document.path in paths):
        for client in CLIENTS:
            entries = [client.entry_of(repo.snapshot, at, document) for at in paths[document.path]]
            lost = next((entry for entry in entries if entry and entry.loss), None)
            is_whole = any(entry and entry.text and not entry.loss for entry in entries)
            if lost and not is_whole and not _is_only_for_reading(repo, document):
                message, remedy = f"{client.name} {lost.loss}", Remedy(lost.remedy)
                yield Finding(document.path, lost.line, message, remedy, subject=client.name)


def _is_only_for_reading(repo: Repository, document: Document) -> bool:
    """Whether a file is not meant to be listed: a README, or a page that other memory names."""
    name = posixpath.basename(document.path)
    if name.lower() == "skill.md" or (document.fields and document.fields.get("description")):
        return False
    return bool(_GUIDE.match(name)) or any(
        posixpath.basename(named) == name and files != {document.path}
        for named, files in pointers_in(repo, *KINDS).items()
    )
