"""Finds the job's checkout, and opens it whoever owns it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memguard.display.quoting import listed, quoted
from memguard.errors import MemguardError
from memguard.git.clone import add_to_file, settings_in
from memguard.git.origin import parse_address
from memguard.git.remote import add_setting
from memguard.git.runner import Git

_DEEPEST_CHECKOUT = 5  # In folders, as in `go/src/github.com/owner/name`.
# What git needs beside the objects, to read history and to fetch more of it.
_STATE = ("HEAD", "shallow", "packed-refs", "refs", "reftable", "info")
# Git reads these from a repository's own file of settings, and not from one that it includes.
_FORMAT_SETTINGS = r"^(core\.repositoryformatversion|extensions\..*)$"


def find_checkout(workspace: str, typed: str, repository: str) -> str:
    """The folder that the input `path` names, or else the one to which the job has checked out."""
    if typed:
        folder = os.path.join(workspace, typed)
        if not os.path.exists(os.path.join(folder, ".git")):
            raise MemguardError(
                f"the input `path` is {quoted(typed)}, which is no checkout; "
                "give it the same `path` as actions/checkout"
            )
        return folder
    root = Path(workspace)
    ours = _outermost(root, lambda folder: _is_clone_of(folder, repository))
    # A job may have checked out only a fork, or a mirror.
    candidates = ours or _outermost(root, _is_checkout)
    if len(candidates) > 1 and _is_checkout(root):
        return workspace
    if len(candidates) > 1:
        names = listed([quoted(os.path.relpath(folder, workspace)) for folder in candidates])
        raise MemguardError(
            f"the workspace has the checkouts {names}; name one in the input `path`"
        )
    return str(candidates[0]) if candidates else workspace


@contextmanager
def open_checkout(folder: str) -> Iterator[Git]:
    """Opens a checkout for git, even if another user owns it."""
    root = os.path.realpath(folder)
    if _has_another_owner(root):
        with tempfile.TemporaryDirectory(
            prefix="memguard-git-", dir=os.environ.get("RUNNER_TEMP"), ignore_cleanup_errors=True
        ) as scratch:
            yield _with_own_git_folder(root, Path(scratch))
        return
    # This is for Windows, and for a `.git` that is a file.
    add_setting(os.environ, "safe.directory", root.replace(os.sep, "/"))
    git = Git.containing(root)
    if git is None:
        raise MemguardError("the workspace is not a git repository; run actions/checkout first")
    yield git


def _outermost(
    folder: Path, is_wanted: Callable[[Path], bool], depth: int = _DEEPEST_CHECKOUT
) -> list[Path]:
    """The wanted folders. It looks neither inside one of them nor behind a symlink."""
    if is_wanted(folder):
        return [folder]
    if depth == 0 or not os.access(folder, os.R_OK | os.X_OK):
        return []
    found = []
    for child in sorted(folder.iterdir()):
        if child.name != ".git" and not child.is_symlink() and child.is_dir():
            found += _outermost(child, is_wanted, depth - 1)
    return found


def _is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def _is_clone_of(folder: Path, repository: str) -> bool:
    """Whether a remote is this repository. Git would refuse to open another user's clone."""
    config = folder / ".git" / "config"
    if not os.path.isfile(config):
        return False
    for _, url in settings_in(config, r"^remote\..*\.url$"):
        address = parse_address(url)
        # A server may have a path of its own in front.
        if address and f"/{address.repository}".lower().endswith(f"/{repository}".lower()):
            return True
    return False


def _has_another_owner(root: str) -> bool:
    """Whether another user owns the checkout, as in a container job."""
    git_folder = os.path.join(root, ".git")
    if os.name == "nt" or not os.path.isdir(git_folder):
        return False
    return any(os.stat(path).st_uid != os.geteuid() for path in (root, git_folder))


def _with_own_git_folder(root: str, ours: Path) -> Git:
    """Works in a git folder of our own, which borrows the checkout's objects.

    The checkout's may be closed to our writing, and root would leave files in it that the runner
    cannot remove. Older versions of git also take `safe.directory` only from the user's settings.
    """
    theirs = Path(root, ".git")
    for name in _STATE:
        if (theirs / name).is_dir():
            shutil.copytree(theirs / name, ours / name)
        elif (theirs / name).is_file():
            shutil.copyfile(theirs / name, ours / name)
    for key, value in settings_in(theirs / "config", _FORMAT_SETTINGS):
        add_to_file(ours / "config", key, value)
    # The other settings may hold the job's token, so they are included and not copied.
    for name in ("config", "config.worktree"):
        add_to_file(ours / name, "include.path", str(theirs / name))
    (ours / "lfs").symlink_to(theirs / "lfs")
    (ours / "objects/info").mkdir(parents=True)
    (ours / "objects/info/alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    return Git.apart(root, str(ours.resolve()))
