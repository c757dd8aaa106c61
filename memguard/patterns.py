"""Path patterns in gitignore syntax."""

import contextlib
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These are parts of the regular expressions that pathspec writes.
_FIRST_FOLDERS = "^(?:.+/)?"
_MORE_FOLDERS = "(?:/.+)?"
_STAR = r"\[\^/\]\*"
_CLASS = r"\[\^?+\]?+[^\]]*\]"
_ONE_CHARACTER = rf"\\.|{_CLASS}\(\?<!/\)|\[\^/\](?![*+])|[^/(\[\\]"
_UP_TO_THE_NEXT_STAR = rf"{_STAR}((?>(?:{_ONE_CHARACTER})*))(?={_STAR})"


class Patterns:
    """A list of patterns, of which the last that matches a path decides."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(pattern.strip() for pattern in patterns if pattern.strip())

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, path: str) -> bool:
        """Whether a file, or a folder above it, matches. A folder's path ends with a slash."""
        # Importing pathspec is slow, and most paths are ruled out without it.
        if not any(piece in path for piece in _literal_pieces(self._patterns)):
            return False
        return _compile(self._patterns).match_file(path)


@cache
def _literal_pieces(patterns: tuple[str, ...]) -> list[str]:
    """For each pattern that is not negated, a text that is in every path that it matches."""
    plain_starts = (re.split(r"[\[\\]", line)[0] for line in patterns if not line.startswith("!"))
    return [max(re.split(r"[*?/]", start.removeprefix("./")), key=len) for start in plain_starts]


@cache
def _compile(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    compiled = []
    for pattern in patterns:
        # As in git, a malformed pattern matches nothing.
        with contextlib.suppress(ValueError, re.error):
            regex, include = GitIgnoreSpecPattern.pattern_to_regex(_as_gitignore_line(pattern))
            if regex is not None:
                regex = _never_hanging(_no_slash_in_classes(regex))
                compiled.append(GitIgnoreSpecPattern(re.compile(regex), include))
    # Otherwise pathspec would choose its engine by what else is installed.
    return GitIgnoreSpec(compiled, backend="simple")


def _no_slash_in_classes(regex: str) -> str:
    """Keeps a class such as `[!a]` from matching a slash, as git does and pathspec does not."""

    def fixed(found: re.Match[str]) -> str:
        token = found[0]
        return token if token.startswith(("\\", "[^/]")) else f"{token}(?<!/)"

    return re.sub(rf"\\.|{_CLASS}", fixed, regex)


def _never_hanging(regex: str) -> str:
    """Rewrites a regular expression so that `*a*a*a*a*a*a*b` does not backtrack for ever.

    For what stands between two stars, the earliest place is as good as any, as the next star can
    take up the rest. An atomic group holds it there. The same goes for folders between two `**`.
    """
    regex = re.sub(_UP_TO_THE_NEXT_STAR, r"(?>[^/]*?\1)", regex)
    first, *others = regex.split(_MORE_FOLDERS)
    if not others:
        return regex
    if first.startswith(_FIRST_FOLDERS):
        first = f"^(?>(?:.+?/)??{first.removeprefix(_FIRST_FOLDERS)}(?=/))"
    middle = "".join(f"(?>(?:/.+?)??{folders}(?=/))" for folders in others[:-1])
    return f"{first}{middle}{_MORE_FOLDERS}{others[-1]}"


def _as_gitignore_line(pattern: str) -> str:
    """Turns a pattern into a line of `.gitignore`. Ours may start with `#`, or with `./`."""
    if pattern.startswith("#"):
        return "\\" + pattern
    if pattern.startswith(("./", "!./")):
        return pattern.replace("./", "/", 1)
    return pattern
