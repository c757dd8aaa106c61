"""What `init` is going to do to a clone. Nothing happens until the command carries it out."""

import os

from memguard.basics.errors import MemguardError, UnreadableError
from memguard.basics.system import path_from
from memguard.display.quoting import printable
from memguard.fixes.edit import Edit
from memguard.markdown.document import Document, Splice
from memguard.repo.git import Git
from memguard.repo.snapshot import Snapshot


class Changes:
    def __init__(self, git: Git, snapshot: Snapshot) -> None:
        self.git = git
        self.snapshot = snapshot
        self.edits: dict[str, Edit] = {}
        self.git_settings: dict[str, str] = {}  # set in this order
        self.installs_hooks = False
        self.remarks: list[str] = []

    @property
    def is_empty(self) -> bool:
        return not (self.edits or self.git_settings or self.installs_hooks)

    def read(self, path: str) -> Document | None:
        """A file as it will be with the edits so far."""
        path = self.real(path)
        try:
            edit = self.edits.get(path)
            raw = edit.after if edit else self.snapshot.read_uncommitted(path)
            return None if raw is None else Document(path, raw)
        except UnreadableError as error:
            raise MemguardError(f"{path}: {error}") from error

    def text(self, path: str) -> str:
        document = self.read(path)
        return document.text if document else ""

    def names(self, path: str, word: str) -> bool:
        """Whether a script or a YAML file has this word outside its comment lines.

        The file is only looked into, so it may be in any encoding, or a compiled program.
        """
        path = self.real(path)
        edit = self.edits.get(path)
        try:
            raw = edit.after if edit else self.snapshot.read_uncommitted(path)
        except UnreadableError:
            return False
        lines = (raw or b"").decode("utf-8-sig", errors="replace").splitlines()
        return any(word in line for line in lines if not line.lstrip().startswith("#"))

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
        earlier = self.edits.get(path) or Edit(path, present, b"")
        self.edits[path] = earlier._replace(after=content, said=[*earlier.said, done])

    def append(self, path: str, lines: list[str], done: str, is_apart: bool = False) -> None:
        """With `is_apart`, a blank line comes between the file's text and the new lines."""
        document = self.read(path) or Document(path, b"")
        if is_apart and document.lines and document.lines[-1].strip():
            lines = ["", *lines]
        end = len(document.lines)
        self.write(path, document.spliced([Splice(end, end, lines)]), done)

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
