"""What `init` is going to do to a clone. Nothing happens until the command carries it out."""

import os
import posixpath
from typing import NamedTuple

from memguard.display.quoting import printable
from memguard.edit.model import Edit
from memguard.errors import MemguardError, UnreadableError
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document, Splice
from memguard.setup.move_paths import Move
from memguard.system import path_from


class Symlink(NamedTuple):
    target: str  # as the link holds it, from its own folder
    messages: str


class Changes:
    """Paths are those that the files will have after the move, if there is one."""

    def __init__(self, git: Git, snapshot: Snapshot) -> None:
        self.git = git
        self.snapshot = snapshot
        self.edits: dict[str, Edit] = {}
        self.links: dict[str, Symlink] = {}
        self.move: Move | None = None
        self.renames: dict[str, str] = {}  # the new path of each file that the move takes
        self.needed: list[str] = []  # untracked paths that other clones need, edited or not
        self.shared: set[str] = set()  # the ignored files that git is to take, as named now
        self.own_ignore_lines: list[str] = []  # what this clone's exclude file gains
        self.exceptions: dict[str, list[str]] = {}  # the lines that each .gitignore gains
        self.main_checkout: Changes | None = None  # what a linked worktree needs done there
        self.git_settings: dict[str, str] = {}  # set in this order
        self.hook_stages: list[str] = []  # the hooks of git that pre-commit is to install
        self.remarks: list[str] = []
        self.tasks: list[str] = []  # what the set-up still needs, and only a person can do

    @property
    def is_empty(self) -> bool:
        if self.main_checkout and self.main_checkout.edits:
            return False
        to_git = [self.git_settings, self.hook_stages, self.own_ignore_lines]
        return not any([self.edits, self.links, self.move, *to_git])

    @property
    def moves_the_index(self) -> bool:
        """Otherwise a move only takes along what an earlier one has left."""
        return self.move is not None and f"{self.move.old}/MEMORY.md" in self.renames

    def read(self, path: str) -> Document | None:
        """A file as it will be with the edits so far."""
        path = self.real(path)
        try:
            raw = self._content(path)
            return None if raw is None else Document(path, raw)
        except UnreadableError as error:
            raise MemguardError(f"{self._source_of(path) or path}: {error}") from error

    def text(self, path: str) -> str:
        document = self.read(path)
        return document.text if document else ""

    def look_into(self, path: str) -> str:
        """The text of a file that is not edited. It may be in any encoding, or a program."""
        return self.look_into_file(self.real(path))

    def look_into_file(self, path: str) -> str:
        """Like `look_into`, without following a symlink that git wrote as a plain file."""
        try:
            return (self._content(path) or b"").decode("utf-8-sig", errors="replace")
        except UnreadableError:
            return ""

    def write(self, path: str, content: bytes, done: str) -> None:
        asked, path = path, self.real(path)
        document = self.read(path)
        present = document.raw if document else None
        if content == present:
            return
        if path in self.snapshot.symlinks:
            raise MemguardError(
                f"{path} is a symlink that leads to no file of this repository, and this clone "
                "has it as a plain file; mend or remove it, and run `memguard init` again"
            )
        if asked in self.snapshot.symlinks:
            self.remarks.append(
                f"{asked} is a symlink, so its new lines go into {printable(path)}."
            )
        earlier = self.edits.get(path) or Edit(path, present, b"", moved_from=self._source_of(path))
        self.edits[path] = earlier._replace(after=content, messages=[*earlier.messages, done])

    def append(self, path: str, lines: list[str], done: str, is_apart: bool = False) -> None:
        """With `is_apart`, a blank line comes between the file's text and the new lines."""
        document = self.read(path) or Document(path, b"")
        if is_apart and document.lines and document.lines[-1].strip():
            lines = ["", *lines]
        end = len(document.lines)
        self.write(path, document.spliced([Splice(end, end, lines)]), done)

    def link(self, path: str, target: str, done: str) -> None:
        """Plan a symlink. Both paths are from the top of the repository."""
        folder = os.path.join(self.git.root, posixpath.dirname(path))
        relative = os.path.relpath(os.path.join(self.git.root, target), folder)
        self.links[path] = Symlink(relative.replace(os.sep, "/"), done)

    def set_git(self, key: str, value: str) -> None:
        if self.git.setting(key) != value:
            self.git_settings[key] = value

    def real(self, path: str) -> str:
        """CLAUDE.md is often a symlink to AGENTS.md, and the two must get one edit."""
        # Where git writes symlinks as plain files, as on Windows, only git knows what they are.
        path = self.snapshot.resolve(path) or path
        full = os.path.realpath(os.path.join(self.git.root, path))
        return path_from(self.git.root, full)

    def is_flattened_symlink(self, path: str) -> bool:
        """Whether git has written this symlink as a plain file that holds its target's name."""
        is_link_on_disk = os.path.islink(os.path.join(self.git.root, path))
        return path in self.snapshot.symlinks and not is_link_on_disk

    def _content(self, path: str) -> bytes | None:
        edit = self.edits.get(path)
        return edit.after if edit else self.snapshot.read_uncommitted(self._source_of(path) or path)

    def _source_of(self, path: str) -> str:
        """The file that the move brings to this path, or ""."""
        if self.move is None:
            return ""
        old_path = Move(self.move.new, self.move.old).after(path)
        return old_path if self.renames.get(old_path) == path else ""
