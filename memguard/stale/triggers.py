"""What a change must do to make a mention stale. A scoped run follows only the mentions that fire.

A trigger may fire needlessly, which costs time. It must never miss a change that matters.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from memguard import limits
from memguard.git.change import Change, ChangedText
from memguard.git.runner import GitError
from memguard.git.snapshot import folders_of
from memguard.stale.source import is_code, keeps_names_alive, words_of

_MOST_FILES_COMPARED = 300


def path_comes_or_goes(name: str) -> str:
    """A file or folder of this name is added or deleted, in any case and with any extension."""
    return f"path {_stem(name)}"


def covered_file_goes(glob: str) -> str:
    """A file is deleted that a glob may match."""
    loose = re.sub(r"\[.*\]|\\.", "*", glob.strip("/")).replace("**/", "*")
    return f"glob *{loose}*"


def word_goes(word: str) -> str:
    """The source loses a line with this word, and no changed file has it any more."""
    return f"word {word}"


def text_goes(text: str, ending: str = "") -> str:
    """The source loses a line with this text, in any case and with or without `-` and `_`.

    With `ending`, the change must also touch a file whose name ends so.
    """
    return f"text{ending} {_squeezed(text.encode()).decode()}"


def definition_changes(name: str) -> str:
    """The source loses or gains a line that may give this name a value."""
    return f"definition {name}"


def file_changes(pattern: str) -> str:
    """A file is touched whose name, in lower case, matches this pattern."""
    return f"file {pattern}"


class ChangeSet:
    """What one change does to the things that documents may mention."""

    def __init__(self, change: Change, passing: set[str]) -> None:
        """`passing` has the paths that commits within the change touched, even if to no effect."""
        self._change = change
        self._touched = change.touched | passing
        self._source = list(filter(keeps_names_alive, change.touched))
        self._touches_code = any(map(is_code, change.touched))
        self._gone = {path for path in self._touched if path not in change.snapshot.files}

    def matches(self, trigger: str) -> bool:
        """Whether a trigger fires."""
        kind, _, subject = trigger.partition(" ")
        if kind == "path":
            return subject in self._stems
        if kind == "file":
            return any(fnmatchcase(name, subject) for name in self._file_names)
        if kind == "glob":
            return any(fnmatchcase(path, subject) for path in self._gone)
        ending = kind.removeprefix("text")
        if ending != kind and not any(name.endswith(ending) for name in self._file_names):
            return False
        if kind == "definition" and not self._touches_code:
            return False
        if self._text is None:
            return True
        if kind == "definition":
            return subject.encode() in self._defined_names
        if kind == "word":
            # A file's name keeps a symbol of that name alive.
            return subject.lower() in self._stems or self._is_lost(subject.encode())
        return subject.encode() in self._removed_text

    @cached_property
    def _stems(self) -> set[str]:
        before, after = self._change.base, self._change.snapshot
        folders = {
            folder
            for folder in folders_of(self._touched)
            if folder not in before.folders or folder not in after.folders
        }
        return set(
            map(_stem, _last_names(self._gone | (self._touched - before.files.keys()) | folders))
        )

    @cached_property
    def _file_names(self) -> set[str]:
        return {name.lower() for name in _last_names(self._touched)}

    @cached_property
    def _text(self) -> ChangedText | None:
        """The changed lines, or None if they cost too much. Then every mention is followed."""
        if len(self._source) > _MOST_FILES_COMPARED:
            return None
        try:
            return self._change.changed_text(self._source)
        except GitError:
            return None

    def _is_lost(self, word: bytes) -> bool:
        if word not in self._removed_words:
            return False
        return not any(word in text and word in words_of(text) for text in self._remaining_texts)

    @cached_property
    def _remaining_texts(self) -> list[bytes]:
        snapshot = self._change.snapshot
        paths = (snapshot.files.keys() & self._source) - snapshot.symlinks
        contents = (raw for _, raw in snapshot.read_many(paths, limits.SOURCE_BYTES))
        return [raw for raw in contents if isinstance(raw, bytes) and b"\0" not in raw]

    @cached_property
    def _defined_names(self) -> set[bytes]:
        assert self._text is not None
        lines = b"\n".join(self._text)
        macros = b" ".join(line for line in lines.split(b"\n") if b"define" in line)
        return {*re.findall(rb"\b(\w++)[ \t]*+[:=]", lines), *words_of(macros)}

    @cached_property
    def _removed_words(self) -> set[bytes]:
        assert self._text is not None
        return set(words_of(self._text.removed)).difference(words_of(self._text.added))

    @cached_property
    def _removed_text(self) -> bytes:
        assert self._text is not None
        return _squeezed(self._text.removed)


def _last_names(paths: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[2] for path in paths}


def _stem(name: str) -> str:
    """Returns the name in lower case, up to its first dot, not counting one at the start."""
    return (name[:1] + name[1:].partition(".")[0]).lower()


def _squeezed(text: bytes) -> bytes:
    return text.lower().translate(None, b"-_")
