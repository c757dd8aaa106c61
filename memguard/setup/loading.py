"""Makes the client load the store in every clone, and save into it in this one."""

import os
import posixpath

from memguard.basics.errors import MemguardError
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.imports import import_line, imports, introduction_of
from memguard.clients.claude.instructions import CLAUDE_FILES
from memguard.markdown.document import Document, Splice
from memguard.setup import other_agents
from memguard.setup.changes import Changes
from memguard.setup.json_text import with_value

_RULES_FILE = ".claude/rules/memory.md"
_HABITS = [
    "- Save a note at once when you are corrected, after an incident, or after a long search.",
    "- Keep one fact in each note, with **Why:** and **How to apply:**, and list it in the index.",
    "- Save nothing that the code, the git history or this file already says.",
    "- Verify that a path still exists before you rely on it.",
]


def instruct(changes: Changes, store: str, importer: str) -> str:
    """Add what is missing of the import and the habits, and return the file that has them.

    `importer` is the file that imports the index already, if one does.
    """
    index = posixpath.join(store, "MEMORY.md")
    target = importer or _instruction_file(changes)
    heading = [
        "## Memory",
        "",
        f"{introduction_of(store)} Read its index, and open the notes that bear on your task.",
        "",
    ]
    if not importer:
        lines = [*heading, import_line(index, changes.real(target)), "", *_HABITS]
        if _would_hide_agents_file(changes, target):
            lines = ["@AGENTS.md", "", *lines]
        _add_import(changes, target, lines, index)
    elif "how to apply" not in changes.text(target).lower():
        done = "tells the agent how to keep the memory"
        changes.append(target, [*heading, *_HABITS], done, is_apart=True)
    other_agents.point_to(changes, index)
    return target


def _would_hide_agents_file(changes: Changes, target: str) -> bool:
    """The client reads AGENTS.md only where there is no CLAUDE.md."""
    is_first = target in CLAUDE_FILES and not any(map(changes.read, CLAUDE_FILES))
    return is_first and changes.read("AGENTS.md") is not None


def _instruction_file(changes: Changes) -> str:
    """One that every clone gets. An ignored CLAUDE.md, or one that leads outside, is private."""
    path = next((path for path in CLAUDE_FILES if changes.read(path)), CLAUDE_FILES[0])
    is_ignored = path not in changes.snapshot.files and changes.git.ignore_rules([path])
    real = changes.real(path)
    leads_outside = real.startswith("../") or real in changes.snapshot.symlinks
    if is_ignored or leads_outside:
        return _RULES_FILE
    if changes.is_flattened_symlink(path):
        # The client reads only the name of the link's target there, and would miss the import.
        return _RULES_FILE
    return path


def _add_import(changes: Changes, path: str, lines: list[str], index: str) -> None:
    document = changes.read(path) or Document(changes.real(path), b"")
    done = "imports the index, and tells the agent how to keep it"
    end = len(document.lines)
    at_end = Document(document.path, document.spliced([Splice(end, end, ["", *lines])]))
    if index not in imports(at_end):  # The file ends in an open fence or comment.
        top = document.body_line
        changes.write(path, document.spliced([Splice(top, top, [*lines, ""])]), done)
    else:
        changes.append(path, lines, done, is_apart=True)


def save_here(changes: Changes, store: str) -> bool:
    """Make this clone's agent save into the store. Return False if nothing changes."""
    path = client_settings.LOCAL
    folder = os.path.normpath(os.path.join(changes.git.root, store))
    if changes.snapshot.files.get(path):
        changes.remarks.append(
            f"git tracks {path}, so it did not get this clone's path, and the agent still saves "
            f"to the home folder. Run `git rm --cached {path}`, then `memguard init` again."
        )
        return False
    done = "makes this clone's agent save into the store"
    set_in_json(changes, path, ["autoMemoryDirectory"], folder, done)
    if client_settings.effective(changes.snapshot).get("autoMemoryEnabled") is False:
        changes.remarks.append(
            "`autoMemoryEnabled` is false: the agent will read the notes, and save none by itself."
        )
    return changes.real(path) in changes.edits


def set_in_json(
    changes: Changes,
    path: str,
    keys: list[str | int],
    value: object,
    done: str,
    appends: bool = False,
) -> None:
    document = changes.read(path)
    try:
        text = with_value(document.raw.decode() if document else "", keys, value, appends)
    except (ValueError, RecursionError) as error:
        raise MemguardError(
            f"{path} is not as the client reads it, so nothing was done: {error}"
        ) from error
    changes.write(path, text.encode(errors="surrogateescape"), done)
