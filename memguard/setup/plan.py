"""What `init` is going to do to a clone. Nothing happens until the writer gets the plan."""

import os
import posixpath
from typing import NamedTuple, TypeVar

from memguard.edit.edits import Edit
from memguard.edit.writer import FolderMove, Work
from memguard.errors import MemguardError, UnreadableError
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document, Splice
from memguard.setup.installed import Checkout

Result = TypeVar("Result")


class Symlink(NamedTuple):
    target: str  # as the link holds it, from its own folder
    message: str


class SetupPlan(Checkout):
    """A checkout with planned edits. Paths are those that the files have after any move."""

    def __init__(self, git: Git, snapshot: Snapshot) -> None:
        super().__init__(git, snapshot)
        self.edits: dict[str, Edit] = {}
        self.symlinks: dict[str, Symlink] = {}
        self.move: FolderMove | None = None
        self.excludes: dict[str, str] = {}  # new lines of this clone's exclude file, with reasons
        self.git_settings: dict[str, str] = {}  # set in this order
        self.hook_stages: list[str] = []  # the hooks of git that pre-commit is to install
        self.main_checkout: SetupPlan | None = None  # what a linked worktree needs done there
        self.to_add: list[str] = []  # untracked paths that other clones need, edited or not
        self.to_force: list[str] = []  # the same, where git ignores them
        self.remarks: list[str] = []
        self.tasks: list[str] = []  # what the set-up still needs, and only a person can do

    @property
    def is_empty(self) -> bool:
        if self.main_checkout and not self.main_checkout.is_empty:
            return False
        in_git = [self.git_settings, self.hook_stages, self.excludes]
        return not any([self.edits, self.symlinks, self.move, *in_git])

    @property
    def moves_the_index(self) -> bool:
        """False also for a move that only takes along what an earlier one has left."""
        return self.move is not None and f"{self.move.old}/MEMORY.md" in self.move.files

    @property
    def settings_owner(self) -> "SetupPlan":
        """The plan of the checkout whose local settings the client reads."""
        return self.main_checkout or self

    def work(self, result: Result) -> Work[Result]:
        """The plan as the writer takes it."""
        return Work(
            result,
            None if self.is_empty else self.snapshot,
            list(self.edits.values()),
            move=self.move,
            symlinks={path: link.target for path, link in self.symlinks.items()},
            excludes=list(self.excludes),
        )

    def edited_snapshot(self) -> Snapshot:
        return self.snapshot.overlaid({path: edit.after for path, edit in self.edits.items()})

    def read(self, path: str) -> Document | None:
        """A file that is to be edited, with the edits so far. Raises MemguardError."""
        path = self.real(path)
        try:
            raw = self._content(path)
            return None if raw is None else Document(path, raw)
        except UnreadableError as error:
            raise MemguardError(f"{self._moved_from(path) or path}: {error}") from error

    def text(self, path: str) -> str:
        document = self.read(path)
        return document.text if document else ""

    def write(self, path: str, content: bytes, message: str) -> None:
        """Plans a file's content. A symlink and its target get one edit."""
        path = self.real(path)
        document = self.read(path)
        present = document.raw if document else None
        if content == present:
            return
        if path in self.snapshot.symlinks:
            raise MemguardError(
                f"{path} is a symlink that leads to no file of this repository, and this clone "
                "has it as a plain file; fix or remove it, and run `memguard init` again"
            )
        edit = self.edits.get(path) or Edit(path, present, b"", moved_from=self._moved_from(path))
        self.edits[path] = edit._replace(after=content, messages=[*edit.messages, message])

    def append(self, path: str, lines: list[str], message: str, is_apart: bool = False) -> None:
        """Plans lines at the end of a file: with `is_apart`, after a blank line."""
        document = self.read(path) or Document(path, b"")
        if is_apart and document.lines and document.lines[-1].strip():
            lines = ["", *lines]
        end = len(document.lines)
        self.write(path, document.spliced([Splice(end, end, lines)]), message)

    def link(self, path: str, target: str, message: str) -> None:
        """Plans a symlink. Both paths are from the repository root."""
        folder = os.path.join(self.git.root, posixpath.dirname(path))
        relative = os.path.relpath(os.path.join(self.git.root, target), folder)
        self.symlinks[path] = Symlink(relative.replace(os.sep, "/"), message)

    def set_git(self, key: str, value: str) -> None:
        if self.git.setting(key) != value:
            self.git_settings[key] = value

    def _content(self, path: str) -> bytes | None:
        edit = self.edits.get(path)
        return edit.after if edit else super()._content(self._moved_from(path) or path)

    def _moved_from(self, path: str) -> str:
        """The file that the move brings to this path, or ""."""
        if self.move is None or not path.startswith(f"{self.move.new}/"):
            return ""
        old_path = self.move.old + path.removeprefix(self.move.new)
        return old_path if old_path in self.move.files else ""
