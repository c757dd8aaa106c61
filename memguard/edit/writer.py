"""The only code that writes users' files."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from memguard import system
from memguard.display.quoting import printable
from memguard.errors import MemguardError

if TYPE_CHECKING:
    from memguard.edit.model import Edit
    from memguard.git.snapshot import Snapshot

Result = TypeVar("Result")


class Work(NamedTuple, Generic[Result]):
    """What a command has planned."""

    result: Result  # what the command needs afterwards
    snapshot: Snapshot | None = None  # where to write; None if there is nothing to change
    edits: Sequence[Edit] = ()
    is_undo: bool = False  # it restores what was there, which exposes nothing
    # Only `init` needs the rest.
    renames: Mapping[str, str] = {}  # the new path of each file that moves with no edit
    symlinks: Collection[str] = ()  # the caller makes these afterwards
    shared: Collection[str] = ()  # ignored files that git is meant to take from now on
    own_ignore_lines: Sequence[str] = ()  # what this clone's exclude file gains
    when_ready: Callable[[], None] = lambda: None  # runs just before the first file changes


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
    from memguard.edit.exposure import check
    from memguard.edit.lock import writers_lock

    with writers_lock(work.snapshot.git, since=started) as others_wrote:
        if others_wrote or _are_outdated(work.snapshot.root, work.edits):
            work = plan()
        if work.snapshot:
            if not work.is_undo:
                check(work)
            _write_files(work.snapshot, work)
        yield work.result


def remove_empty_folders(root: str, folder: str) -> None:
    for path, _, _ in os.walk(os.path.join(root, folder), topdown=False):
        _try(os.rmdir, path)  # The agent may have saved a note meanwhile.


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


def _are_outdated(root: str, edits: Sequence[Edit]) -> bool:
    """An agent or an editor writes without the lock."""
    return any(_content(_target(root, edit.old_path)) != edit.before for edit in edits)


def _write_files(snapshot: Snapshot, work: Work[Any]) -> None:
    """Write every draft, and only then rename them into place, so a full disk changes nothing.

    Nothing is written unless every file is still what its edit was computed from.
    """
    root, edits = snapshot.root, sorted(work.edits, key=_writing_order)
    targets = {path: _target(root, path) for edit in edits for path in (edit.old_path, edit.path)}
    targets |= {path: _target(root, path) for path in work.renames.values()}
    for edit in edits:
        _refuse_if_changed(targets, edit)
        if edit.before is not None and not os.stat(targets[edit.old_path]).st_mode & stat.S_IWUSR:
            raise WriteError(edit.old_path, "it is read-only")
    for folder in set(map(os.path.dirname, targets.values())):
        _remove_abandoned_drafts(folder)
    written: list[Edit] = []
    with contextlib.ExitStack() as cleanup:
        for path, target in targets.items():
            with _writing_to(path, written):
                _make_folder(os.path.dirname(target), cleanup)
        drafts = []
        for number, edit in enumerate(edits):
            with _writing_to(edit.path, written):
                drafts.append(_draft(targets, edit, number, cleanup))
        for edit in edits:  # The agent may have written during the syncs.
            _refuse_if_changed(targets, edit)
        if snapshot.git and work.own_ignore_lines:
            _append_lines(snapshot.git.exclude_file, work.own_ignore_lines)
        work.when_ready()
        for edit, draft in zip(edits, drafts, strict=True):
            with _writing_to(edit.path, written):
                _put_in_place(targets, edit, draft)
            written.append(edit)
        for old, new in work.renames.items():
            with _writing_to(new, written):
                if os.path.lexists(targets[new]):
                    raise WriteError(new, "it already exists")
                os.rename(os.path.join(root, old), targets[new])


def _writing_order(edit: Edit) -> tuple[bool, ...]:
    """After a kill between two renames, no text is lost or exposed, and a second run finishes.

    So git's rules come first, new files before those that lose text to them, and moves last.
    """
    from memguard.edit.exposure import is_rule_file

    is_move, exists = bool(edit.moved_from), edit.before is not None
    is_top_index = edit.path.rpartition("/")[2] == "MEMORY.md"
    shrinks = len(edit.after) < len(edit.before or b"")
    return edit.removes, not is_rule_file(edit.path), is_move, exists, is_top_index, shrinks


@contextlib.contextmanager
def _writing_to(path: str, written: Sequence[Edit]) -> Iterator[None]:
    """Turn a failure into a WriteError that knows what was written before it."""
    try:
        yield
    except OSError as error:
        raise WriteError(path, str(error.strerror).lower(), written) from error
    except WriteError as error:
        error.written = written
        raise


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


def _make_folder(folder: str, cleanup: contextlib.ExitStack) -> None:
    """The cleanup removes a new folder again if it stays empty."""
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder), cleanup)
        os.mkdir(folder)
        cleanup.callback(_try, os.rmdir, folder)


def _draft(
    targets: Mapping[str, str], edit: Edit, number: int, cleanup: contextlib.ExitStack
) -> str:
    """Write the edit's result to a temporary file beside its target, and return that file."""
    draft = os.path.join(
        os.path.dirname(targets[edit.path]), f".memguard-{os.getpid()}-{number}.tmp"
    )
    cleanup.callback(_try, os.unlink, draft)
    with open(draft, "xb") as file:
        if edit.before is not None:
            os.chmod(draft, stat.S_IMODE(os.stat(targets[edit.old_path]).st_mode))
        file.write(edit.after)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _put_in_place(targets: Mapping[str, str], edit: Edit, draft: str) -> None:
    def replace() -> None:
        # The agent may have written while we waited for it to close the file.
        _refuse_if_changed(targets, edit)
        if edit.removes:
            os.unlink(targets[edit.path])
        else:
            os.replace(draft, targets[edit.path])

    system.once_closed(replace)
    if edit.moved_from:
        system.once_closed(lambda: os.unlink(targets[edit.moved_from]))


def _append_lines(path: str, lines: Sequence[str]) -> None:
    """For a file in git's own folder, which may lie outside the work tree."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        file.write(os.fsencode("\n".join(["", *lines, ""])))


def _try(remove: Callable[[str], None], path: str) -> None:
    with contextlib.suppress(OSError):
        remove(path)


def _remove_abandoned_drafts(folder: str) -> None:
    """Remove what a killed run left. A live draft may be that of a writer with another lock."""
    if not os.path.isdir(folder):
        return
    for name in os.listdir(folder):
        draft = re.fullmatch(r"\.memguard-([0-9]{1,9})(-[0-9]+)?\.tmp", name)
        if draft and not _is_another_process(int(draft[1])):
            _try(os.unlink, os.path.join(folder, name))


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
