"""Finds what may be a path, in text and in drawn folder trees, and what each mention asks for.

Most of what looks like a path is none. Only looking it up tells.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from memguard.git.path_index import PathQuery
from memguard.markdown.document import Document
from memguard.stale.model import Mention
from memguard.text import regex

EXTENSION = regex(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")

_LONGEST_WORD = 400
_MOST_ALTERNATIVES = 12
# A word with a slash, or with a dot before a letter. It is possessive, so a huge word stays linear.
_WORD = regex(r"(?<![^\s`])[^\s`/\\.]*+(?>(?:\.(?!\w)[^\s`/\\.]*+)*)[/\\.][^\s`]*+")
_CODE_WITH_SPACES = regex(r"`([\w.:/\\()-]++(?>(?: [\w./\\()&-]++){1,6}))`")
_SEGMENT = r"""(?>(?:
    [\w@.+*$~%-]
    | \{[\w,./*-]++\}                          # {card,retry}
    | <[\w\ -]++>                              # <name>
    | \[{1,2}\.{0,3}\w++\]{1,2}(?=[/.][\w(\[]) # [id]/ and [...slug].tsx
    | (?<=[/\\])\[{1,2}\.{0,3}\w++\]{1,2}      # /[id]
    | \([\w-]++\)(?=/)                         # (group)/
)+)"""
_PATH = rf"(?:\b[A-Za-z]:)?[/\\]?{_SEGMENT}(?>(?:[/\\]{{1,2}}{_SEGMENT})*)[/\\]?"
_MARKUP_BEFORE = regex(r"^(?:\*\*+(?![/*])|\*(?=\w)|[+-]+(?=\w)|\.{3,}/?)")
_MARKUP_AFTER = regex(r"(?<![/\\*])\*\*+\.*$|(?<=\w)\*?\.+$|(?<=/)\.+$|(?<=\w)\*$(?<!\.\*)")
_SEPARATORS = regex(r"[\\/]+")
_HOME_VARIABLE = regex(r"^(?:\$HOME|\$\{HOME\}|\$\{?XDG_\w+\}?|%\w+%)/")
_ABSOLUTE = regex(r"[A-Za-z]:/|~/|/(?:Users|home|mnt|root|workspaces?|Volumes|data/data)/")
_ALIAS = regex(r"^(?:@/|@(?=[\w.])|\$\{?\w+\}?/|\{baseDir\}/|<[\w -]+>/|\*\*/|(?:\.\.?/)+|/)+")
_WILDCARD = regex(r"[*<$%]|\{[^,]*\}|\.\.\.(?!\w+\])|NNN|XXX|YYYY")
_GLOB = regex(r"[\w./-]*+\*[\w./*-]*+(?<![/*])")
_LINK_UP_TO_ITS_TARGET = regex(r"\]\((?:mdc:|<)?\Z")
_ALTERNATIVES = regex(r"\{([^{}]*,[^{}]*)\}")

_NODE = regex(
    r"""
    (?P<margin>(?:[\s│┃|]|[├└┣┗|+`\\][─━-]+[┬]?)*)
    (?:[^\x00-\x7f\w]{1,2}\ )?                       # An icon.
    (?P<name>
        [~$%](?:[^\s#←→]|\ (?=\w))*[/\\](?!\S)       # A folder in someone's home may have spaces.
        | [\w.@~/$<{\[(*][^\s#←→]*
    )
    (?P<remark>.*)
    """,
    re.VERBOSE,
)
_BRANCH = regex(r"[├└┣┗][─━-]|[|+`\\]--")
_REMARK = regex(r"\s*$|\s+(?:#|//|--?\s|[←→—–<(])|\s{2,}")
_LONGEST_LINE = 300


def mentions_in(document: Document) -> Iterator[Mention]:
    """Yields the paths. A mention's `name` is its whole path in a drawn tree, and else empty."""
    in_trees = {mention.start: mention for mention in _names_in_trees(document)}
    others = [mention for mention in paths_in(document.text) if mention.start not in in_trees]
    for mention in [*in_trees.values(), *others]:
        if queries_of(mention.name or mention.text) and not _is_in_a_sample_link(document, mention):
            yield mention


def _is_in_a_sample_link(document: Document, mention: Mention) -> bool:
    """Whether it is part of `[title](path)` in code, which shows how to write a link."""
    start = max(mention.start - _LONGEST_LINE, 0)
    is_the_target = _LINK_UP_TO_ITS_TARGET.search(document.text, start, mention.start)
    is_the_title = document.text.startswith("](", mention.end)
    return bool(is_the_target or is_the_title) and mention.start in document.markdown.code


def paths_in(text: str) -> Iterator[Mention]:
    """Yields what may be paths. One that `has_doubtful_bounds` comes before those inside it."""
    for span in _CODE_WITH_SPACES.finditer(text):
        if "/" in span[1] or EXTENSION.search(span[1]):
            yield Mention(span.start(1), span[1], "")
    for word in _WORD.finditer(text):
        for offset, path in _paths_in_word(word[0], re.UNICODE):
            start = word.start() + offset
            yield Mention(start, path, "")
            if not path.isascii():
                for inner_offset, part in _paths_in_word(path, re.ASCII):
                    yield Mention(start + inner_offset, part, "")


def has_doubtful_bounds(mention: Mention) -> bool:
    """Whether it may be more than a path: `设计/a.md` may be one, while `见src/a.py` is not."""
    return " " in mention.text.partition("<")[0] or not mention.text.isascii()


@lru_cache(maxsize=50_000)
def queries_of(text: str) -> list[PathQuery]:
    """Returns one query for each alternative of `{a,b}`.

    A pattern stands for the folder that holds it.
    """
    path = _SEPARATORS.sub("/", text.replace("\\_", "_"))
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
def _paths_in_word(word: str, script: re.RegexFlag) -> tuple[tuple[int, str], ...]:
    """Returns the paths in one word, each with its offset."""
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
    """Yields the names that a word joins, as `a.ts/b.ts` and `a.ts+b.ts` do."""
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


def _names_in_trees(document: Document) -> Iterator[Mention]:
    """Yields the names in drawn folder trees, each with its path from the drawing's root."""
    text = document.text
    if not any(mark in text for mark in ("```", "~~~", "└", "├")):
        return
    fences = [document.line_range(fence)[1:] for fence in document.markdown.fences]
    indented = [document.line_range(block) for block in document.markdown.indented_code]
    for numbers in [*fences, *indented]:
        nodes = [(number, _node(document.lines[number])) for number in numbers]
        parents: list[tuple[int, str]] = []  # The indent and path of each folder that is open.
        for number, node in nodes:
            if node is None:
                continue
            indent, name = len(node["margin"]), node["name"]
            while parents and parents[-1][0] >= indent:
                parents.pop()
            is_on_a_branch = _BRANCH.search(node["margin"]) is not None
            parent = parents[-1][1] if parents else ""
            # Without a branch, only a last slash tells a folder from a line of code.
            if not (is_on_a_branch or parent.endswith("/")):
                parent = ""
            path = f"{parent.removesuffix('/')}/{name}" if parent else name
            parents.append((indent, path))
            if parent:
                yield Mention(document.line_starts[number] + node.start("name"), name, path)


def _node(line: str) -> re.Match[str] | None:
    node = _NODE.fullmatch(line) if len(line) <= _LONGEST_LINE else None
    if node and (_BRANCH.search(node["margin"]) or _REMARK.match(node["remark"])):
        return node
    return None
