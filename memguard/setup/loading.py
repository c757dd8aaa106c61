"""Makes the client load the store in every clone."""

import posixpath

from memguard.clients.claude.imports import import_line, imports, introduction_of
from memguard.clients.claude.instructions import CLAUDE_FILES
from memguard.clients.claude.settings import Values, parse_object
from memguard.errors import MemguardError, UnreadableError
from memguard.markdown.document import Document, Splice
from memguard.setup import other_agents
from memguard.setup.changes import Changes
from memguard.setup.json_text import with_value

RULES_FILE = ".claude/rules/memory.md"
_HABITS = [
    "- Save a note at once when you are corrected, after an incident, or after a long search.",
    "- Keep one fact in each note, with **Why:** and **How to apply:**, and list it in the index.",
    "- Save nothing that the code, the git history or this file already says.",
    "- Verify that a path still exists before you rely on it.",
]


def instruct(
    changes: Changes, store: str, target: str, has_import: bool, where_to_save: str = ""
) -> None:
    """Add to the file `target` what is missing of the import and the habits."""
    index = posixpath.join(store, "MEMORY.md")
    heading = [
        "## Memory",
        "",
        f"{introduction_of(store)} Read its index, and open the notes that bear on your task.",
        "",
    ]
    habits = [f"- {where_to_save}", *_HABITS] if where_to_save else _HABITS
    if not has_import:
        lines = [*heading, import_line(index, changes.real(target)), "", *habits]
        if _would_hide_agents_file(changes, target):
            lines = ["@AGENTS.md", "", *lines]
        _add_import(changes, target, lines, index)
    elif "how to apply" not in changes.text(target).lower():
        done = "tells the agent how to keep the memory"
        changes.append(target, [*heading, *habits], done, is_apart=True)
    other_agents.point_to(changes, index)


def _would_hide_agents_file(changes: Changes, target: str) -> bool:
    """The client reads AGENTS.md only where there is no CLAUDE.md."""
    is_first = target in CLAUDE_FILES and not any(map(changes.read, CLAUDE_FILES))
    return is_first and changes.read("AGENTS.md") is not None


def instruction_file(changes: Changes) -> str:
    """The file that gets the import."""
    path = next((path for path in CLAUDE_FILES if changes.read(path)), CLAUDE_FILES[0])
    return shared_file(changes, path)


def shared_file(changes: Changes, path: str) -> str:
    """This CLAUDE.md, or else a rule file: it may be private, or a symlink to an index."""
    is_ignored = path not in changes.snapshot.files and changes.git.ignore_rules([path])
    real = changes.real(path)
    leads_outside = real.startswith("../") or real in changes.snapshot.symlinks
    is_an_index = posixpath.basename(real) == "MEMORY.md"
    if is_ignored or leads_outside or is_an_index:
        return RULES_FILE
    if changes.is_flattened_symlink(path):
        # The client reads only the name of the link's target there, and would miss the import.
        return RULES_FILE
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


def settings_in(changes: Changes, path: str) -> Values:
    """The client's settings with the edits so far. Only an edit refuses a malformed file."""
    try:
        return parse_object(changes.look_into(path).encode())
    except UnreadableError:
        return {}


def set_in_json(
    changes: Changes,
    path: str,
    keys: list[str | int],
    value: object,
    done: str,
    appends: bool = False,
) -> None:
    document = changes.read(path)
    raw = document.raw if document else b""
    try:
        parse_object(raw)  # It says what is wrong in the words of `status`.
        text = with_value(raw.decode(), keys, value, appends)
    except (UnreadableError, ValueError, RecursionError) as error:
        raise MemguardError(
            f"{path} is not as the client reads it, so nothing was done: {error}"
        ) from error
    changes.write(path, text.encode(errors="surrogateescape"), done)
