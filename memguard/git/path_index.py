"""Looks paths up by how they end: notes write `pay/retry` for `src/pay/retry.ts`."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from memguard.git.history import History
from memguard.git.snapshot import Snapshot, folders_above, folders_of

_OFTEN_LEFT_OUT = frozenset(
    "astro c cjs cpp cs dart ex go h java js jsx kt lua md mdx mjs php py rb rs sh sql svelte "
    "swift ts tsx vue".split()
)
_RELATED = (
    ("ts", "tsx"),
    ("js", "jsx", "mjs", "cjs"),
    ("yml", "yaml"),
    ("md", "mdx"),
    ("css", "scss"),
)
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".mjs": (".mts",), ".cjs": (".cts",)}


class PathQuery(NamedTuple):
    """A path as a note mentions it."""

    tail: str  # The end of a path, without alias or wildcard.
    is_folder: bool = False  # False where it may be either.
    is_absolute: bool = False  # It is a path in someone's checkout, so some end of it is ours.
    is_literal: bool = True  # The mention spells all of the tail, and nothing else.
    pattern: str = ""  # A glob for the files under the folder that `tail` names.


class PathIndex:
    """A set of files and folders, searchable by the ends of their paths."""

    def __init__(self, files: Collection[str], folders: Collection[str]) -> None:
        self.files = files
        self.folders = folders

    def find(self, query: PathQuery) -> list[str]:
        """The files and folders that end so. If the tail is a whole path, that alone."""
        tail = query.tail
        if tail in self.folders or (tail in self.files and not query.is_folder):
            return [tail]
        if query.is_absolute:
            return self._longest_end(tail)
        name = tail.rpartition("/")[2]
        ending = "/" + tail
        found = [path for path in self._folders_by_name.get(name, []) if path.endswith(ending)]
        if query.is_folder:
            return sorted(found)
        found += [path for path in self._files_by_name.get(name, []) if path.endswith(ending)]
        if not found and "/" in tail:
            found = self._with_an_extension(tail)
        return sorted(found)

    def find_source(self, query: PathQuery) -> list[str]:
        """The TypeScript sources of a JavaScript path, as `./pay.ts` is imported as `./pay.js`."""
        stem, dot, extension = query.tail.rpartition(".")
        if "/" not in stem:
            return []
        found = []
        for source in _COMPILED_FROM.get(dot + extension, ()):
            found += self.find(query._replace(tail=stem + source))
        return found

    def find_matches(self, folders: Collection[str], pattern: str) -> list[str]:
        """The files under these folders that a glob matches. Its `*` may span folders."""
        pattern = pattern.replace("**/", "*")
        return [
            path
            for folder in folders
            for path in self.files_under(folder)
            if fnmatchcase(path.removeprefix(f"{folder}/"), pattern)
        ]

    def find_lookalikes(self, query: PathQuery) -> list[str]:
        """The files that it would find with another case, or with a related extension."""
        stem, _, extension = query.tail.lower().rpartition(".")
        related = next((family for family in _RELATED if extension in family), (extension,))
        name = stem.rpartition("/")[2]
        return sorted(
            path
            for ending in related
            for path in self._files_by_folded_name.get(f"{name}.{ending}", [])
            if f"/{path.lower()}".endswith(f"/{stem}.{ending}")
        )

    def files_under(self, folder: str) -> list[str]:
        return self._files_by_folder.get(folder, [])

    def _longest_end(self, path: str) -> list[str]:
        # The first two names, such as `home/ann`, are never part of the repository.
        parts = path.split("/")
        for start in range(2, len(parts)):
            end = "/".join(parts[start:])
            if end in self.files or end in self.folders:
                return [end]
        return []

    def _with_an_extension(self, tail: str) -> list[str]:
        name = tail.rpartition("/")[2]
        if name not in self._stems:
            return []
        return [
            path
            for extension in _OFTEN_LEFT_OUT
            for path in self._files_by_name.get(f"{name}.{extension}", [])
            if f"/{path}".endswith(f"/{tail}.{extension}")
        ]

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.files)

    @cached_property
    def _stems(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self._files_by_name}

    @cached_property
    def _files_by_folded_name(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for name, paths in self._files_by_name.items():
            folded.setdefault(name.lower(), []).extend(paths)
        return folded

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.folders)

    @cached_property
    def _files_by_folder(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(self.files):
            for folder in folders_above(path):
                by_folder.setdefault(folder, []).append(path)
        return by_folder


def index_present(snapshot: Snapshot) -> PathIndex:
    """The files, folders and submodules that a snapshot has."""
    folders = snapshot.folders | snapshot.submodules | folders_of(snapshot.submodules)
    return PathIndex(snapshot.files, folders)


def index_gone(history: History, present: PathIndex) -> PathIndex:
    """What git once held and the snapshot lacks."""
    return PathIndex(history.gone_paths, folders_of(history.gone_paths).difference(present.folders))


def _by_name(paths: Collection[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name
