"""Looks paths up by how they end: notes write `pay/retry` for `src/pay/retry.ts`."""

from collections.abc import Collection
from functools import cached_property

from memguard.stale.spelling import Spelling

_OFTEN_LEFT_OUT = frozenset(
    "astro c cjs cpp cs dart ex go h java js jsx kt lua md mdx mjs php py rb rs sh sql svelte "
    "swift ts tsx vue".split()
)
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".mjs": (".mts",), ".cjs": (".cts",)}


class Tails:
    def __init__(self, files: Collection[str], folders: Collection[str]) -> None:
        self.files = files
        self.folders = folders

    def find(self, spelling: Spelling) -> list[str]:
        """The files and folders that end so; the path itself alone, if it is one."""
        tail = spelling.tail
        if tail in self.folders or (tail in self.files and not spelling.is_folder):
            return [tail]
        if spelling.is_absolute:
            parts = tail.split("/")
            ends = ("/".join(parts[start:]) for start in range(2, len(parts)))
            return next(([end] for end in ends if end in self.files or end in self.folders), [])
        name, ending = tail.rpartition("/")[2], "/" + tail
        found = [path for path in self._folders_by_name.get(name, ()) if path.endswith(ending)]
        if spelling.is_folder:
            return found
        found += (path for path in self._files_by_name.get(name, ()) if path.endswith(ending))
        if found or "/" not in tail:
            return found
        modules = self._files_by_stem.get(name, ())
        return [
            path
            for path in modules
            if f"/{path}".rpartition("/")[0].endswith(ending[: -len(name) - 1])
        ]

    def find_source(self, spelling: Spelling) -> list[str]:
        """TypeScript imports `./pay.ts` as `./pay.js`."""
        stem, dot, extension = spelling.tail.rpartition(".")
        sources = _COMPILED_FROM.get(dot + extension, ()) if "/" in stem else ()
        return [path for one in sources for path in self.find(spelling._replace(tail=stem + one))]

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.files)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.folders)

    @cached_property
    def _files_by_stem(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for name, paths in self._files_by_name.items():
            stem, _, extension = name.rpartition(".")
            if extension in _OFTEN_LEFT_OUT:
                stems.setdefault(stem, []).extend(paths)
        return stems


def _by_name(paths: Collection[str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in paths:
        names.setdefault(path[path.rfind("/") + 1 :], []).append(path)
    return names
