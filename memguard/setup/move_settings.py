"""Makes the settings of memguard, git, the client and GitHub follow the move of a store."""

import re
from collections.abc import Callable
from functools import partial

from memguard.clients.claude.settings import SHARED
from memguard.memory.settings import SETTINGS_FILE
from memguard.setup.changes import Changes
from memguard.setup.commit_hooks import CONFIG
from memguard.setup.move_paths import Move
from memguard.setup.workflow import workflow_files

# Whoever reviews the notes must still be asked after the move.
_OWNERS = ("CODEOWNERS", ".github/CODEOWNERS", "docs/CODEOWNERS")
_FORMATTERS = (".prettierignore", ".markdownlintignore")
_OUR_TABLES = re.compile(r"(?m)^[ \t]*\[tool\.memguard\b.*\n(?:(?![ \t]*\[).*\n?)*")
_STORES = re.compile(r"""(?m)^[ \t]*stores\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]""")


def follow_in_settings(changes: Changes, move: Move) -> None:
    for path in (".gitattributes", *_OWNERS, *_FORMATTERS):
        _rewrite(changes, path, move.rewritten)
    if "/" in move.old:  # In a command, a bare name such as `memory/` may be anything.
        for path in (SHARED, CONFIG, *workflow_files(changes)):
            _rewrite(changes, path, move.rewritten)
    _rewrite(changes, SETTINGS_FILE, partial(_in_our_settings, move))
    _rewrite(changes, "pyproject.toml", partial(_in_pyproject, move))
    for_all_notes = changes.git.ignore_rules([f"{move.old}/a-note.md"]).values()
    lifted = [rule.pattern for rule in for_all_notes]
    _rewrite(changes, ".gitignore", partial(_in_ignore_file, move, lifted))


def _rewrite(changes: Changes, path: str, rewritten: Callable[[str], str]) -> None:
    text = changes.look_into(path)
    if rewritten(text) == text or changes.real(path).startswith("../"):
        return
    if document := changes.read(path):
        changes.write(path, rewritten(document.raw.decode()).encode(), "follows the move")


def _in_our_settings(move: Move, text: str) -> str:
    as_a_whole_string = re.compile(rf"""(?<=["'])(?:\./)?{re.escape(move.old)}(?=["'])""")
    text = _STORES.sub(lambda stores: as_a_whole_string.sub(move.new, stores[0]), text)
    return move.rewritten(text)


def _in_pyproject(move: Move, text: str) -> str:
    return _OUR_TABLES.sub(lambda table: _in_our_settings(move, table[0]), text)


def _in_ignore_file(move: Move, lifted: list[str], text: str) -> str:
    """`lifted` are the rules that ignore every note. They stay behind, as the store is shared."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = []
    for line in text.splitlines(keepends=True):
        pattern = line.strip()
        if pattern in lifted or not move.is_named_in(line):
            lines.append(line)
        elif pattern.startswith(("!", "#")) or pattern.endswith("/*"):
            lines.append(move.rewritten(line))
        else:
            # In a teammate's clone, git leaves the private file in the old folder.
            lines += [move.rewritten(pattern) + newline, line]
    return "".join(lines)
