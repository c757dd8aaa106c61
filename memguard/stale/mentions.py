"""Finds what may be a path in a text. Most of it is none; resolving tells."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

_LONGEST = 400
# A word with a slash, or with a dot before a letter. Possessive, so one huge word stays linear.
_WORD = re.compile(r"(?<![^\s`])[^\s`/\\.]*+(?:\.(?!\w)[^\s`/\\.]*+)*+[/\\.][^\s`]*+")
_SPACED = re.compile(r"`([\w.:/\\()-]++(?: [\w./\\()&-]++){1,6}+)`")
_SEGMENT = (
    r"(?:[\w@.+*$~%-]|\{[\w,./*-]++\}|<[\w -]++>|\[{1,2}\.{0,3}\w++\]{1,2}(?=[/.][\w(\[])"
    r"|(?<=[/\\])\[{1,2}\.{0,3}\w++\]{1,2}|\([\w-]++\)(?=/))++"
)
_PATH = rf"(?:\b[A-Za-z]:)?[/\\]?{_SEGMENT}(?:[/\\]{{1,2}}{_SEGMENT})*+[/\\]?"
EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")


class Mention(NamedTuple):
    start: int
    text: str  # as written, without `:12` or `::name`

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_mentions(text: str, is_known: Callable[[str], bool]) -> Iterator[Mention]:
    """`is_known` settles what is one path: `My Docs/a.md`, `设计/a.md`, but not `见src/a.py`."""
    spaced = {
        found.start(1): found[1]
        for found in _SPACED.finditer(text)
        if ("/" in found[1] or EXTENSION.search(found[1])) and is_known(found[1])
    }
    yield from map(Mention._make, spaced.items())
    covered = {
        offset for start, path in spaced.items() for offset in range(start, start + len(path))
    }
    for word in _WORD.finditer(text):
        if word.start() in covered:
            continue
        for offset, path in _paths_in(word[0], re.UNICODE):
            is_whole = path.isascii() or is_known(path)
            for inner, part in ((0, path),) if is_whole else _paths_in(path, re.ASCII):
                yield Mention(word.start() + offset + inner, part)


@lru_cache(maxsize=50_000)
def _paths_in(word: str, script: re.RegexFlag) -> tuple[tuple[int, str], ...]:
    if len(word) > _LONGEST:
        return ()
    word = re.sub(r"\w+://.*", "", word) if "://" in word else word
    paths: list[tuple[int, str]] = []
    for found in _pattern(script).finditer(word):
        if word.endswith(("]", "}"), 0, found.start()):  # the rest of `[my-name]-test.js`
            continue
        path = re.sub(r"^(?:\*\*+(?![/*])|\*(?=\w)|[+-]+(?=\w)|\.{3,}/?)", "", found[0])
        start = found.end() - len(path)
        path = re.sub(
            r"(?<![/\\*])\*\*+\.*$|(?<=\w)\*?\.+$|(?<=/)\.+$|(?<=\w)\*$(?<!\.\*)", "", path
        )
        if "/" in path or "\\" in path or EXTENSION.search(path):
            paths += _apart(start, path)
    return tuple(paths)


def _apart(start: int, path: str) -> Iterator[tuple[int, str]]:
    """`a.ts/b.ts` is two names, and so is `a.ts+b.ts`."""
    ending = EXTENSION.search(path)
    for part in re.split(rf"(?<=\w{re.escape(ending[0])})[/+]", path) if ending else [path]:
        yield start, part
        start += len(part) + 1


@cache
def _pattern(script: re.RegexFlag) -> re.Pattern[str]:
    return re.compile(_PATH, script)
