"""The one list of clients, and the questions that are asked of all of them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from memguard import places
from memguard.clients import claude_code, cline, codex, copilot, cursor, gemini, kiro, windsurf
from memguard.clients.client import EVERY_FILE, Client, RuleFolder

if TYPE_CHECKING:
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

CLIENTS: tuple[Client, ...] = (
    claude_code.ClaudeCode(),
    codex.Codex(),
    gemini.GeminiCli(),
    cursor.Cursor(),
    copilot.Copilot(),
    windsurf.Windsurf(),
    kiro.Kiro(),
    cline.Cline(),
)

INSTRUCTION_FILES = tuple(path for client in CLIENTS for path in client.instruction_files)
RULE_FOLDERS = tuple(folder for client in CLIENTS for folder in client.rule_folders)
SKILL_FOLDERS = tuple(folder for client in CLIENTS for folder in client.skill_folders)
COMMAND_FOLDERS = tuple(folder for client in CLIENTS for folder in client.command_folders)
SUBAGENT_FOLDERS = tuple(folder for client in CLIENTS for folder in client.subagent_folders)
ON_DEMAND_FOLDERS = (*SKILL_FOLDERS, *COMMAND_FOLDERS, *SUBAGENT_FOLDERS)
PRIVATE_FILES = tuple(path for client in CLIENTS for path in client.private_files)
POINTER_FILES = tuple(path for client in CLIENTS for path in client.pointer_files)
# A store in one of these belongs to the package around it. `.agents` is for all clients.
STORE_PARENTS = (".agents", *(client.store_parent for client in CLIENTS if client.store_parent))
# Without git's listing, only these places are searched: the folder may be a whole home.
USUAL_PLACES = (
    *places.MEMORY_FOLDERS,
    *INSTRUCTION_FILES,
    *(rules.path for rules in RULE_FOLDERS),
    *ON_DEMAND_FOLDERS,
)


def rule_folder_of(path: str) -> tuple[Client, RuleFolder] | None:
    """Returns the folder of rules in which a path lies, with its client."""
    for client in CLIENTS:
        for folder in client.rule_folders:
            if folder.holds(path):
                return client, folder
    return None


def is_skipped_rule(path: str) -> bool:
    """Whether a file looks like a rule, but has a name that its client does not read."""
    found = rule_folder_of(path)
    return found is not None and found[1].skips(path)


def proper_case_of(path: str) -> str | None:
    """Returns the instruction file at the root from which a path differs only in case."""
    alike = (name for name in INSTRUCTION_FILES if name.lower() == path.lower() and name != path)
    return next(alike, None)


def limiting_globs(document: Document) -> set[str]:
    """Returns the globs that may limit a document to some files, whichever client's rule it is."""
    return {glob for folder in RULE_FOLDERS for glob in folder.globs(document)} - {*EVERY_FILE}


def has_strict_imports(path: str) -> bool:
    """Whether a file's client expands `@path`. To the others, it is only a hint for the model."""
    return any(client.has_strict_imports and client.owns(path) for client in CLIENTS)


def affected_by(
    snapshot: Snapshot, touched: set[str], stores: Sequence[str], documents: Collection[str]
) -> set[str]:
    """Returns the stores and documents that some client may load otherwise after a change."""
    affected: set[str] = set()
    for client in CLIENTS:
        affected |= client.affected_by(snapshot, touched, stores, documents)
    # The change may remove the line that led the agent to a rule which its client skips.
    if any(path.endswith(places.ENDINGS) or path in POINTER_FILES for path in touched):
        unread = [path for path in documents if is_skipped_rule(path) or proper_case_of(path)]
        affected |= {snapshot.resolve(path) or path for path in unread}
    return affected
