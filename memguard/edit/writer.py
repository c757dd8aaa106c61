"""Writes every edit of users' files. Only the merge driver writes git's result itself."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from memguard import system
from memguard.display.quoting import printable
from memguard.display.terminal import step
from memguard.errors import MemguardError
from memguard.git import clone
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.edit.edits import Edit
    from memguard.git.runner import Git
    from memguard.git.snapshot import Snapshot

LONGEST_WAIT = 60  # seconds, for the lock
_DRAFT = regex(r"\.memguard-[-0-9]+\.tmp")
Result = TypeVar("Result")


class FolderMove(NamedTuple):
    """The move of a folder, as `git mv` makes it."""

    old: str
    new: str
    files: Collection[str] = ()  # all that it has on disk, by their old paths

    def takes(self, path: str) -> bool:
        return system.is_within(path, self.old)

    def after(self, path: str) -> str:
        """Returns the path that a file has after the move."""
        return self.new + path.removeprefix(self.old) if self.takes(path) else path


class Work(NamedTuple, Generic[Result]):
    """What a command has planned."""

    result: Result  # what the command needs afterwards
    snapshot: Snapshot | None = None  # where to write; None if there is nothing to change
    edits: Sequence[Edit] = ()
    is_undo: bool = False  # it restores what was there, which exposes nothing
    # Only `init` needs the rest.
    move: FolderMove | None = None
    symlinks: Mapping[str, str] = {}  # by path, the target; left out where the system allows none
    excludes: Sequence[str] = ()  # new lines of this clone's exclude file

    @property
    def renames(self) -> dict[str, str]:
        """The new path of each file that moves with no edit."""
        if self.move is None:
            return {}
        edited = {edit.moved_from for edit in self.edits}
        return {old: self.move.after(old) for old in sorted(self.move.files) if old not in edited}


class WriteError(MemguardError):
    def __init__(self, path: str, reason: str, written: Sequence[Edit] = ()) -> None:
        super().__init__(f"{printable(path)} was not written: {reason}")
        self.written = written


def write(plan: Callable[[], Work[Result]], *, dry_run: bool = False) -> Result:
    """Plans, writes the edits in turn with other writers, and returns the plan's result.

    A dry run writes nothing, and is refused where a real one is.
    """
    with writing(plan, dry_run=dry_run) as result:
        return result


@contextlib.contextmanager
def writing(plan: Callable[[], Work[Result]], *, dry_run: bool = False) -> Iterator[Result]:
    """Like `write`, for a caller that has more to change while the lock is held.

    `plan` must read the repository anew on each call, as it is called again under the lock if
    one of its files has changed since. A plan that changes nothing takes no lock.
    """
    work = plan()
    if work.snapshot is None:
        yield work.result
        return
    from memguard.edit.exposure import check

    if dry_run:
        check(work)
        yield work.result
        return
    with _writers_lock(work.snapshot.git):
        root = work.snapshot.root
        if any(_content(_target(root, edit.old_path)) != edit.before for edit in work.edits):
            work = plan()  # Another writer, an agent or an editor has changed a file.
        if work.snapshot:
            if not work.is_undo:
                check(work)
            _write_files(work.snapshot, work)
        yield work.result


@contextlib.contextmanager
def _writers_lock(git: Git | None) -> Iterator[None]:
    """Holds the operating system's lock on a file, which ends with its process."""
    import tempfile

    import filelock

    if git and os.access(git.git_dir, os.W_OK):  # An agent's sandbox may keep it read-only.
        path = os.path.join(git.git_dir, "memguard-writer.lock")
    else:
        user = os.getuid() if hasattr(os, "getuid") else "user"  # Windows has a folder for each.
        path = os.path.join(tempfile.gettempdir(), f"memguard-writer-{user}.lock")
    try:
        with step("waiting for another memguard to finish writing"):
            held = filelock.FileLock(path, timeout=LONGEST_WAIT).acquire()
    except filelock.Timeout as error:
        raise MemguardError(
            f"nothing was written: after {LONGEST_WAIT} seconds another memguard still holds "
            f"{path}; let it finish or end it, and run this again"
        ) from error
    with held:
        yield


def files_on_disk(root: str, folder: str) -> Iterator[str]:
    """All files in a folder, whatever git thinks of them. A symlink to a folder is a file."""
    full_path = os.path.join(root, folder)
    for entry in sorted(os.listdir(full_path)) if os.path.isdir(full_path) else ():
        path = f"{folder}/{entry}"
        if os.path.isdir(inner := os.path.join(root, path)) and not os.path.islink(inner):
            yield from files_on_disk(root, path)
        else:
            yield path


