"""Module paths of Python, Java, Rust and Go, and the files and folders that they stand for."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from memguard.git.path_index import PathIndex, PathQuery
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.places import is_markdown
from memguard.stale import triggers
from memguard.stale.model import Form, Mention
from memguard.stale.source import is_code, is_our_folder, read_files, without_comments
from memguard.stale.vocabulary import found_in_code
from memguard.text import regex

_MODULE = regex(
    r"""(?ax) (?<![\w./:@$\\-])
    (?: (?P<go> [a-z][\w-]*+ (?>(?:\.[\w-]++)+) (?:/[\w-]++){2,12} )
      | (?P<rust> [a-z]\w*+ (?:::\w++){1,12} )
      | (?!self\.|this\.) [a-z_]\w*+ (?>(?:\.[A-Za-z_]\w*+){1,12}) (?![/-])
      | (?:(?<=\ -m\ )|(?<=\bfrom\ )(?=\w+\ import\ )) [a-z_]\w*+ (?![.-])
    )"""
)
_IMPORTS = regex(r"^ import \w+(?:, \w+)*")
_LONGEST_IMPORTS = 200  # In characters.
_NAME = regex(r"(?!import )\b[\w-]++(?!,)")  # In `a import b, c`, they are `a` and `c`.
_IMPORTING = regex(r"(?:\b(?:from|import)| -m) \Z")
_JVM_ROOT = regex(r"(?:^|/)(?:java|kotlin|scala|src)/$")
_DEFINITION = r"(?m)\b(?:as|def|class|fn|import) §\b|\bmod § *\{|^§ *=|::§;"
_DECLARED_ROOT = regex(r"""(?m)^(?:module\s+|name *= *)"?([\w./-]+)""")


class Module(NamedTuple):
    """A module that git once held."""

    mention: Mention  # It ends with the module, without any name inside that.
    path: str
    may_be_chance: bool


def modules_in(document: Document) -> Iterator[Mention]:
    """Yields what may be module paths. Two dotted names count only as code of their own."""
    text = document.text
    for found in _MODULE.finditer(text):
        name, (start, end) = found[0], found.span()
        is_marked = text[start - 1 : start] == "`" or name.count(".") > 1
        is_a_file = is_code(name) or is_markdown(name)
        if found.lastgroup or _is_imported(document, start) or (is_marked and not is_a_file):
            imports = "".join(_IMPORTS.findall(text[end : end + _LONGEST_IMPORTS]))
            for more in [one.end() for one in re.finditer(r"\w+(?=,|$)", imports)] or [0]:
                yield Mention(start, text[start : end + more], "", Form.MODULE)


def triggers_of(mention: Mention) -> Iterator[str]:
    names = _NAME.findall(mention.text)
    is_dotted = _separator(mention) == "."
    for end in range(_fewest_names(mention), len(names) + 1):
        yield triggers.module_goes("/".join(names[:end]) if is_dotted else names[end - 1])
        yield triggers.word_goes(names[end - 1])  # The module above may have been defining it.


