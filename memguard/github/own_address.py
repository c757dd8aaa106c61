"""How the reader of a comment can run the version of memguard that the Action runs."""

import os
import shlex
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from memguard.git.origin import origin_of
from memguard.github.job import Job

# GitHub's runner unpacks an action to `_actions/OWNER/NAME/REF`, with `REF.completed` beside it.
_DOWNLOADS = "_actions"
_MARK_OF_A_DOWNLOAD = ".completed"


def launch_command(job: Job) -> str:
    if job.command:
        return job.command
    address = _address(job)
    if not address:
        return "memguard"
    return shlex.join(["pipx", "run", "--spec", f"git+{address}", "memguard"])


def _address(job: Job) -> str:
    """As pip takes it, or empty if it is not known.

    The Action's folder is asked first. Inside another composite action, GitHub's
    `action_repository` and `action_ref` are those of the outer one.
    """
    folder = _with_slashes(os.environ.get("GITHUB_ACTION_PATH", ""))
    if folder.is_relative_to(_with_slashes(job.workspace)):
        return _address_of_local_action(job, Path(folder))
    if _DOWNLOADS in folder.parts:
        return _address_of_download(job, folder)
    # Other runners, such as act, name their folders differently, and get these two right.
    repository = os.environ.get("MEMGUARD_ACTION_REPOSITORY")
    ref = os.environ.get("MEMGUARD_ACTION_REF")
    return _on_server(job, repository, ref) if repository and ref else ""


def _address_of_local_action(job: Job, folder: Path) -> str:
    """With `uses: ./FOLDER`, only a clone of its own tells where the Action came from."""
    if folder.resolve() == Path(job.checkout).resolve():
        return ""
    origin = origin_of(folder)
    return "" if origin.obstacle else f"{origin.url}@{origin.commit}"


def _address_of_download(job: Job, folder: PurePosixPath) -> str:
    """A ref may have slashes, so only the runner's mark tells it from a subfolder."""
    marked = (path for path in folder.parents if os.path.isfile(f"{path}{_MARK_OF_A_DOWNLOAD}"))
    download = next(marked, folder)
    downloads = _folder_of_downloads(download)
    if downloads is None:
        return ""
    owner, name, *ref = download.relative_to(downloads).parts
    address = _on_server(job, f"{owner}/{name}", "/".join(ref))
    if download == folder:
        return address
    return f"{address}#subdirectory={quote(str(folder.relative_to(download)))}"


def _folder_of_downloads(download: PurePosixPath) -> PurePosixPath | None:
    # The two nearest folders are passed over, as a repository may be called `_actions` too.
    return next((path for path in download.parents[2:] if path.name == _DOWNLOADS), None)


def _on_server(job: Job, repository: str, ref: str) -> str:
    """An Enterprise Server's name is never tried on github.com, where a stranger may hold it."""
    return f"{job.server_url}/{repository}@{quote(ref, safe='/+')}"


def _with_slashes(path: str) -> PurePosixPath:
    """On Windows, the runner mixes both kinds of slashes in one path."""
    return PurePosixPath(path.replace("\\", "/"))
