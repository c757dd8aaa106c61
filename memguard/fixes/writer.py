"""The only code that writes users' files."""

import contextlib
import glob
import os
import stat
from collections.abc import Sequence

from memguard.basics.errors import MemguardError
from memguard.display.quoting import printable
from memguard.fixes.edit import Edit


class WriteError(MemguardError):
    def __init__(self, path: str, reason: str, written: Sequence[Edit] = ()) -> None:
        super().__init__(f"{printable(path)} was not written: {reason}")
        self.written = written


def write(root: str, edits: Sequence[Edit]) -> None:
    """Writes each file atomically, new files first, so that moved text always exists somewhere.

    Nothing is written unless every file is still what its edit was computed from.
    """
    targets = {edit.path: _target(root, edit) for edit in edits}
    for folder in set(map(os.path.dirname, targets.values())):
        for name in glob.glob(".memguard-*.tmp", root_dir=folder):  # left by a run that was killed
            os.unlink(os.path.join(folder, name))
    ordered = sorted(edits, key=_turn)
    for done, edit in enumerate(ordered):
        try:
            _replace(targets[edit.path], edit)
        except OSError as error:
            raise WriteError(edit.path, str(error.strerror).lower(), ordered[:done]) from error
        except WriteError as error:
            error.written = ordered[:done]
            raise


def _turn(edit: Edit) -> tuple[bool, bool, bool]:
    is_top_index = edit.path.rpartition("/")[2] == "MEMORY.md"
    return edit.before is not None, is_top_index, len(edit.after) < len(edit.before or b"")


def _target(root: str, edit: Edit) -> str:
    root = os.path.realpath(root)
    target = os.path.realpath(os.path.join(root, edit.path))
    if not target.startswith(os.path.join(root, "")):
        raise WriteError(edit.path, "it leads out of the repository")
    _refuse_if_changed(target, edit)
    if edit.before is not None and not os.stat(target).st_mode & stat.S_IWUSR:
        raise WriteError(edit.path, "it is read-only")
    return target


def _refuse_if_changed(target: str, edit: Edit) -> None:
    try:
        with open(target, "rb") as file:
            now = file.read()
    except FileNotFoundError:
        now = None
    if now is None and edit.before is not None:
        raise WriteError(edit.path, "it is not in the work tree")
    if now != edit.before:
        reason = "it changed while memguard ran; run it again"
        raise WriteError(edit.path, "it already exists" if edit.before is None else reason)


def _replace(target: str, edit: Edit) -> None:
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".memguard-{os.getpid()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(edit.after)
            file.flush()
            os.fsync(file.fileno())
        if edit.before is not None:
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        _refuse_if_changed(target, edit)  # again: the agent may have written during the sync
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
