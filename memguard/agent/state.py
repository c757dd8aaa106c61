"""What the agent's hook keeps between calls, in small files under the git directory.

The hook runs around every tool use, so this module starts no git and imports little. For the same
reason it does not use `git.cache`, whose database takes longer to open than an idle call lasts.
"""

import json
import os

from memguard.system import path_from

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any

_SECONDS_KEPT = 30 * 86_400  # By default, the client keeps a conversation for as long.

Signature = list[int]


class Checkout:
    """A work tree, and the state that is kept in its git directory."""

    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir

    @property
    def can_keep_state(self) -> bool:
        """Whether the git directory is writable, which in an agent's sandbox it may not be."""
        return os.access(self.git_dir, os.W_OK)

    @property
    def common_dir(self) -> str:
        """The folder that all worktrees of one repository share."""
        pointer = _first_line(os.path.join(self.git_dir, "commondir"))
        return os.path.realpath(os.path.join(self.git_dir, pointer))

    def relative(self, full_path: str) -> str | None:
        """Returns the path from the repository root, or None if it lies outside."""
        path = path_from(self.root, full_path)
        return None if path.split("/")[0] in (".", "..") else path

    def worktree_of(self, place: str) -> "Checkout":
        """Returns the other worktree of this repository that holds a place, or else this one."""
        other = checkout_around(place)
        if other and other.root != self.root and other.common_dir == self.common_dir:
            return other
        return self

    def state_path(self, name: str) -> str:
        return os.path.join(self.git_dir, "memguard", name)

    def load(self, name: str, key: object) -> "Any":
        """Returns the value that was saved with this key. An absent or damaged file gives None."""
        try:
            with open(self.state_path(name), "rb") as file:
                saved_key, value = json.load(file)
        except (OSError, ValueError, TypeError):
            return None
        return value if saved_key == key else None

    def save(self, name: str, key: object, value: object) -> None:
        """Replaces a file in one step, so no reader sees a part. On a full disk nothing changes."""
        import contextlib

        path = self.state_path(name)
        draft = f"{path}.{os.getpid()}.tmp"
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "wb") as file:
                file.write(json.dumps([key, value], separators=(",", ":")).encode())
            os.replace(draft, path)
        except OSError:
            with contextlib.suppress(OSError):
                os.unlink(draft)

    def remove_old_conversations(self) -> None:
        import contextlib
        import time

        oldest_kept = time.time() - _SECONDS_KEPT
        # There may be none yet, and another hook may be removing the same ones.
        with contextlib.suppress(OSError), os.scandir(self.state_path("conversations")) as folders:
            for folder in folders:
                if folder.stat(follow_symlinks=False).st_mtime < oldest_kept:
                    _remove(folder.path)


class Conversation:
    """What has been said in one conversation.

    Each thing is an empty file. Only one process can create it, so of several hooks that run at
    the same time, only one says the thing.
    """

    def __init__(self, checkout: Checkout, session_id: str) -> None:
        self.checkout = checkout
        name = os.path.join("conversations", _file_name(session_id))
        self.baseline_name = os.path.join(name, "baseline")
        self._folder = checkout.state_path(name)

    @property
    def has_baseline(self) -> bool:
        return os.path.exists(self.checkout.state_path(self.baseline_name))

    def claim(self, topic: str, thing: str) -> bool:
        """Returns True only the first time, and never if the claim cannot be saved."""
        path = self._path(topic, thing)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "xb"):
                return True
        except OSError:
            return False

    def is_claimed(self, topic: str, thing: str) -> bool:
        return os.path.exists(self._path(topic, thing))

    def forget(self, topic: str) -> None:
        _remove(os.path.join(self._folder, _file_name(topic)))

    def _path(self, topic: str, thing: str) -> str:
        return os.path.join(self._folder, _file_name(topic), _file_name(thing))


def checkout_around(real_path: str) -> Checkout | None:
    """Returns the work tree around a path: None outside git, or if a variable redirects git."""
    if is_git_redirected():
        return None
    place = real_path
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


def is_git_redirected() -> bool:
    return "GIT_DIR" in os.environ or "GIT_WORK_TREE" in os.environ


def signature(full_path: str) -> Signature:
    """Returns what changes when a file is written, or a folder's names change; [] if absent."""
    try:
        status = os.stat(full_path)
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def last_change(signed: Signature) -> int:
    """Returns a signature's time, in nanoseconds since 1970."""
    return max(signed[:2], default=0)


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except OSError:
        return ""


def _remove(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def _file_name(text: str) -> str:
    """Returns a safe name for any text, such as the client's ids."""
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
