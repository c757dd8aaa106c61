"""The only code that writes users' files."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from memguard.basics import system
from memguard.basics.errors import MemguardError
from memguard.display.quoting import printable

if TYPE_CHECKING:
    from memguard.fixes.edit import Edit
    from memguard.repo.snapshot import Snapshot

Result = TypeVar("Result")


class Work(NamedTuple, Generic[Result]):
    """What a command has planned."""

    result: Result  # what the command needs afterwards
    snapshot: Snapshot | None = None  # where to write; None if there is nothing to change
    edits: Sequence[Edit] = ()


class WriteError(MemguardError):
    def __init__(self, path: str, reason: str, written: Sequence[Edit] = ()) -> None:
        super().__init__(f"{printable(path)} was not written: {reason}")
        self.written = written


def write(plan: Callable[[], Work[Result]]) -> Result:
    """Plan, write the edits in turn with other writers, and return the plan's result."""
    with writing(plan) as result:
        return result


@contextlib.contextmanager
def writing(plan: Callable[[], Work[Result]]) -> Iterator[Result]:
    """Like `write`, for a caller that has more to change while the lock is held.

    `plan` must read the repository anew on each call, as it is called again under the lock if
    others may have written since. A plan that changes nothing takes no lock.
    """
    started = time.time_ns()
    work = plan()
    if work.snapshot is None:
        yield work.result
        return
    from memguard.fixes.lock import writers_lock

    with writers_lock(work.snapshot.git, since=started) as others_wrote:
        if others_wrote or _are_outdated(work.snapshot.root, work.edits):
            work = plan()
        if work.snapshot:
            _write_files(work.snapshot.root, work.edits)
        yield work.result


def move_file(root: str, old_path: str, new_path: str) -> None:
    """Rename a file or a symlink, whatever it holds. The caller has the lock."""
    target = _target(root, new_path)
    if os.path.lexists(target):
        raise WriteError(new_path, "it already exists")
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(os.path.join(root, old_path), target)
    except OSError as error:
        raise WriteError(new_path, str(error.strerror).lower()) from error


def remove_empty_folders(root: str, folder: str) -> None:
    for path, _, _ in os.walk(os.path.join(root, folder), topdown=False):
        with contextlib.suppress(OSError):  # The agent may have saved a note meanwhile.
            os.rmdir(path)


def write_symlink(root: str, path: str, target: str, as_plain_file: bool = False) -> None:
    """Make a symlink, or replace one. Raises OSError where the system allows none."""
    parent, name = os.path.split(path)
    folder = _target(root, parent) if parent else root
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".memguard-{os.getpid()}.tmp")
    if as_plain_file:
        with open(draft, "xb") as file:
            file.write(os.fsencode(target))
    else:
        os.symlink(target.replace("/", os.sep), draft)
    os.replace(draft, os.path.join(folder, name))


def append_lines(path: str, lines: Sequence[str]) -> None:
    """For a file in git's own folder, which may lie outside the work tree."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        file.write(os.fsencode("\n".join(["", *lines, ""])))


def _are_outdated(root: str, edits: Sequence[Edit]) -> bool:
    """An agent or an editor writes without the lock."""
    return any(_content(_target(root, edit.old_path)) != edit.before for edit in edits)


def _write_files(root: str, edits: Sequence[Edit]) -> None:
    """Write each file atomically, new files first, so that moved text always exists somewhere.

    Nothing is written unless every file is still what its edit was computed from.
    """
    targets = {path: _target(root, path) for edit in edits for path in (edit.old_path, edit.path)}
    for edit in edits:
        _refuse_if_changed(targets, edit)
        if edit.before is not None and not os.stat(targets[edit.old_path]).st_mode & stat.S_IWUSR:
            raise WriteError(edit.old_path, "it is read-only")
    for folder in set(map(os.path.dirname, targets.values())):
        _remove_abandoned_drafts(folder)
    ordered = sorted(edits, key=_writing_order)
    for done, edit in enumerate(ordered):
        try:
            _replace(targets, edit)
        except OSError as error:
            raise WriteError(edit.path, str(error.strerror).lower(), ordered[:done]) from error
        except WriteError as error:
            error.written = ordered[:done]
            raise


def _writing_order(edit: Edit) -> tuple[bool, bool, bool, bool]:
    exists = edit.before is not None and not edit.moved_from
    is_top_index = edit.path.rpartition("/")[2] == "MEMORY.md"
    shrinks = len(edit.after) < len(edit.before or b"")
    return edit.removes, exists, is_top_index, shrinks


def _target(root: str, path: str) -> str:
    root = os.path.realpath(root)
    target = os.path.realpath(os.path.join(root, path))
    if not target.startswith(os.path.join(root, "")):
        raise WriteError(path, "it leads out of the repository")
    return target


def _content(target: str) -> bytes | None:
    try:
        with open(target, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _refuse_if_changed(targets: Mapping[str, str], edit: Edit) -> None:
    if edit.moved_from and os.path.lexists(targets[edit.path]):
        raise WriteError(edit.path, "it already exists")
    content = _content(targets[edit.old_path])
    if content == edit.before:
        return
    if content is None:
        raise WriteError(edit.old_path, "it is not in the work tree")
    if edit.before is None:
        raise WriteError(edit.path, "it already exists")
    raise WriteError(edit.old_path, "it changed while memguard ran; run it again")


def _replace(targets: Mapping[str, str], edit: Edit) -> None:
    source, target = targets[edit.old_path], targets[edit.path]
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f".memguard-{os.getpid()}.tmp")

    def put_in_place() -> None:
        # The agent may have written during the sync, or while we waited for it to close the file.
        _refuse_if_changed(targets, edit)
        if edit.removes:
            os.unlink(target)
        else:
            os.replace(draft, target)

    if edit.removes:
        system.once_closed(put_in_place)
        return
    os.makedirs(folder, exist_ok=True)
    try:
        with open(draft, "xb") as file:
            file.write(edit.after)
            file.flush()
            os.fsync(file.fileno())
        if edit.before is not None:
            os.chmod(draft, stat.S_IMODE(os.stat(source).st_mode))
        system.once_closed(put_in_place)
        if edit.moved_from:
            system.once_closed(lambda: os.unlink(source))
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _remove_abandoned_drafts(folder: str) -> None:
    """Remove what a killed run left. A live draft may be that of a writer with another lock."""
    if not os.path.isdir(folder):
        return
    for name in os.listdir(folder):
        draft = re.fullmatch(r"\.memguard-([0-9]{1,9})\.tmp", name)
        if draft and not _is_another_process(int(draft[1])):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(folder, name))


def _is_another_process(process_id: int) -> bool:
    # Windows has no harmless signal, and it refuses to remove a file that is open.
    if process_id == os.getpid() or system.IS_WINDOWS:
        return False
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass  # It is another user's.
    return True
