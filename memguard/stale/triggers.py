"""What a change must do to make a mention stale. A scoped run follows only the mentions that fire.

A trigger may fire needlessly, which costs time. It must never miss a change that matters.
"""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from memguard.git.change import Change
from memguard.git.runner import GitError
from memguard.git.snapshot import folders_of
from memguard.stale.source import (
    is_code,
    keeps_names_alive,
    read_files,
    without_comments,
    words_of,
)

MODULE_ENDINGS = (".py", ".pyi", ".java", ".kt", ".scala", ".rs", ".go")
_MOST_FILES_COMPARED = 300
_PUNCTUATION = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or chr(byte) == "\n"))


def path_comes_or_goes(name: str) -> str:
    """A file or folder of this name is added or deleted, in any case and with any extension."""
    return f"path {_stem(name)}"


def covered_file_goes(glob: str) -> str:
    """A file is deleted that a glob may match."""
    loose = re.sub(r"\[.*\]|\\.", "*", glob.strip("/")).replace("**/", "*")
    return f"glob *{loose}*"


def module_goes(tail: str) -> str:
    """A source file or a folder of them, whose path ends so, is deleted or added."""
    return f"module {tail}"


def word_goes(word: str) -> str:
    """The changed source had this word, and has it no more, or only in comments."""
    return f"word {word}"


def flag_goes(flag: str) -> str:
    """A Rust file loses this flag. Its name may stay, as when a field loses its `#[arg(long)]`."""
    return f"flag {flag}"


def text_goes(text: str, files: str = "") -> str:
    """The source loses a line with this text, in any case and with any punctuation.

    `files` is a pattern, as for `file_changes`, for the files that count in place of the source.
    """
    return f"text {_squeezed(text.encode()).decode()} {files}"


def definition_changes(name: str) -> str:
    """The source loses or gains a line that may give this name a value."""
    return f"definition {name}"


def file_changes(pattern: str) -> str:
    """A file is touched that `has_name` of this regular expression."""
    return f"file {pattern}"


def has_name(path: str, pattern: str) -> bool:
    """Whether a regular expression matches the last names of a path, in lower case."""
    return re.search(f"/(?:{pattern})$", f"/{path.lower()}") is not None


class _Edit(NamedTuple):
    """A changed file. A side that is missing, binary or too large is empty."""

    path: str
    old: bytes
    new: bytes


class _NotComparedError(Exception):
    """The changed files are too many, or this clone lacks some."""


class ChangeSet:
    """What one change does to the things that documents may mention."""

    def __init__(self, change: Change, passing: set[str]) -> None:
        """`passing` has the paths that commits within the change touched, even if to no effect."""
        self._change = change
        self._touched = change.touched | passing
        self._gone = {path for path in self._touched if path not in change.snapshot.files}
        self._edits = cache(self._read_edits)
        self._removed_text = cache(lambda files: _squeezed(_removed_lines(self._edits_of(files))))
        self._words = cache(lambda text: set(words_of(text)))
        self._words_in_code = cache(lambda path, text: self._words(without_comments(path, text)))
        self._touches = cache(lambda files: any(has_name(path, files) for path in self._touched))

    def matches(self, trigger: str) -> bool:
        """Whether a trigger fires."""
        kind, _, subject = trigger.partition(" ")
        if kind == "path":
            return subject in self._stems
        if kind == "module":
            return _stem(subject.rpartition("/")[2]) in self._stems and subject in self._modules
        if kind == "file":
            return self._touches(subject)
        if kind == "glob":
            return any(fnmatchcase(path, subject) for path in self._gone)
        try:
            return self._matches_content(kind, subject)
        except _NotComparedError:
            return True

    def _matches_content(self, kind: str, subject: str) -> bool:
        if kind == "definition":
            return self._touches_code and subject.encode() in self._defined_names
        if kind == "word":
            # A file's name keeps a symbol of that name alive.
            return subject.lower() in self._stems or self._loses(subject.encode())
        if kind == "flag":
            return self._touches(r".*\.rs") and subject.encode() in self._lost_flags
        text, _, files = subject.partition(" ")
        return text.encode() in self._removed_text(files)

    @cached_property
    def _stems(self) -> set[str]:
        before, after = self._change.base, self._change.snapshot
        folders = {
            folder
            for folder in folders_of(self._touched)
            if folder not in before.folders or folder not in after.folders
        }
        paths = self._gone | (self._touched - before.files.keys()) | folders
        # A skill goes by its folder's name, and that folder may stay.
        return set(map(_stem, _last_names(paths | {at.removesuffix("/SKILL.md") for at in paths})))

    @cached_property
    def _modules(self) -> str:
        paths = self._gone | (self._touched - self._change.base.files.keys())
        return "\n".join(path for path in paths if path.endswith(MODULE_ENDINGS))

    @cached_property
    def _touches_code(self) -> bool:
        return any(map(is_code, self._change.touched))

    def _edits_of(self, files: str = "") -> list[_Edit]:
        edits = self._edits(files)
        if edits is None:
            raise _NotComparedError
        return edits

    def _read_edits(self, files: str) -> list[_Edit] | None:
        """Returns the changed files of a pattern or else of the source, unless that costs much."""
        change = self._change
        paths = {
            path
            for path in change.touched
            if (has_name(path, files) if files else keeps_names_alive(path))
        }
        if len(paths) > _MOST_FILES_COMPARED:
            return None
        try:
            old, old_gap = read_files(change.base, paths - change.base.symlinks)
            new, new_gap = read_files(change.snapshot, paths - change.snapshot.symlinks)
        except GitError:
            return None
        if old_gap or new_gap:
            return None
        return [_Edit(path, old.get(path, b""), new.get(path, b"")) for path in paths]

    def _loses(self, word: bytes) -> bool:
        """Whether the changed source had a word, and has it no more, or only in comments."""
        edits, words, code = self._edits_of(), self._words, self._words_in_code
        had = [(path, old) for path, old, _ in edits if word in words(old)]
        has = [(path, new) for path, _, new in edits if had and word in words(new)]
        # Taking out the comments is slow, so it comes last.
        if not had or any(word in code(*file) for file in has):
            return False
        return not has or any(word in code(*file) for file in had)

    @cached_property
    def _lost_flags(self) -> set[bytes]:
        from memguard.stale.flags import flags_used_in

        edits = self._edits_of()
        before = set[bytes]().union(*(flags_used_in(path, old) for path, old, _ in edits))
        return before.difference(*(flags_used_in(path, new) for path, _, new in edits))

    @cached_property
    def _defined_names(self) -> set[bytes]:
        edits = self._edits_of()
        lines = _removed_lines([*edits, *(_Edit(path, new, old) for path, old, new in edits)])
        macros = b" ".join(line for line in lines.split(b"\n") if b"define" in line)
        return {*re.findall(rb"\b(\w++)[ \t]*+[:=]", lines), *words_of(macros)}


def _removed_lines(edits: list[_Edit]) -> bytes:
    removed: list[bytes] = []
    for _, old, new in edits:
        before, after = Counter(old.splitlines()), Counter(new.splitlines())
        removed += (line for line, count in before.items() - after.items() if count > after[line])
    return b"\n".join(removed)


def _last_names(paths: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[2] for path in paths}


def _stem(name: str) -> str:
    """Returns the name in lower case, up to its first dot, not counting one at the start."""
    return (name[:1] + name[1:].partition(".")[0]).lower()


def _squeezed(text: bytes) -> bytes:
    return text.decode(errors="replace").lower().encode().translate(None, _PUNCTUATION)
