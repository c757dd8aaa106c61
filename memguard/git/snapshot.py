"""The files of a repository at one moment: in the work tree, staged, or in a commit."""

import copy
import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from memguard import limits
from memguard.errors import AbsentError, UnreadableError
from memguard.git.blobs import (
    LEADS_NOWHERE,
    Content,
    behind_pointer,
    blob_contents,
    blob_id,
    is_empty,
    read_contents,
    read_file,
)
from memguard.git.cache import Cache
from memguard.git.runner import Git, split_paths
from memguard.places import ENDINGS, MARKDOWN_ENDINGS, is_markdown
from memguard.system import for_git, from_git

SUBMODULE_MODE = "160000"
_SYMLINK_MODE = "120000"


class Snapshot:
    """A listing of files, and a way to read them. Paths are relative to `root`, with `/`.

    `at_commit`, `staged`, `work_tree` and `outside_git` build one.
    """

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
        """The Markdown files, sorted. Most questions about memory need only these."""
        return sorted(filter(is_markdown, self.files))

    @cached_property
    def untracked(self) -> set[str]:
        """Files on disk that git neither tracks nor ignores, whether or not `files` has them."""
        if not (self.git and self.is_local):
            return set()
        listing = self.git.run("ls-files", "-z", "--others", "--exclude-standard")
        return self.intent_to_add.union(split_paths(listing))

    @cached_property
    def plain_links(self) -> frozenset[str]:
        """The symlinks that git wrote as plain files, as it does without `core.symlinks`."""
        on_disk = self.symlinks - self.sparse if self.is_local else ()
        return frozenset(link for link in on_disk if not os.path.islink(f"{self.root}/{link}"))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """The paths that every clone ignores. Without git there are none."""
        return self.git.ignored(paths) if self.git else set()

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
            other.markdown_files = sorted([*self.markdown_files, *filter(is_markdown, new_files)])
        if removed:
            other.files = {path: blob for path, blob in other.files.items() if path not in removed}
            other.overlay = {at: raw for at, raw in other.overlay.items() if at not in removed}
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
        """Whether a path leads to a file, a folder or a submodule."""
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
                    yield path, behind_pointer(content, git=None)
        contents = dict(self.read_stored(set(stored.values()), limit)) if stored else {}
        for path, real in stored.items():
            yield path, behind_pointer(contents[real], self.git)

    def read_stored(self, paths: Iterable[str], limit: int) -> Iterator[tuple[str, Content]]:
        """The content of each tracked file's blob, whatever the work tree has in its place."""
        if self.git is None:
            return
        # The snapshots of a change have most notes in common, and each reads them all.
        known = self.git.markdown_blobs
        paths_by_blob: dict[str, list[str]] = {}
        for path in paths:
            blob = self.files[path]
            if blob in known and len(known[blob]) <= limit:
                yield path, known[blob]
                continue
            # Most files on disk are the same as their blobs, and reading those needs no git.
            content = read_file(f"{self.root}/{path}", limit)
            if isinstance(content, bytes) and blob_id(content, like=blob) == blob:
                if is_markdown(path):
                    known[blob] = content
                yield path, content
            else:
                paths_by_blob.setdefault(blob, []).append(path)
        for blob, content in read_contents(self.git, paths_by_blob, limit):
            for path in paths_by_blob[blob]:
                if isinstance(content, bytes) and is_markdown(path):
                    known[blob] = content
                yield path, content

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
    """The folders that hold a path, the nearest first, without the repository root."""
    folder = path.rpartition("/")[0]
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]


def folders_of(paths: Iterable[str]) -> set[str]:
    """All folders that hold any of these paths, at any depth."""
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*(folders_above(parent) for parent in parents))


