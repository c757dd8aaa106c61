"""Plans the move of a store: every file in it, and all that leads to one."""

import os
import posixpath
from collections.abc import Iterator

from memguard.basics.errors import MemguardError
from memguard.display.quoting import counted, listed, memguard_command, printable
from memguard.memory.discovery import is_for_memory, is_subagent, is_within
from memguard.memory.facts import Facts
from memguard.repo.git import split_paths
from memguard.setup.changes import Changes
from memguard.setup.move_links import follow_in_markdown
from memguard.setup.move_paths import Move
from memguard.setup.move_settings import follow_in_settings

_MOST_NAMED = 8


def plan_move(changes: Changes, facts: Facts, move: Move) -> None:
    _refuse_what_cannot_move(changes, move)
    changes.move = move
    changes.renames = {path: move.after(path) for path in _files_in(changes.git.root, move.old)}
    _refuse_to_overwrite(changes, move)
    changes.private_files = _private_files(changes, move)
    _follow_in_symlinks(changes, move)
    follow_in_markdown(changes, facts, move)
    follow_in_settings(changes, move)
    _tell_of_other_mentions(changes, move)


def _refuse_what_cannot_move(changes: Changes, move: Move) -> None:
    snapshot = changes.snapshot
    if is_subagent(move.old):
        reason = "the client looks for a subagent's memory only there"
    elif not is_for_memory(move.old):
        reason = "it is not a folder for notes alone"
    elif changes.real(move.old) != move.old:
        reason = "it is a symlink that leads out of the repository"
    elif changes.real(move.new) != move.new:
        reason = f"{move.new} is a symlink or lies behind one; remove that symlink first"
    elif is_within(move.new, move.old) or is_within(move.old, move.new):
        reason = f"it lies in {move.new}"
    elif any(map(move.takes, snapshot.submodules)):
        reason = "it is or holds a submodule, which `git mv` can move"
    elif any(map(move.takes, snapshot.unmerged)):
        reason = "it has a merge conflict; settle that first"
    elif any(map(move.takes, snapshot.sparse)):
        reason = "a part of it is outside the sparse checkout"
    else:
        return
    raise MemguardError(f"{printable(move.old)} cannot be moved: {reason}")


def _files_in(root: str, folder: str) -> Iterator[str]:
    """All that is on disk, whatever git thinks of it. A symlink to a folder counts as a file."""
    for name in sorted(os.listdir(os.path.join(root, folder))):
        path = f"{folder}/{name}"
        full = os.path.join(root, path)
        if os.path.isdir(full) and not os.path.islink(full):
            yield from _files_in(root, path)
        else:
            yield path


def _refuse_to_overwrite(changes: Changes, move: Move) -> None:
    for path in changes.renames.values():
        if changes.snapshot.is_taken_on_disk(path) or path in changes.snapshot.files:
            command = memguard_command("import", move.old, "--store", move.new)
            raise MemguardError(
                f"{printable(path)} exists already, so nothing was moved. {command} joins the two "
                f"stores; then delete {printable(move.old)}, and run `memguard init --everywhere`"
            )


def _private_files(changes: Changes, move: Move) -> list[str]:
    """The new paths of the files that git ignores, and must go on ignoring."""
    untracked = [path for path in changes.renames if not changes.snapshot.files.get(path)]
    rules = changes.git.ignore_rules(untracked)
    # As plain `init` does, share the notes of a store that is ignored as a whole.
    for_all_notes = rules.get(f"{move.old}/MEMORY.md")
    private = []
    for path, rule in rules.items():
        is_a_note = posixpath.dirname(path) == move.old and path.endswith(".md")
        if not (is_a_note and rule == for_all_notes):
            private.append(move.after(path))
    return private


def _follow_in_symlinks(changes: Changes, move: Move) -> None:
    root = changes.git.root
    moving = {path for path in changes.renames if os.path.islink(os.path.join(root, path))}
    for path in sorted((changes.snapshot.symlinks - changes.snapshot.sparse) | moving):
        if changes.is_flattened_symlink(path):
            written = changes.look_into_file(path)
        else:
            written = os.readlink(os.path.join(root, path)).replace(os.sep, "/")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
        if not (os.path.isabs(written) or move.keeps(written, path, target)):
            changes.link(move.after(path), move.after(target), "is a symlink that follows the move")


def _tell_of_other_mentions(changes: Changes, move: Move) -> None:
    """Code and records are not ours to rewrite."""
    asked = ("grep", "-z", "-l", "-I", "--fixed-strings", "-e", move.old)
    left = []
    for path in map(move.after, split_paths(changes.git.run(*asked, allow=(0, 1)))):
        is_ignore_file = posixpath.basename(path) == ".gitignore"
        if not is_ignore_file and move.is_named_in(changes.look_into(path)):
            left.append(printable(path))
    if left:
        named = left[:_MOST_NAMED]
        if len(left) > _MOST_NAMED:
            named.append(counted(len(left) - _MOST_NAMED, "other file"))
        changes.remarks.append(
            f"{printable(move.old)} is still named in {listed(named)}. Change that where it is "
            "not history."
        )
