"""Keeps out of git, in the new folder, what was kept out of it in the old one."""

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memguard.git.snapshot import folders_above
from memguard.patterns import Patterns
from memguard.setup.changes import Changes
from memguard.setup.ignoring import escaped, share_notes
from memguard.setup.move_paths import Move
from memguard.setup.move_settings import rewrite


def share_only_the_notes(changes: Changes, move: Move) -> None:
    """Of a store that git ignores as a whole, the files that are not notes stay out of git."""
    share_notes(changes, move.old)
    any_note = f"{move.old}/a-note.md"
    rules = changes.git.ignore_rules([any_note, *changes.renames])
    for old, new in changes.renames.items():
        is_a_note = posixpath.dirname(old) == move.old and old.endswith(".md")
        is_hidden_with_the_store = any_note in rules and rules.get(old) == rules[any_note]
        if is_hidden_with_the_store and not (is_a_note or changes.snapshot.files.get(old)):
            changes.own_ignore_lines.append(f"/{escaped(new)}")


def follow_in_shared_ignore_files(changes: Changes, move: Move) -> None:
    """The patterns have to follow as well, or the next private note could be committed."""
    rewrite(changes, ".gitignore", partial(_with_the_new_folder, move, _lifted(changes, move)))
    for ignore_file, carried in _from_the_folders_above(changes, move):
        if carried and changes.snapshot.files.get(ignore_file):
            changes.append(".gitignore", carried, f"ignores what {ignore_file} did in the store")


def follow_in_own_ignore_files(changes: Changes, move: Move) -> None:
    """Each clone has to do this for itself, also after it has pulled the move."""
    present = _own_ignore_lines(changes)
    moved = [move.rewritten(line) for line in present if move.is_named_in(line)]
    lines = [line for line in moved if not _is_for_every_note(move, line)]
    for ignore_file, carried in _from_the_folders_above(changes, move):
        if not changes.snapshot.files.get(ignore_file):
            lines += carried
    changes.own_ignore_lines += [line for line in lines if line not in present]


def _lifted(changes: Changes, move: Move) -> list[str]:
    rules = changes.git.ignore_rules([f"{move.old}/a-note.md"])
    return [rule.pattern for rule in rules.values()]


def _is_for_every_note(move: Move, line: str) -> bool:
    """Such a line would hide the shared store, and its negation would uncover the private notes."""
    return Patterns([line.removeprefix("!")]).match(f"{move.new}/a-note.md")


def _from_the_folders_above(changes: Changes, move: Move) -> Iterator[tuple[str, list[str]]]:
    """Each .gitignore between the top and the old store, with its lines for the new one."""
    for folder in filter(None, folders_above(move.old)):
        ignore_file = f"{folder}/.gitignore"
        lines = changes.look_into(ignore_file).splitlines()
        moved = [_from_the_top(move, folder, line.strip()) for line in lines]
        yield ignore_file, [line for line in moved if line and not _is_for_every_note(move, line)]


def _own_ignore_lines(changes: Changes) -> list[str]:
    path = Path(changes.git.exclude_file)
    return os.fsdecode(path.read_bytes()).splitlines() if path.is_file() else []


def _with_the_new_folder(move: Move, lifted: list[str], text: str) -> str:
    """`lifted` are the rules that ignore every note. They stay behind, as the store is shared."""
    newline = "\r\n" if "\r\n" in text else "\n"
    present = text.splitlines()
    lines = []
    for line in text.splitlines(keepends=True):
        pattern = line.strip()
        if pattern in lifted or not move.is_named_in(line) or move.rewritten(pattern) in present:
            lines.append(line)
        elif pattern.startswith(("!", "#")) or pattern.endswith("/*"):
            lines.append(move.rewritten(line))
        elif _is_for_every_note(move, move.rewritten(pattern)):
            lines.append(line)
        else:
            # In a teammate's clone, git leaves the private file in the old folder.
            lines += [move.rewritten(pattern) + newline, line]
    return "".join(lines)


def _from_the_top(move: Move, folder: str, line: str) -> str:
    """A line of the .gitignore in `folder` as one for the new store, or "" if it is not for it."""
    negation = "!" if line.startswith("!") else ""
    pattern = line.removeprefix("!")
    if pattern.startswith("#"):
        return ""
    if pattern.startswith("**/") or "/" not in pattern.rstrip("/"):
        name = pattern.removeprefix("**/")
        if not move.takes(f"{folder}/{name}"):
            # It holds at any depth. A plain name, such as `settings.local.json`, is not for notes.
            may_fit_a_note = name.endswith((".md", "*"))
            return f"{negation}/{move.new}/**/{name}" if may_fit_a_note else ""
        pattern = name
    path = f"{folder}/{pattern.removeprefix('/')}"
    return f"{negation}/{move.after(path)}" if move.takes(path) else ""
