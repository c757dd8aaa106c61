"""The rule files of each client: which of them it reads, and when."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

from memguard.clients.braces import without_braces
from memguard.places import RULE_FOLDER_OF

if TYPE_CHECKING:
    from memguard.markdown.document import Document

# It can name any file as instructions for Copilot.
EDITOR_SETTINGS = ".vscode/settings.json"

_MOST_GLOBS = 200
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")  # A comma between braces does not end a glob.
_EVERY_FILE = ("*", "**", "**/*")


class RuleFolder(NamedTuple):
    client: str
    ending: str  # The client passes over a file whose name ends otherwise.
    globs_key: str  # In the front matter, it limits a rule to some files.
    # The field that decides whether a rule always loads, and the values with which it does.
    always: tuple[str, tuple[str, ...]] | None = None

    @property
    def folder(self) -> str:
        return RULE_FOLDER_OF[self.client]


CLAUDE_RULES = RuleFolder("Claude Code", ".md", "paths")
RULE_FOLDERS = (
    CLAUDE_RULES,
    RuleFolder("Cursor", ".mdc", "globs", ("alwaysApply", ("true",))),
    RuleFolder("Copilot", ".instructions.md", "applyTo", ("applyTo", _EVERY_FILE)),
    RuleFolder("Windsurf", ".md", "globs", ("trigger", ("always_on",))),
    RuleFolder("Kiro", ".md", "fileMatchPattern", ("inclusion", ("always", ""))),
    RuleFolder("Cline", ".md", "paths"),
)


def rule_folder_of(path: str) -> RuleFolder | None:
    return next((rules for rules in RULE_FOLDERS if f"/{rules.folder}/" in f"/{path}"), None)


def always_loads(rules: RuleFolder, document: Document) -> bool:
    """Whether the client loads a rule that it reads into every conversation."""
    matter = document.front_matter
    if rules.always:
        key, values = rules.always
        return (matter.text(key).lower() if matter else "") in values
    # Front matter that the client cannot parse limits nothing.
    return matter is None or matter.problem is not None or not matter.get(rules.globs_key)


def globs_of(document: Document, key: str) -> list[str]:
    """The globs under a key, with braces spelt out. They may be a list, or one line with commas."""
    value = document.front_matter.get(key) if document.front_matter else None
    items = value if isinstance(value, list) else [value]
    globs: list[str] = []
    for item in items:
        if not isinstance(item, str):
            continue
        # Cursor's front matter is often not YAML, and then a list comes as it was typed.
        is_typed_list = item.startswith("[") and item.endswith("]")
        for glob in _GLOB.findall(item[1:-1] if is_typed_list else item):
            globs += without_braces(glob.strip(" \"'").removeprefix("./"))
    return [glob for glob in globs if glob and not glob.startswith("!")][:_MOST_GLOBS]


def covers_every_file(rules: RuleFolder, document: Document) -> bool:
    return any(glob in _EVERY_FILE for glob in globs_of(document, rules.globs_key))


def limiting_globs(document: Document) -> set[str]:
    """The globs that may limit a document to some files, whichever client's rule it is."""
    keys = {rules.globs_key for rules in RULE_FOLDERS}
    return {glob for key in keys for glob in globs_of(document, key)}.difference(_EVERY_FILE)


def is_passed_over(path: str) -> bool:
    """Whether a file looks like a rule, and has a name that its client does not read.

    A README is for people, and some versions of Cursor read a folder's `RULE.md`.
    """
    rules = rule_folder_of(path)
    if rules is None or path.endswith(rules.ending):
        return False
    name = posixpath.basename(path)
    return "readme" not in name.lower() and name != "RULE.md"
