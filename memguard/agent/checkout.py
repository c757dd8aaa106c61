"""Finds a work tree and its git directory without starting git, which takes a hook too long."""

import os

from memguard.system import path_from


class Checkout:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir

    @property
    def can_keep_state(self) -> bool:
        """An agent's sandbox may keep the git directory read-only."""
        return os.access(self.git_dir, os.W_OK)

    @property
    def common_dir(self) -> str:
        """The folder that all worktrees of one repository share."""
        pointer = _first_line(os.path.join(self.git_dir, "commondir"))
        return os.path.realpath(os.path.join(self.git_dir, pointer))

    def state_path(self, *names: str) -> str:
        return os.path.join(self.git_dir, "memguard", *names)

    def relative(self, full_path: str) -> str | None:
        """The path from the top of the work tree, or None if it lies outside."""
        path = path_from(self.root, full_path)
        return None if path.split("/")[0] in (".", "..") else path

    def worktree_of(self, place: str) -> "Checkout":
        """The other worktree of this repository that holds a place, if one does. Else this one."""
        other = checkout_around(place)
        if other and other.root != self.root and other.common_dir == self.common_dir:
            return other
        return self


def checkout_around(place: str) -> Checkout | None:
    """`place` is a real path. None outside git, or if a variable sends git elsewhere."""
    if "GIT_DIR" in os.environ or "GIT_WORK_TREE" in os.environ:
        return None
    while True:
        git_dir = os.path.join(place, ".git")
        if os.path.isfile(git_dir):  # In a linked worktree or a submodule, it names the folder.
            pointer = _first_line(git_dir).removeprefix("gitdir: ")
            git_dir = os.path.realpath(os.path.join(place, pointer))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            return Checkout(place, git_dir)
        if place == os.path.dirname(place):
            return None
        place = os.path.dirname(place)


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except OSError:
        return ""
