"""The files of a repository at one moment: in the work tree, staged, or in a commit."""

import copy
import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from memguard import limits
from memguard.errors import AbsentError, UnreadableError
from memguard.git.blobs import blob_contents, blob_id, blob_sizes, read_present_blobs
from memguard.git.cache import Cache
from memguard.git.disk import LEADS_NOWHERE, read_file, too_large
from memguard.git.lfs import behind_pointer
from memguard.git.runner import Git, split_paths
from memguard.places import is_markdown
from memguard.system import for_git, from_git

Content = bytes | UnreadableError


class Snapshot:
    """Paths are relative to `root`, with `/`. The functions in `listing` build one."""

    def __init__(self, root: str, git: Git | None, commit: str | None = None) -> None:
        self.root = root
        self.git = git
        self.cache = git.cache if git else Cache(None)
        self.commit = commit
        self.is_local = False  # True for the work tree and for what is staged.
        self.from_disk = False  # True if contents come from the work tree, not from blobs.
        self.files: dict[str, str] = {}  # The blob id of each path, or "" if it is untracked.
        self.edited: set[str] = set()  # These differ in the work tree from their blobs.
        self.symlinks: set[str] = set()
        self.submodules: set[str] = set()
        self.sparse: set[str] = set()  # These are tracked, but left out of the work tree.
        self.unmerged: dict[str, dict[int, str]] = {}  # The blob id of each stage, by path.
        self.intent_to_add: set[str] = set()  # `git add -N` lists these, but no commit has them.
        self.overlay: dict[str, bytes] = {}

    @property
    def tips(self) -> tuple[str, ...]:
        """The commits from which its history starts."""
        if self.commit:
            return (self.commit,)
        return self.git.heads if self.git and self.is_local else ()

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files)

    @cached_property
    def markdown_files(self) -> list[str]:
        """Most questions about memory need only these, which are few among many."""
        return sorted(filter(is_markdown, self.files))

    @cached_property
    def untracked(self) -> set[str]:
        """Files on disk that git neither tracks nor ignores, whether or not `files` has them."""
        if not (self.git and self.is_local):
            return set()
        listing = self.git.run("ls-files", "-z", "--others", "--exclude-standard")
        return self.intent_to_add.union(split_paths(listing))

    def blob_of(self, path: str) -> str:
        """The id of the blob that has a file's content, or "" if git has no such blob."""
        if path in self.edited or path in self.unmerged or path in self.overlay:
            return ""
        return self.files[path]

    @property
    def without_blob(self) -> set[str]:
        """The files for which `blob_of` has no answer."""
        untracked = [path for path, blob in self.files.items() if not blob]
        return self.files.keys() & {*untracked, *self.edited, *self.unmerged, *self.overlay}

    def read_from_disk(self) -> "Snapshot":
        """The same files, as the work tree has them. That is where fixes are written."""
        other = copy.copy(self)
        other.from_disk = True
        return other

    def overlaid(self, contents: Mapping[str, bytes], removed: Collection[str] = ()) -> "Snapshot":
        """The snapshot as it would be with these files written, and those removed."""
        other = copy.copy(self)
        other.overlay = self.overlay | dict(contents)
        new_files = [path for path in contents if path not in self.files]
        if new_files:
            other.files = self.files | dict.fromkeys(new_files, "")
            other.folders = self.folders | folders_of(new_files)
            other.markdown_files = sorted([*self.markdown_files, *new_files])
        if removed:
            other.files = {path: blob for path, blob in other.files.items() if path not in removed}
            other.overlay = {
                path: raw for path, raw in other.overlay.items() if path in other.files
            }
            other.folders = folders_of(other.files)
            other.markdown_files = [path for path in other.markdown_files if path not in removed]
        return other

    def resolve(self, path: str) -> str | None:
        """The path with its symlinks followed, or None if they loop or leave the repository."""
        if not self.symlinks:
            return path
        for _ in range(limits.SYMLINK_HOPS):
            links = [start for start in (path, *folders_above(path)) if start in self.symlinks]
            if not links:
                return path
            link = links[-1]
            target = self._link_targets.get(link, "/") + path[len(link) :]
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
            if path.startswith(("/", "../")) or path == "..":
                return None
        return None

    def exists(self, path: str) -> bool:
        real = self.resolve(path)
        return real in self.files or real in self.folders or real in self.submodules

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if there is no such file. Raises UnreadableError."""
        if path not in self.files and self.resolve(path) not in self.files:
            return None
        content = dict(self.read_many([path]))[path]
        if isinstance(content, UnreadableError):
            raise content
        return content

    def read_uncommitted(self, path: str) -> bytes | None:
        """A file as this machine has it, even if git ignores it. Raises UnreadableError."""
        full = os.path.join(self.root, path)
        if not (self.is_local and os.path.isfile(full)):
            return None
        content = read_file(full, limits.FILE_BYTES)
        if isinstance(content, UnreadableError):
            raise content
        return content

    def is_taken_on_disk(self, path: str) -> bool:
        """Whether anything on this machine has the name, even an ignored or broken symlink."""
        return self.is_local and os.path.lexists(os.path.join(self.root, path))

    def read_many(
        self, paths: Iterable[str], limit: int = limits.FILE_BYTES
    ) -> Iterator[tuple[str, Content]]:
        """Each file's bytes, or why there are none, in no particular order."""
        stored = {}
        for path in paths:
            real = self.resolve(path)
            if path in self.overlay:
                yield path, self.overlay[path]
            elif real is None or real not in self.files:
                yield path, UnreadableError(LEADS_NOWHERE)
            elif not self._is_on_disk(real):
                stored[path] = real
            else:
                content = read_file(f"{self.root}/{real}", limit)
                if isinstance(content, AbsentError) and self.files[real]:
                    stored[path] = real  # A sparse checkout has left it out.
                else:
                    # A pointer on disk stays unread, so that no fix is written over it.
                    yield path, _without_pointer(content, git=None)
        contents = dict(self.read_stored(set(stored.values()), limit))
        for path, real in stored.items():
            yield path, _without_pointer(contents[real], self.git)

    def read_stored(self, paths: Iterable[str], limit: int) -> Iterator[tuple[str, Content]]:
        """The content of each tracked file's blob, whatever the work tree has in its place."""
        paths_by_blob: dict[str, list[str]] = {}
        for path in paths:
            # Most files on disk are the same as their blobs, and reading those needs no git.
            blob = self.files[path]
            content = read_file(f"{self.root}/{path}", limit)
            if isinstance(content, bytes) and blob_id(content, like=blob) == blob:
                yield path, content
            else:
                paths_by_blob.setdefault(blob, []).append(path)
        if self.git is None:
            return
        sizes = blob_sizes(self.git, paths_by_blob)
        for blob, content in read_present_blobs(self.git, sizes, limit):
            for path in paths_by_blob.pop(blob):
                yield path, content
        for blob, unread in paths_by_blob.items():
            for path in unread:
                if blob in sizes:
                    yield path, too_large(sizes[blob], limit)
                else:
                    yield path, AbsentError("this clone lacks its content")

    def _is_on_disk(self, path: str) -> bool:
        return self.from_disk or path in self.unmerged or not self.files[path]

    @cached_property
    def _link_targets(self) -> dict[str, str]:
        targets = {}
        stored = {}
        for link in self.symlinks:
            blob = self.files[link]
            full = f"{self.root}/{link}"
            target = os.readlink(full).replace(os.sep, "/") if os.path.islink(full) else ""
            if target and (self._is_on_disk(link) or blob_id(for_git(target), blob) == blob):
                targets[link] = target
            else:
                stored[link] = blob
        contents = blob_contents(self.git, stored.values()) if self.git else {}
        for link, blob in stored.items():
            targets[link] = from_git(contents.get(blob, b"/"))
        return targets


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, the nearest first, without the top of the repository."""
    folder = path.rpartition("/")[0]
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]


def folders_of(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*(folders_above(parent) for parent in parents))


def _without_pointer(content: Content, git: Git | None) -> Content:
    return behind_pointer(content, git) if isinstance(content, bytes) else content
