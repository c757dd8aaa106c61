"""Plans the move of a store: every file in it, and all that leads to one."""

import os
import posixpath
from collections.abc import Iterator

from memguard.display.quoting import memguard_command, printable
from memguard.errors import MemguardError
from memguard.git.snapshot import folders_above
from memguard.memory.after_move import has_moved, leftovers
from memguard.memory.discovery import is_for_memory, is_subagent, is_within
from memguard.memory.repository import Repository
from memguard.setup.changes import Changes
from memguard.setup.move_ignoring import (
    follow_in_own_ignore_files,
    follow_in_shared_ignore_files,
    share_only_the_notes,
)
from memguard.setup.move_links import follow_in_markdown
from memguard.setup.move_paths import Move
from memguard.setup.move_remarks import tell_what_is_left
from memguard.setup.move_settings import follow_in_local_settings, follow_in_settings
from memguard.system import path_from


def plan_move(changes: Changes, repo: Repository, move: Move) -> None:
    _refuse_what_cannot_move(changes, move)
    changes.move = move
    changes.renames = {path: move.after(path) for path in _files_in(changes.git.root, move.old)}
    _refuse_to_overwrite(changes, move)
    share_only_the_notes(changes, move)
    _follow_in_symlinks(changes, move)
    # Once the index has moved, what still names the old folder does so on purpose.
    has_index_moved = changes.snapshot.is_taken_on_disk(f"{move.new}/MEMORY.md")
    follow_in_markdown(changes, repo, move, only_links_elsewhere=has_index_moved)
    follow_in_own_ignore_files(changes, move)
    follow_in_local_settings(changes, move)
    if not has_index_moved:
        follow_in_settings(changes, move)
        follow_in_shared_ignore_files(changes, move)
        tell_what_is_left(changes, move)


def follow_a_pulled_move(changes: Changes, move: Move) -> None:
    """Whoever moved the store could not reach the rules that this clone keeps to itself."""
    if has_moved(changes.snapshot, move.old):
        follow_in_own_ignore_files(changes, move)
        # A permission may protect a file that is still there, and then waits until that moves.
        if not leftovers(changes.snapshot, move.old):
            follow_in_local_settings(changes, move)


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
    elif any("/.git/" in f"{path}/" for path in _files_in(changes.git.root, move.old)):
        reason = f"it is or holds a git repository of its own; rename it to {move.new} yourself"
    elif in_the_way := _file_in_the_way(changes.git.root, move.new):
        reason = f"{in_the_way} is a file, and has to be a folder"
    elif os.path.exists(lock := changes.git.path_of("index.lock")):
        reason = f"git is busy, or has left {printable(lock)} behind"
    elif any(map(move.takes, snapshot.unmerged)):
        reason = "it has a merge conflict; settle that first"
    elif any(map(move.takes, snapshot.sparse)):
        reason = "a part of it is outside the sparse checkout"
    else:
        return
    raise MemguardError(f"{printable(move.old)} cannot be moved: {reason}")


def _file_in_the_way(root: str, folder: str) -> str:
    paths = [*folders_above(folder), folder]
    return next((path for path in paths if os.path.isfile(os.path.join(root, path))), "")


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


def _follow_in_symlinks(changes: Changes, move: Move) -> None:
    root = changes.git.root
    moving = {path for path in changes.renames if os.path.islink(os.path.join(root, path))}
    for path in sorted((changes.snapshot.symlinks - changes.snapshot.sparse) | moving):
        if changes.is_flattened_symlink(path):
            written = changes.look_into_file(path)
        else:
            written = os.readlink(os.path.join(root, path)).replace(os.sep, "/")
        if os.path.isabs(written):
            target = path_from(root, written)
            still_holds = not move.takes(target)
        else:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
            still_holds = move.keeps(written, path, target)
        if not still_holds:
            changes.link(move.after(path), move.after(target), "is a symlink that follows the move")
