"""The files of a repository at one moment: in the work tree, staged, or in a commit."""

import copy
import os
import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial

from memguard.basics import limits
from memguard.basics.errors import AbsentError, UnreadableError
from memguard.repo.background import in_background
from memguard.repo.blobs import blob_sizes, read_blobs
from memguard.repo.git import Git, split_paths

_SYMLINK, _SUBMODULE = "120000", "160000"
_LEADS_NOWHERE = "it is a symlink that leads out of the repository, in a loop, or to no file"


class Snapshot:
    """Paths are relative to `root`, with `/`. Build one with the functions below."""

    def __init__(self, root: str, git: Git | None, commit: str | None = None) -> None:
        self.root = root
        self.git = git
        self.commit = commit
        self.is_local = False  # the work tree or what is staged, as opposed to a commit
        self.from_disk = False  # contents come from the work tree, not from blobs
        self.files: dict[str, str] = {}  # path: blob id, or "" where git has none
        self.symlinks: set[str] = set()
        self.submodules: set[str] = set()
        self.sparse: set[str] = set()  # tracked, but left out of the work tree
        self.unmerged: dict[str, dict[int, str]] = {}  # path: blob id by stage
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
    def untracked(self) -> set[str]:
        """Files on disk that git neither tracks nor ignores, whether or not `files` has them."""
        if not (self.git and self.is_local):
            return set()
        listing = self.git.run("ls-files", "-z", "--others", "--exclude-standard")
        return set(split_paths(listing))

    def add(self, path: str, mode: str, blob: str) -> None:
        if mode == _SUBMODULE:
            self.submodules.add(path)
            return
        self.files[path] = blob
        if mode == _SYMLINK:
            self.symlinks.add(path)

    def add_from_disk(self, path: str) -> None:
        if path.endswith("/"):  # how git lists a repository inside this one
            self.submodules.add(path[:-1])
        else:
            self.add(path, _SYMLINK if os.path.islink(f"{self.root}/{path}") else "", "")

    def overlaid(self, contents: Mapping[str, bytes]) -> "Snapshot":
        """The snapshot as it would be with these files written."""
        other = copy.copy(self)
        other.__dict__.pop("folders", None)
        other.files = dict.fromkeys(contents, "") | self.files
        other.overlay = self.overlay | dict(contents)
        return other

    def resolve(self, path: str) -> str | None:
        """The path with its symlinks followed; None if they loop or leave the repository."""
        if not self.symlinks:
            return path
        for _ in range(limits.SYMLINK_HOPS):
            parts = path.split("/")
            starts = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
            link = next((start for start in starts if start in self.symlinks), None)
            if link is None:
                return path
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
        """A file as this machine has it, be it ignored by git. Raises UnreadableError."""
        full = os.path.join(self.root, path)
        if not (self.is_local and os.path.isfile(full)):
            return None
        content = _read_file(full, limits.FILE_BYTES)
        if isinstance(content, UnreadableError):
            raise content
        return content

    def read_many(
        self, paths: Iterable[str], limit: int = limits.FILE_BYTES
    ) -> Iterator[tuple[str, bytes | UnreadableError]]:
        """Each file's bytes, or why there are none, in no particular order."""
        by_blob: dict[str, list[str]] = {}
        for path in paths:
            real = self.resolve(path)
            if path in self.overlay:
                yield path, self.overlay[path]
            elif real is None or real not in self.files:
                yield path, UnreadableError(_LEADS_NOWHERE)
            elif (content := self._from_disk(real, limit)) is not None:
                yield path, content
            else:
                by_blob.setdefault(self.files[real], []).append(path)
        if self.git:
            sizes = blob_sizes(self.git, by_blob)
            small = {blob: size for blob, size in sizes.items() if size <= limit}
            for blob, stored in read_blobs(self.git, small):
                yield from ((path, stored) for path in by_blob.pop(blob))
            for blob, unread in by_blob.items():
                absent = AbsentError("this clone lacks its content")
                error = _too_large(sizes[blob], limit) if blob in sizes else absent
                yield from ((path, error) for path in unread)

    def _is_on_disk(self, path: str) -> bool:
        return self.from_disk or path in self.unmerged or not self.files[path]

    def _from_disk(self, path: str, limit: int) -> bytes | UnreadableError | None:
        """None where git's blob stands for the file, as in a sparse checkout."""
        content = _read_file(f"{self.root}/{path}", limit) if self._is_on_disk(path) else None
        return None if isinstance(content, AbsentError) and self.files[path] else content

    @cached_property
    def _link_targets(self) -> dict[str, str]:
        targets = {
            link: os.readlink(full).replace(os.sep, "/")
            for link in self.symlinks
            if self._is_on_disk(link) and os.path.islink(full := f"{self.root}/{link}")
        }
        stored = {link: self.files[link] for link in self.symlinks if link not in targets}
        if self.git:
            blobs = dict(read_blobs(self.git, blob_sizes(self.git, filter(None, stored.values()))))
            targets |= {link: os.fsdecode(blobs.get(blob, b"/")) for link, blob in stored.items()}
        return targets


def folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def at_commit(git: Git, commit: str | None) -> Snapshot:
    """A commit's files; with None, the nothing before the first commit."""
    snapshot = Snapshot(git.root, git, commit)
    for row in split_paths(git.run("ls-tree", "-r", "-z", "--full-tree", commit)) if commit else ():
        details, _, path = row.partition("\t")
        snapshot.add(path, details[:6], details.rpartition(" ")[2])
    return snapshot


def staged(git: Git, from_disk: bool = False) -> Snapshot:
    """The files of the next commit. Fixers read them from disk, which is where they write."""
    snapshot = Snapshot(git.root, git)
    snapshot.is_local, snapshot.from_disk = True, from_disk
    empty = []
    for row in split_paths(git.run("ls-files", "-z", "--stage", "-t")):
        details, _, path = row.partition("\t")
        tag, mode, blob, stage = details.split(" ")
        snapshot.add(path, mode, blob)
        if stage != "0":
            snapshot.unmerged.setdefault(path, {})[int(stage)] = blob
        elif tag == "S":
            snapshot.sparse.add(path)
        elif blob.startswith(("e69de29bb2d1", "473a0f4c3be8")):  # empty, in SHA-1 and SHA-256
            empty.append(path)
    if any(path.endswith(".md") for path in empty):
        # `git add -N` lists a file that the commit will not have.
        announced = git.run("diff-files", "-z", "--name-only", "--diff-filter=A")
        for path in split_paths(announced):
            snapshot.files.pop(path, None)
            snapshot.untracked.add(path)
    return snapshot


def work_tree(git: Git, with_untracked: bool = True) -> Snapshot:
    others = ("--others", "--exclude-standard") if with_untracked else ()
    on_disk = in_background(lambda: git.run("ls-files", "-z", "-t", "--deleted", *others))
    snapshot = staged(git, from_disk=True)
    rows = split_paths(on_disk())
    if with_untracked:
        announced = vars(snapshot).get("untracked", ())
        snapshot.untracked = {row[2:] for row in rows if row[0] == "?"}.union(announced)
    for path in (row[2:] for row in rows if row[0] == "R"):
        if path not in snapshot.sparse:
            snapshot.files.pop(path, None)
            snapshot.symlinks.discard(path)
    for path in snapshot.untracked if with_untracked else ():
        snapshot.add_from_disk(path)
    return snapshot


def outside_git(root: str, folders: Iterable[str]) -> Snapshot:
    """The Markdown files under some folders of a plain directory."""
    snapshot = Snapshot(root, None)
    snapshot.is_local = snapshot.from_disk = True
    for folder in folders:
        for parent, children, names in os.walk(os.path.join(root, folder)):
            children[:] = [name for name in children if name not in (".git", "node_modules")]
            for name in names:
                if name.lower().endswith(".md"):
                    path = os.path.relpath(os.path.join(parent, name), root)
                    snapshot.add_from_disk(path.replace(os.sep, "/"))
    return snapshot


def _read_file(path: str, limit: int) -> bytes | UnreadableError:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            is_link = stat.S_ISLNK(status.st_mode)
            return UnreadableError(_LEADS_NOWHERE if is_link else "it is not a regular file")
        if status.st_size > limit:
            return _too_large(status.st_size, limit)
        # For thousands of small files, `open` takes twice as long as this.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            return b"".join(iter(partial(os.read, descriptor, status.st_size + 1), b""))
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        return AbsentError("it is not in the work tree")
    except OSError as error:
        return UnreadableError(str(error.strerror).lower())


def _too_large(size: int, limit: int) -> UnreadableError:
    return UnreadableError(f"it has {size:,} bytes, and the limit is {limit:,}")