class Modules:
    """Resolves the module paths of one repository."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._roots = cache(partial(_declared_roots, repo))

    def find_gone(self, document: Document, mention: Mention) -> Module | None:
        """Returns the longest start of a mention that was a module, unless that is one still."""
        repo, names = self._repo, list(_NAME.finditer(mention.text))
        separator = _separator(mention)
        for name in reversed(names[_fewest_names(mention) - 1 :]):
            start = mention._replace(text=mention.text[: name.end()])
            if self._find(repo.present_paths, start, separator):
                return None
            if gone := self._find(repo.gone_paths, start, separator):
                place = names.index(name)
                above = mention._replace(text=mention.text[: names[max(place - 1, 0)].end()])
                if place and self._defines(above, name[0]):
                    return None
                return Module(start, gone[0], place == 0 or self._may_be_an_id(document, mention))
        return None

    def _may_be_an_id(self, document: Document, mention: Mention) -> bool:
        """Whether a dotted name may be an attribute, or an id that stays when its module moves."""
        if _separator(mention) != "." or _is_imported(document, mention.start):
            return False
        snapshot, text = self._repo.snapshot, mention.text
        return text.count(".") == 1 or bool(found_in_code(snapshot, {text}, or_settings=True))

    def _find(self, index: PathIndex, mention: Mention, separator: str) -> list[str]:
        """Returns the files and folders that are this module, in any root of the source."""
        first, *rest = _NAME.findall(mention.text)
        if separator == "/":
            roots = self._roots("go.mod").items()
            paths = [
                posixpath.join(folder, mention.text.removeprefix(f"{module}/"))
                for module, folder in roots
                if mention.text.startswith(f"{module}/")
            ]
            return [path for path in paths if self._is_package(index, path, (".go",))]
        if separator == "::":
            crate = self._roots("Cargo.toml").get(first)
            # A crate that was deleted is known only by its folder.
            crates = [first, first.replace("_", "-")] if crate is None else [crate]
            folders = [posixpath.join(folder, "src") for folder in crates]
            folders = ["src"] if first == "crate" else [*folders, f"src/{first}"]
            tails = ["/".join([folder, *rest]) for folder in folders]
            return [path for tail in tails for path in self._ending(index, tail, (".rs",))]
        tail = "/".join([first, *rest])
        python = self._ending(index, tail, (".py", ".pyi"))
        # Only the folders of Kotlin and Scala count, as any file there may hold a class.
        java = self._ending(index, tail, (".java",), (".kt", ".scala")) if rest else []
        if index is self._repo.present_paths:
            return python + java + index.find(PathQuery(f"{tail}.kt"))
        return [path for path in python if self._is_python_root(_root(path, tail))] + [
            path for path in java if _JVM_ROOT.search(_root(path, tail))
        ]

    def _ending(
        self, index: PathIndex, tail: str, endings: tuple[str, ...], others: tuple[str, ...] = ()
    ) -> list[str]:
        files = [path for ending in endings for path in index.find(PathQuery(tail + ending))]
        folders = index.find(PathQuery(tail, is_folder=True))
        packages = [path for path in folders if self._is_package(index, path, endings + others)]
        if index is self._repo.present_paths:
            return files + packages
        return [path for path in files + packages if is_our_folder(posixpath.dirname(path))]

    def _is_package(self, index: PathIndex, folder: str, endings: tuple[str, ...]) -> bool:
        if folder not in index.folders:
            return False
        is_present = index is self._repo.present_paths
        return is_present or any(path.endswith(endings) for path in index.files_under(folder))

    def _is_python_root(self, folder: str) -> bool:
        marker, repo = f"{folder}__init__.py", self._repo
        is_a_package = marker in repo.snapshot.files or marker in repo.gone_paths.files
        return not is_a_package or folder in ("", "src/")

    def _defines(self, module: Mention, name: str) -> bool:
        """Whether a module now has the name itself: inline, as an alias, or as a function."""
        homes = self._find(self._repo.present_paths, module, _separator(module))
        mains = ("", "/__init__.py", "/mod.rs", "/lib.rs", "/main.rs")
        texts, _ = read_files(self._repo.snapshot, [home + end for home in homes for end in mains])
        pattern = _DEFINITION.replace("§", name).encode()
        return any(re.search(pattern, without_comments(*file)) for file in texts.items())


def _fewest_names(mention: Mention) -> int:
    """Returns how many names make a module. One is enough in `-m a`, `a import b` and `a::B`."""
    return 1 if re.match(r"\w+(?: |::|$)", mention.text) else 2


def _separator(mention: Mention) -> str:
    return "/" if "/" in mention.text else "::" if "::" in mention.text else "."


def _is_imported(document: Document, start: int) -> bool:
    return _IMPORTING.search(document.text, max(start - len(" import "), 0), start) is not None


def _root(path: str, tail: str) -> str:
    return path[: path.rindex(tail)]


def _declared_roots(repo: Repository, manifest: str) -> dict[str, str]:
    """Returns the folder of each Go module or Rust crate, by the name that imports it."""
    paths = [path for path in repo.snapshot.files if f"/{path}".endswith(f"/{manifest}")]
    return {
        name if manifest == "go.mod" else name.replace("-", "_"): posixpath.dirname(path)
        for path, content in read_files(repo.snapshot, paths)[0].items()
        for name in _DECLARED_ROOT.findall(content.decode("utf-8-sig", errors="replace"))
    }
