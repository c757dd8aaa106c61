"""Makes the settings of memguard, git, the client and GitHub follow the move of a store."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from memguard.clients.claude.settings import LOCAL, SHARED
from memguard.memory.settings import SETTINGS_FILE
from memguard.setup.changes import Changes
from memguard.setup.commit_hooks import CONFIG
from memguard.setup.move_paths import Move
from memguard.setup.workflow import workflow_files

# Whoever reviews the notes must still be asked after the move.
_OWNERS = ("CODEOWNERS", ".github/CODEOWNERS", "docs/CODEOWNERS")
_FORMATTERS = (".prettierignore", ".markdownlintignore")
_LISTS_OF_PATHS = (".gitattributes", *_OWNERS, *_FORMATTERS)
_OUR_TABLES = re.compile(r"(?m)^[ \t]*\[tool\.memguard\b.*\n(?:(?![ \t]*\[).*\n?)*")
_STORES = re.compile(r"""(?m)^[ \t]*stores\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]""")


def follow_in_settings(changes: Changes, move: Move) -> None:
    for path in _LISTS_OF_PATHS:
        rewrite(changes, path, move.rewritten)
    if "/" in move.old:  # In a command, a bare name such as `memory/` may be anything.
        for path in (SHARED, *workflow_files(changes)):
            rewrite(changes, path, move.rewritten)
        rewrite(changes, CONFIG, partial(_in_pre_commits_settings, move))
    rewrite(changes, SETTINGS_FILE, partial(_in_our_settings, move))
    rewrite(changes, "pyproject.toml", partial(_in_pyproject, move))


def follow_in_local_settings(changes: Changes, move: Move) -> None:
    if "/" in move.old:
        rewrite(changes, LOCAL, partial(_in_local_settings, move, changes.git.root))


def files_with_rules(changes: Changes) -> list[str]:
    """The files that may give the store an owner, a permission or an exemption."""
    return [*_LISTS_OF_PATHS, SHARED, LOCAL, CONFIG, *workflow_files(changes)]


def rewrite(changes: Changes, path: str, rewritten: Callable[[str], str]) -> None:
    text = changes.look_into(path)
    if rewritten(text) == text or changes.real(path).startswith("../"):
        return
    if document := changes.read(path):
        changes.write(path, rewritten(document.raw.decode()).encode(), "follows the move")


def _in_pre_commits_settings(move: Move, text: str) -> str:
    """Its `files` and `exclude` are regular expressions, in which a dot has a backslash."""
    as_patterns = Move(*(folder.replace(".", r"\.") for folder in move))
    return as_patterns.rewritten(move.rewritten(text))


def _in_local_settings(move: Move, root: str, text: str) -> str:
    """A rule of the client may also start at the root of the file system."""
    start = f"(/{PurePath(root).as_posix()}/"
    return move.rewritten(text).replace(f"{start}{move.old}/", f"{start}{move.new}/")


def _in_our_settings(move: Move, text: str) -> str:
    as_a_whole_string = re.compile(rf"""(?<=["'])(?:\./)?{re.escape(move.old)}(?=["'])""")
    text = _STORES.sub(lambda stores: as_a_whole_string.sub(move.new, stores[0]), text)
    return move.rewritten(text)


def _in_pyproject(move: Move, text: str) -> str:
    return _OUR_TABLES.sub(lambda table: _in_our_settings(move, table[0]), text)
