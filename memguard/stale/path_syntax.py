"""Finds what may be a path in a text, and what each such mention asks for.

Most of what looks like a path is none. Only looking it up tells.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from memguard.git.path_index import PathQuery
from memguard.stale.model import Mention

EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")

_LONGEST_WORD = 400
_MOST_ALTERNATIVES = 12
# A word with a slash, or with a dot before a letter. It is possessive, so a huge word stays linear.
_WORD = re.compile(r"(?<![^\s`])[^\s`/\\.]*+(?>(?:\.(?!\w)[^\s`/\\.]*+)*)[/\\.][^\s`]*+")
_CODE_WITH_SPACES = re.compile(r"`([\w.:/\\()-]++(?>(?: [\w./\\()&-]++){1,6}))`")
_SEGMENT = r"""(?>(?:
    [\w@.+*$~%-]
    | \{[\w,./*-]++\}                          # {card,retry}
    | <[\w\ -]++>                              # <name>
    | \[{1,2}\.{0,3}\w++\]{1,2}(?=[/.][\w(\[]) # [id]/ and [...slug].tsx
    | (?<=[/\\])\[{1,2}\.{0,3}\w++\]{1,2}      # /[id]
    | \([\w-]++\)(?=/)                         # (group)/
)+)"""
_PATH = rf"(?:\b[A-Za-z]:)?[/\\]?{_SEGMENT}(?>(?:[/\\]{{1,2}}{_SEGMENT})*)[/\\]?"
_MARKUP_BEFORE = re.compile(r"^(?:\*\*+(?![/*])|\*(?=\w)|[+-]+(?=\w)|\.{3,}/?)")
_MARKUP_AFTER = re.compile(r"(?<![/\\*])\*\*+\.*$|(?<=\w)\*?\.+$|(?<=/)\.+$|(?<=\w)\*$(?<!\.\*)")
_HOME_VARIABLE = re.compile(r"^(?:\$HOME|\$\{HOME\}|\$\{?XDG_\w+\}?|%\w+%)/")
_ABSOLUTE = re.compile(r"[A-Za-z]:/|~/|/(?:Users|home|mnt|root|workspaces?|Volumes|data/data)/")
_ALIAS = re.compile(r"^(?:@/|@(?=[\w.])|\$\{?\w+\}?/|<[\w -]+>/|\*\*/|(?:\.\.?/)+|/)+")
_WILDCARD = re.compile(r"[*<$%]|\{[^,]*\}|\.\.\.(?!\w+\])|NNN|XXX|YYYY")
_GLOB = re.compile(r"[\w./-]*+\*[\w./*-]*+(?<![/*])")
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def find_mentions(text: str) -> Iterator[Mention]:
    """A mention that `has_doubtful_bounds` comes before the shorter ones inside it."""
    for span in _CODE_WITH_SPACES.finditer(text):
        if "/" in span[1] or EXTENSION.search(span[1]):
            yield Mention(span.start(1), span[1], "")
    for word in _WORD.finditer(text):
        for offset, path in _paths_in(word[0], re.UNICODE):
            start = word.start() + offset
            yield Mention(start, path, "")
            if not path.isascii():
                for inner_offset, part in _paths_in(path, re.ASCII):
                    yield Mention(start + inner_offset, part, "")


def has_doubtful_bounds(mention: Mention) -> bool:
    """`My Docs/a.md` and `设计/a.md` may each be one path, while `见src/a.py` is not."""
    return " " in mention.text.partition("<")[0] or not mention.text.isascii()


@lru_cache(maxsize=50_000)
def queries_of(text: str) -> list[PathQuery]:
    """One query for each alternative of `{a,b}`. A pattern stands for the folder that holds it."""
    path = re.sub(r"[\\/]+", "/", text.replace("\\_", "_"))
    path = _HOME_VARIABLE.sub("~/", path)
    braces = _ALTERNATIVES.search(path)
    if braces is None:
        query = _query(path)
        return [query] if query else []
    queries = []
    for alternative in braces[1].split(",")[:_MOST_ALTERNATIVES]:
        query = _query(path[: braces.start()] + alternative + path[braces.end() :])
        if query:
            queries.append(query._replace(is_literal=False))
    return queries


def _query(path: str) -> PathQuery | None:
    is_absolute = _ABSOLUTE.match(path) is not None
    tail = _ALIAS.sub("", path)
    wildcard = _WILDCARD.search(tail)
    pattern = ""
    if wildcard:
        end_of_folder = tail.rfind("/", 0, wildcard.start()) + 1
        tail, rest = tail[:end_of_folder], tail[end_of_folder:]
        pattern = rest if _GLOB.fullmatch(rest) else ""
    is_route = path.startswith("/") and not is_absolute and not EXTENSION.search(tail)
    if is_route or not tail.strip("./"):
        return None
    return PathQuery(
        posixpath.normpath(tail), tail.endswith("/"), is_absolute, not wildcard, pattern
    )


@lru_cache(maxsize=50_000)
def _paths_in(word: str, script: re.RegexFlag) -> tuple[tuple[int, str], ...]:
    """The paths in one word, each with its offset."""
    if len(word) > _LONGEST_WORD:
        return ()
    if "://" in word:
        word = re.sub(r"\w+://.*", "", word)
    paths: list[tuple[int, str]] = []
    for found in _path_pattern(script).finditer(word):
        if word.endswith(("]", "}"), 0, found.start()):  # It is the rest of `[my-name]-test.js`.
            continue
        path = _MARKUP_BEFORE.sub("", found[0])
        start = found.end() - len(path)
        path = _MARKUP_AFTER.sub("", path)
        if word.startswith(("'", '"'), found.end()):  # A backslash there escapes the quote.
            path = path.removesuffix("\\")
        if "/" in path or "\\" in path or EXTENSION.search(path):
            paths += _split_into_names(start, path)
    return tuple(paths)


def _split_into_names(start: int, path: str) -> Iterator[tuple[int, str]]:
    """`a.ts/b.ts` is two names, and so is `a.ts+b.ts`."""
    ending = EXTENSION.search(path)
    parts = [path]
    if ending and path.count(ending[0]) > 1:
        parts = re.split(rf"(?<=\w{re.escape(ending[0])})[/+]", path)
    for part in parts:
        yield start, part
        start += len(part) + 1


@cache
def _path_pattern(script: re.RegexFlag) -> re.Pattern[str]:
    return re.compile(_PATH, script | re.VERBOSE)
