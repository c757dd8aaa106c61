"""What the agent's hook keeps between calls, in small files under the git directory.

That is where the memory is, which notes name each file, and what each conversation was told. The
hook runs around every tool use, so this starts git and imports more only when that is out of date.
Nor does it use `git.cache`, whose database takes longer to open than an idle call lasts.
"""

import json
import os
import time

from memguard.errors import NoStoreError
from memguard.system import path_from

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any

    from memguard.git.scope import Scope
    from memguard.memory.repository import Repository

_SECONDS_KEPT = 30 * 86_400  # By default, the client keeps a conversation for as long.
_CLOCK_TICK = 20_000_000  # In nanoseconds. The times of files lag behind the clock by up to this.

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


class Overview:
    """A work tree's memory. It holds until a file or folder that it watches changes."""

    def __init__(
        self,
        stores: list[str],
        documents: list[str],
        has_guards: bool,
        recall_key: str,
        built_at: int,
        watched: dict[str, Signature],
    ) -> None:
        self.stores = stores
        self.documents = documents  # This is the memory that is in no store.
        self.has_guards = has_guards
        self.recall_key = recall_key  # It changes with all that the recall table is made from.
        self.built_at = built_at  # In nanoseconds since 1970.
        self.watched = watched

    @property
    def has_memory(self) -> bool:
        return bool(self.stores or self.documents)

    def may_be_memory(self, path: str) -> bool:
        prefixes = tuple(f"{store}/" if store else "" for store in self.stores)
        return path in self.documents or path.startswith(prefixes)

    def is_older_than(self, full_path: str) -> bool:
        return _last_change(signature(full_path)) >= self.built_at


def overview_of(checkout: Checkout, rebuild: bool = False) -> Overview:
    """Returns the saved overview if it still holds, or else a new one."""
    key = [checkout.root, __file__, signature(__file__)]  # Another installation may differ.
    saved = None if rebuild else checkout.load("overview", key)
    if saved and all(signature(path) == signed for path, signed in saved["watched"].items()):
        return Overview(**saved)
    overview, is_settled = _build_overview(checkout, key)
    if is_settled:
        checkout.save("overview", key, vars(overview))
    return overview


def recall_table(checkout: Checkout, overview: Overview) -> "dict[str, Any]":
    """Returns the notes that name each file, as `recall.build_recall_table` describes."""
    table: dict[str, Any] | None = checkout.load("recall", overview.recall_key)
    if table is None:
        from memguard.agent.recall import build_recall_table

        table = build_recall_table(checkout.root)
        checkout.save("recall", overview.recall_key, table)
    return table


def repository_in(scope: "Scope") -> "Repository | None":
    """Returns the repository, or None if there is no memory."""
    from memguard.engine.opening import open_repository

    try:
        return open_repository(scope)
    except NoStoreError:
        return None


def _build_overview(checkout: Checkout, installation: object) -> tuple[Overview, bool]:
    """Returns a new overview, and whether it may be saved: no watched file changed meanwhile."""
    from memguard.clients.catalog import USUAL_PLACES
    from memguard.git.cache import digest
    from memguard.git.scope import open_scope
    from memguard.memory.discovery import may_declare_a_guard, read_markdown_in, store_of
    from memguard.memory.settings import SETTINGS_FILES

    started = time.time_ns() - _CLOCK_TICK
    scope = open_scope(start=checkout.root)
    snapshot = scope.snapshot
    repo = repository_in(scope)
    stores = list(repo.store_paths) if repo else []
    documents = list(repo.other_paths) if repo else []
    has_guards = any(map(may_declare_a_guard, read_markdown_in(snapshot, stores).values()))

    notes = [path for path in snapshot.markdown_files if store_of(path, stores) is not None]
    sources = _signatures(checkout, [*notes, *SETTINGS_FILES])
    recall_key = digest(repr([installation, stores, sources, sorted(snapshot.files)]))

    folders = [folder for folder in snapshot.folders if store_of(folder, stores) is not None]
    folders += [*stores, *USUAL_PLACES]
    # A store in an unusual place comes with a commit, a pull or `git add`, and each writes this.
    git_index = os.path.join(checkout.git_dir, "index")
    others = [*documents, ".gitignore", git_index, *folders, *_subfolders(checkout, folders)]
    watched = sources | _signatures(checkout, others)

    finished = time.time_ns()
    is_settled = not any(started <= _last_change(signed) <= finished for signed in watched.values())
    return Overview(stores, documents, has_guards, recall_key, started, watched), is_settled


def _signatures(checkout: Checkout, paths: list[str]) -> dict[str, Signature]:
    full_paths = [os.path.join(checkout.root, path) for path in paths]
    return {full_path: signature(full_path) for full_path in full_paths}


def _subfolders(checkout: Checkout, folders: list[str]) -> list[str]:
    """Returns the subfolders on disk. Git lists no empty one, yet the next note may go there."""
    import contextlib

    found: list[str] = []
    for folder in folders:
        full_path = os.path.join(checkout.root, folder)
        with contextlib.suppress(OSError), os.scandir(full_path) as children:
            found += [child.path for child in children if child.is_dir() and child.name != ".git"]
    return found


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


def _last_change(signed: Signature) -> int:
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
