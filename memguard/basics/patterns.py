"""Path patterns in gitignore syntax."""

import contextlib
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Patterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(pattern.strip() for pattern in patterns if pattern.strip())

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, path: str) -> bool:
        """Whether a file, or a folder above it, matches. A folder's path ends with a slash."""
        if not self._patterns:
            return False
        # A file's name need not be UTF-8, but what RE2 searches must be.
        return _compile(self._patterns).match_file(path.encode(errors="replace").decode())


@cache
def _compile(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    """Most runs match no pattern, and so never pay for the import."""
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    compiled = []
    for pattern in patterns:
        # As in git, a malformed pattern matches nothing.
        with contextlib.suppress(ValueError):
            compiled.append(GitIgnoreSpecPattern(_as_gitignore_line(pattern)))
    return GitIgnoreSpec(compiled)


def _as_gitignore_line(pattern: str) -> str:
    """Our lists have no comments, and people write `./docs` for the folder at the top."""
    if pattern.startswith("#"):
        return "\\" + pattern
    if pattern.startswith(("./", "!./")):
        return pattern.replace("./", "/", 1)
    return pattern
