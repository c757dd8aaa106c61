"""Where a report will be read, and the commands that work there."""

import posixpath
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from memguard.display.quoting import printable
from memguard.git.scope import Scope

_LONGEST_LIST_OF_PATHS = 1000  # In characters.


class RenderContext(NamedTuple):
    files_url: str = ""  # A path is appended to it. Without it there are no links.
    memguard: str = "memguard"  # The command that starts memguard for the reader.
    since: str = ""  # What the reader compares with, where that is not the scope's own revision.
    fetch: str = ""  # The command that brings `since` up to date.

    def command(self, scope: Scope, *words: str) -> str:
        """Returns a command that takes the same change and paths, as the work tree has them."""
        since = self.since_for(scope)
        scope_words = ["--since", since] if since else []
        return f"{self.memguard} {shlex.join([*words, *scope_words, *_paths(scope.named)])}"

    def since_for(self, scope: Scope) -> str:
        """Returns the value for `--since`. `--staged` would miss an edit that is not staged."""
        if scope.change is None:
            return ""
        since = self.since or scope.since
        if since and _can_be_printed(since):
            return since
        return (scope.change.base.commit or "")[:12]

    def script(self, *commands: str) -> str:
        """Returns the lines to paste, after the one that fetches their base."""
        fetches = [printable(self.fetch)] if self.fetch else []
        return "\n".join([*fetches, *commands])


def _paths(named: Sequence[str]) -> list[str]:
    """Returns the paths as arguments. One that cannot be printed gives way to its folder."""
    paths = list(dict.fromkeys(map(_printable_start, named)))
    while len(shlex.join(paths)) > _LONGEST_LIST_OF_PATHS:
        paths = list(dict.fromkeys(map(posixpath.dirname, paths)))
    return [f"./{path}" if path.startswith("-") else path or "." for path in paths]


def _printable_start(path: str) -> str:
    while not _can_be_printed(path):
        path = posixpath.dirname(path)
    return path


def _can_be_printed(word: str) -> bool:
    return printable(word) == word
