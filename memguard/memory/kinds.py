"""The kinds of memory that a repository may commit, and how a file's path gives its kind."""

import re
from typing import NamedTuple

from memguard.clients.catalog import (
    CLIENTS,
    INSTRUCTION_FILES,
    ON_DEMAND_FOLDERS,
    PRIVATE_FILES,
    RULE_FOLDERS,
)
from memguard.git.snapshot import Snapshot
from memguard.places import BANK_FOLDER, ENDINGS, RULER_FOLDER, RULESYNC_FOLDER, SERENA_FOLDER
from memguard.text import regex


class Kind(NamedTuple):
    """A kind of memory. Each gets the rules about content, and the fixes that follow a move.

    Only a store has an index, and so the rules and fixes about an index and about fields.
    """

    name: str  # As the setting `kinds` and the JSON report spell it.
    # It matches the end of a document's path, from the file or folder that gives the kind away.
    pattern: str = ""
    has_imports: bool = False  # `@path` brings in another file.
    has_memory_links: bool = False  # `mem:NAME` links another document of the same kind.

    def folder_above(self, path: str) -> str | None:
        """Returns the folder that holds the telling file or folder, or None for another kind."""
        found = re.search(f"(?:^|/)(?:{self.pattern})$", path)
        return path[: found.start()] if found else None


STORE = Kind("store")

_FILES = "|".join(map(re.escape, INSTRUCTION_FILES))
# `claude.md` loads on macOS and Windows. Below the root, `agents.md` is mostly a page of a manual.
_ROOT_FILES_IN_ANY_CASE = f"(?<![^/]/)(?i:{_FILES})"
# A rule with the wrong one of the two extensions counts, so that `rule-not-loaded` can say so.
_RULE_FILES = [rf"{re.escape(folder.path)}/.+\.mdc?" for folder in RULE_FOLDERS]
_RULE_FILES += [
    rf"{re.escape(folder.path)}/.+{re.escape(ending)}"
    for folder in RULE_FOLDERS
    for ending in folder.other_endings
]
_SOURCES = rf"(?:{re.escape(RULER_FOLDER)}(?!/skills/)|{re.escape(RULESYNC_FOLDER)})/.+\.md"
INSTRUCTIONS = Kind(
    "instructions",
    "|".join([_FILES, _ROOT_FILES_IN_ANY_CASE, *_RULE_FILES, _SOURCES]),
    has_imports=True,
)

# No client loads a bank: a rule tells the model to read the whole folder. A skill or a command of
# that name is the tool that keeps a bank.
MEMORY_BANK = Kind("memory-bank", rf"(?<!skills/)(?<!commands/){BANK_FOLDER}/.+\.md")

# Serena lists the names of its memories to the model, so they have no index.
SERENA = Kind("serena", rf"{re.escape(SERENA_FOLDER)}/.+\.md", has_memory_links=True)
# The look behind leaves out such an address as `jdbc:h2:mem:test`.
MEMORY_LINK = regex(r"mem:(?<![\w:/.-]mem:)(?P<name>[\w-]++(?>(?:[./][\w-]++)*))(?![/*<{])")
# Serena writes this memory itself. It tells how to link, and names memories that need not exist.
STOCK_MEMORY = f"{SERENA_FOLDER}/memory_maintenance.md"

# Skills with their own Markdown files, commands, subagents and prompts.
_ON_DEMAND = "|".join(map(re.escape, ON_DEMAND_FOLDERS))
SKILLS = Kind("skills", rf"(?:{_ON_DEMAND})/.+\.md|\.gemini/commands/.+\.toml")
# The start of a path in one skill, whose name is the group. It also fits unknown clients' folders.
IN_A_SKILL = regex(r"(?:^|/)\.[\w-]+/skills/([^/]+)/")

# The first that fits a path is its kind, so a bank inside a folder of rules is a bank.
KINDS = (SKILLS, SERENA, MEMORY_BANK, INSTRUCTIONS)
KIND_NAMES = tuple(sorted(kind.name for kind in KINDS))
_ANY_KIND = "/(?:" + "|".join(kind.pattern for kind in KINDS) + ")$"


def kinds_by_name(paths: list[str]) -> dict[str, Kind]:
    """Returns the kind of each of these paths that has one by its name alone."""
    # Nearly every path has none, and one search tells that.
    is_of_a_kind = re.compile(_ANY_KIND).search
    return {
        path: next(kind for kind in KINDS if kind.folder_above(path) is not None)
        for path in paths
        if is_of_a_kind("/" + path)
    }


def kinds_in(snapshot: Snapshot) -> dict[str, Kind]:
    """Returns the files that have a kind by name, even by a name that runs through a symlink."""
    paths = [path for path in snapshot.files if path.endswith((*ENDINGS, ".toml", ".txt"))]
    # A folder of rules or a skill is often a symlink, so that two clients share it.
    for link in sorted(snapshot.symlinks):
        is_telling = kinds_by_name([f"{link}/a.md", f"{link}/rules/a.md", f"{link}/skills/a.md"])
        target = snapshot.resolve(link) if is_telling else None
        if target is not None and target in snapshot.folders:
            prefix = f"{target}/"
            inside = [path for path in paths if path.startswith(prefix)]
            paths += [link + path.removeprefix(target) for path in inside]
    private = [path for path in paths if path.rpartition("/")[2] in PRIVATE_FILES]
    names = tuple(f"/{name}" for client in CLIENTS for name in client.configured_names(snapshot))
    configured = [path for path in paths if f"/{path}".endswith(names)] if names else []
    others = [*filter(snapshot.files.get, private), *configured]
    return dict.fromkeys(others, INSTRUCTIONS) | kinds_by_name(paths)