def at_commit(git: Git, commit: str | None) -> Snapshot:
    """The files of a commit. None stands for the empty tree before the first commit."""
    snapshot = Snapshot(git.root, git, commit)
    if commit is None:
        return snapshot
    for row in split_paths(git.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        details, _, path = row.partition("\t")
        mode, _, blob = details.split(" ")
        _add(snapshot, path, mode, blob)
    return snapshot


def staged(git: Git) -> Snapshot:
    """The files of the next commit."""
    snapshot = Snapshot(git.root, git)
    snapshot.is_local = True
    has_empty_document = False
    for row in split_paths(git.run("ls-files", "-z", "--stage", "-t")):
        details, _, path = row.partition("\t")
        tag, mode, blob, stage = details.split(" ")
        _add(snapshot, path, mode, blob)
        if stage != "0":
            snapshot.unmerged.setdefault(path, {})[int(stage)] = blob
        elif tag == "S":
            snapshot.sparse.add(path)
        elif path.endswith(ENDINGS) and is_empty(blob):
            has_empty_document = True
    if has_empty_document:
        # `git add -N` lists a file as empty, although the commit will not have it.
        intent_to_add = git.run("diff-files", "-z", "--name-only", "--diff-filter=A")
        snapshot.intent_to_add = set(split_paths(intent_to_add))
        for path in snapshot.intent_to_add:
            snapshot.files.pop(path, None)
    return snapshot


def staged_and_head(git: Git) -> tuple[Snapshot, Snapshot]:
    """The files of the next commit, and those of the last.

    The last are worked out from what is staged, which is much quicker than a second listing.
    """
    if git.head is None:
        return staged(git), at_commit(git, None)
    flags = ("--cached", "--raw", "-z", "--no-renames", "--ignore-submodules=none")
    wait = git.start("diff-index", *flags, git.head, "--")
    snapshot, fields = staged(git), split_paths(wait())
    if snapshot.unmerged or snapshot.intent_to_add:
        return snapshot, at_commit(git, git.head)
    head = Snapshot(git.root, git, git.head)
    head.files, head.symlinks = dict(snapshot.files), set(snapshot.symlinks)
    head.submodules = set(snapshot.submodules)
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, blob, _, status = details.removeprefix(":").split(" ")
        _remove(head, path)
        head.submodules.discard(path)
        if status != "A":
            _add(head, path, mode, blob)
    return snapshot, head


def work_tree(git: Git, with_untracked: bool = True) -> Snapshot:
    """The files on disk. Unlike `git diff`, the listing never refreshes git's index."""
    flags = ["-z", "-t", "--deleted", "--modified"]
    if with_untracked:
        flags += ["--others", "--exclude-standard"]
    wait = git.start("ls-files", *flags)
    snapshot = staged(git).read_from_disk()
    by_tag: dict[str, set[str]] = {"R": set(), "C": set(), "?": set()}
    for row in split_paths(wait()):
        by_tag.setdefault(row[0], set()).add(row[2:])
    deleted, modified, others = by_tag["R"], by_tag["C"], by_tag["?"]
    for path in deleted - snapshot.sparse:
        _remove(snapshot, path)
    for path in (modified - deleted) & snapshot.files.keys():
        snapshot.edited.add(path)
        snapshot.symlinks.discard(path)  # It may have become a plain file, a symlink or a folder.
        if os.path.islink(f"{git.root}/{path}"):
            snapshot.symlinks.add(path)
        elif os.path.isdir(f"{git.root}/{path}"):
            _remove(snapshot, path)
    if with_untracked:
        snapshot.untracked = others | snapshot.intent_to_add
        for path in snapshot.untracked:
            _add_from_disk(snapshot, path)
        # Git still lists the files of a folder that has become a symlink.
        if linked := tuple(f"{link}/" for link in snapshot.untracked & snapshot.symlinks):
            for path in [path for path in snapshot.files if path.startswith(linked)]:
                _remove(snapshot, path)
    return snapshot


def outside_git(root: str, places: Iterable[str]) -> Snapshot:
    """Some files of a plain directory, and the Markdown files under some of its folders."""
    snapshot = Snapshot(root, None)
    snapshot.is_local = snapshot.from_disk = True
    for place in places:
        if os.path.isfile(os.path.join(root, place)):
            _add_from_disk(snapshot, place)
        for parent, children, names in os.walk(os.path.join(root, place)):
            children[:] = [name for name in children if name not in (".git", "node_modules")]
            for name in names:
                if name.lower().endswith(MARKDOWN_ENDINGS):
                    path = os.path.relpath(os.path.join(parent, name), root)
                    _add_from_disk(snapshot, path.replace(os.sep, "/"))
    return snapshot


def _add(snapshot: Snapshot, path: str, mode: str, blob: str) -> None:
    if mode == SUBMODULE_MODE:
        snapshot.submodules.add(path)
        return
    snapshot.files[path] = blob
    if mode == _SYMLINK_MODE:
        snapshot.symlinks.add(path)


def _remove(snapshot: Snapshot, path: str) -> None:
    snapshot.files.pop(path, None)
    snapshot.symlinks.discard(path)
    snapshot.edited.discard(path)


def _add_from_disk(snapshot: Snapshot, path: str) -> None:
    if path.endswith("/"):  # This is how git lists a repository inside this one.
        snapshot.submodules.add(path.removesuffix("/"))
        return
    snapshot.files[path] = ""
    if os.path.islink(f"{snapshot.root}/{path}"):
        snapshot.symlinks.add(path)
