"""Finds the job's checkout, and opens it whoever owns it."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from memguard.basics.errors import MemguardError
from memguard.display.quoting import listed, quoted
from memguard.repo.git import Git
from memguard.repo.remote import add_setting

_DEEPEST_CHECKOUT = 5  # In folders, as in `go/src/github.com/owner/name`.
# What git needs beside the objects, to read history and to fetch more of it.
_STATE = ("HEAD", "config", "config.worktree", "shallow", "packed-refs", "refs", "reftable", "info")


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
    checkouts = _checkouts_in(Path(workspace), _DEEPEST_CHECKOUT)
    candidates = [folder for folder in checkouts if _is_clone_of(folder, repository)] or checkouts
    if len(candidates) > 1:
        names = listed([quoted(os.path.relpath(folder, workspace)) for folder in candidates])
        raise MemguardError(
            f"the workspace has the checkouts {names}; name one in the input `path`"
        )
    return str(candidates[0]) if candidates else workspace


def open_checkout(folder: str) -> Git:
    root = os.path.realpath(folder)
    if _is_someone_elses(root):
        return _with_own_git_folder(root)
    # This is for Windows, and for a `.git` that is a file.
    add_setting(os.environ, "safe.directory", root.replace(os.sep, "/"))
    git = Git.containing(root)
    if git is None:
        raise MemguardError("the workspace is not a git repository; run actions/checkout first")
    return git


def _checkouts_in(folder: Path, depth: int) -> list[Path]:
    """It looks neither inside a checkout nor behind a symlink."""
    if os.path.exists(folder / ".git"):
        return [folder]
    if depth == 0 or not os.access(folder, os.R_OK | os.X_OK):
        return []
    found = []
    for child in sorted(folder.iterdir()):
        if child.is_dir() and not child.is_symlink():
            found += _checkouts_in(child, depth - 1)
    return found


def _is_clone_of(folder: Path, repository: str) -> bool:
    """The file is read directly, as git refuses to look at another user's repository."""
    config = folder / ".git" / "config"
    text = config.read_text(encoding="utf-8", errors="replace") if config.is_file() else ""
    address = rf"(?im)^\s*url = .*[/:]{re.escape(repository)}(\.git)?$"
    return re.search(address, text) is not None


def _is_someone_elses(root: str) -> bool:
    """So it is in a container job, whose user is not the runner's."""
    git_folder = os.path.join(root, ".git")
    if os.name == "nt" or not os.path.isdir(git_folder):
        return False
    return any(os.stat(path).st_uid != os.geteuid() for path in (root, git_folder))


def _with_own_git_folder(root: str) -> Git:
    """Works in a git folder of our own, which borrows the checkout's objects.

    The checkout's may be closed to our writing, and root would leave files in it that the runner
    cannot remove. Older versions of git also take `safe.directory` only from the user's settings.
    """
    theirs = Path(root, ".git")
    ours = Path(tempfile.mkdtemp(prefix="memguard-git-", dir=os.environ.get("RUNNER_TEMP")))
    for name in _STATE:
        if (theirs / name).is_dir():
            shutil.copytree(theirs / name, ours / name)
        elif (theirs / name).is_file():
            shutil.copyfile(theirs / name, ours / name)
    (ours / "lfs").symlink_to(theirs / "lfs")
    (ours / "objects/info").mkdir(parents=True)
    (ours / "objects/info/alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    return Git.apart(root, str(ours.resolve()))