def _write_files(snapshot: Snapshot, work: Work[Any]) -> None:
    """Writes every draft, and only then renames them into place, so a full disk changes nothing.

    Nothing is written unless every file is still what its edit was computed from.
    """
    root, edits = snapshot.root, sorted(work.edits, key=_writing_order)
    targets = {path: _target(root, path) for edit in edits for path in (edit.old_path, edit.path)}
    targets |= {path: _target(root, path) for path in work.renames.values()}
    for edit in edits:
        _refuse_if_changed(targets, edit)
        if edit.before is not None and not os.stat(targets[edit.old_path]).st_mode & stat.S_IWUSR:
            raise WriteError(edit.old_path, "it is read-only")
    for folder in filter(os.path.isdir, set(map(os.path.dirname, targets.values()))):
        # A killed run has left these, as under the lock no other run has a draft.
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):
            _try(os.unlink, os.path.join(folder, name))
    written: list[Edit] = []
    with contextlib.ExitStack() as cleanup:
        for path, target in targets.items():
            with _writing_to(path, written):
                _make_folder(os.path.dirname(target), cleanup)
        drafts = {}
        for number, edit in enumerate(edits):
            name = f".memguard-{os.getpid()}-{number}.tmp"
            with _writing_to(edit.path, written):
                drafts[edit.path] = edit, _draft(targets, edit, name, cleanup)
        for edit in edits:  # The agent may have written during the syncs.
            _refuse_if_changed(targets, edit)
        if snapshot.git and work.excludes:
            _append_lines(snapshot.git.exclude_file, work.excludes)
        if snapshot.git and work.move:
            clone.stage_move(snapshot.git, work.move.old, work.move.after, snapshot.intent_to_add)
        # A second run knows the store by its index, so that is the last file to leave.
        index = f"{work.move.new}/MEMORY.md" if work.move else None
        renames = {new: old for old, new in work.renames.items()}
        for path in sorted([*drafts, *renames], key=lambda path: path == index):
            with _writing_to(path, written):
                if path in drafts:
                    _put_in_place(targets, *drafts[path])
                    written.append(drafts[path][0])
                elif os.path.lexists(targets[path]):
                    raise WriteError(path, "it already exists")
                else:
                    os.rename(os.path.join(root, renames[path]), targets[path])
    for path, target in work.symlinks.items():
        _write_symlink(snapshot, path, target)
    if work.move:
        for folder, _, _ in os.walk(os.path.join(root, work.move.old), topdown=False):
            _try(os.rmdir, folder)  # The agent may have saved a note meanwhile.


def _write_symlink(snapshot: Snapshot, path: str, target: str) -> None:
    """Makes or replaces a symlink. Where git keeps those as plain files, it is also staged."""
    git, (parent, name) = snapshot.git, os.path.split(path)
    folder = _target(snapshot.root, parent) if parent else snapshot.root
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".memguard-{os.getpid()}.tmp")
    if git and not clone.supports_symlinks(git):
        with open(draft, "xb") as file:
            file.write(os.fsencode(target))
        clone.stage_symlink(git, path, target)
    else:
        try:
            os.symlink(target.replace("/", os.sep), draft)
        except OSError:  # On Windows it takes a privilege. The caller sees that it is missing.
            return
    os.replace(draft, os.path.join(folder, name))


def _writing_order(edit: Edit) -> tuple[bool, ...]:
    """Puts git's rules first, new files before those that lose text to them, and moves last.

    So after a kill between two renames, no text is lost or exposed, and a second run finishes.
    """
    from memguard.edit.exposure import is_rule_file

    is_move, exists = bool(edit.moved_from), edit.before is not None
    is_top_index = edit.path.rpartition("/")[2] == "MEMORY.md"
    shrinks = len(edit.after) < len(edit.before or b"")
    return edit.removes, not is_rule_file(edit.path), is_move, exists, is_top_index, shrinks


@contextlib.contextmanager
def _writing_to(path: str, written: Sequence[Edit]) -> Iterator[None]:
    """Turns a failure into a WriteError that knows what was written before it."""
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
    """Makes a folder, which the cleanup removes again if it stays empty."""
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder), cleanup)
        os.mkdir(folder)
        cleanup.callback(_try, os.rmdir, folder)


def _draft(targets: Mapping[str, str], edit: Edit, name: str, cleanup: contextlib.ExitStack) -> str:
    """Writes the edit's result to a temporary file beside its target, and returns that file."""
    draft = os.path.join(os.path.dirname(targets[edit.path]), name)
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
    """Appends to a file in git's own folder, which may lie outside the work tree."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        file.write(os.fsencode("\n".join(["", *lines, ""])))


def _try(remove: Callable[[str], None], path: str) -> None:
    with contextlib.suppress(OSError):
        remove(path)
