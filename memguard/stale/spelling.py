"""The paths that a mention may stand for."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from memguard.stale.mentions import EXTENSION

_ABSOLUTE = re.compile(r"[A-Za-z]:/|~/|/(?:Users|home|mnt|root|workspaces?|Volumes|data/data)/")
_ALIAS = re.compile(r"^(?:@/|@(?=\w)|\$\{?\w+\}?/|<[\w -]+>/|\*\*/|(?:\.\.?/)+|/)+")
_WILD = re.compile(r"[*<$%]|\{[^,]*\}|\.\.\.(?!\w+\])|NNN|XXX|YYYY")
_MOST_ALTERNATIVES = 12


class Spelling(NamedTuple):
    tail: str  # the end of a path, without alias or wildcard
    is_folder: bool = False  # False where it may be either
    is_absolute: bool = False  # in someone's checkout: some end of `tail` is the path
    is_literal: bool = True  # the mention says all of it, and nothing else


@lru_cache(maxsize=50_000)
def spellings(mention: str) -> list[Spelling]:
    """One for each alternative of `{a,b}`. A pattern stands for the folder that holds it."""
    path = re.sub(r"[\\/]+", "/", mention.replace("\\_", "_"))
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", path)
    if not braces:
        return list(filter(None, [_spelling(path)]))
    options = braces[1].split(",")[:_MOST_ALTERNATIVES]
    found = (_spelling(path[: braces.start()] + one + path[braces.end() :]) for one in options)
    return [one._replace(is_literal=False) for one in found if one]


def _spelling(path: str) -> Spelling | None:
    is_absolute = _ABSOLUTE.match(path) is not None
    is_route = path.startswith("/") and not is_absolute
    tail, is_literal = _ALIAS.sub("", path), True
    if wild := _WILD.search(tail):
        tail, is_literal = tail[: tail.rfind("/", 0, wild.start()) + 1], False
    if not tail.strip("./") or (is_route and not EXTENSION.search(tail)):
        return None
    return Spelling(posixpath.normpath(tail), tail.endswith("/"), is_absolute, is_literal)
