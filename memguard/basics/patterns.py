"""Path patterns in gitignore syntax. (pathspec would import RE2 into every run.)"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase


class Patterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [_parse(text) for text in map(str.strip, patterns) if text]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, path: str) -> bool:
        """Whether a file, or a folder above it, matches. A folder's path ends with a slash."""
        if not self._patterns:
            return False
        parts = path.strip("/").split("/")
        return any(
            self._decide(parts[:depth], is_folder=depth < len(parts) or path.endswith("/"))
            for depth in range(1, len(parts) + 1)
        )

    def _decide(self, parts: list[str], is_folder: bool) -> bool:
        for segments, negated, folders_only in reversed(self._patterns):
            if (is_folder or not folders_only) and _matches(segments, parts):
                return not negated
        return False


def _parse(text: str) -> tuple[list[str], bool, bool]:
    glob = re.sub(r"\\(.)", r"[\1]", text.removeprefix("!").replace("[^", "[!"))
    glob = glob.replace("[!]", "!").rstrip("/")
    segments = glob.removeprefix("./").lstrip("/").split("/") if "/" in glob else ["**", glob]
    if segments[-1] == "**":
        segments.append("*")
    return segments, text.startswith("!"), text.endswith("/")


def _matches(segments: list[str], parts: list[str]) -> bool:
    consumed = {0}
    for segment in segments:
        if segment == "**":
            consumed = set(range(min(consumed), len(parts) + 1))
        else:
            consumed = {
                n + 1 for n in consumed if n < len(parts) and fnmatchcase(parts[n], segment)
            }
        if not consumed:
            return False
    return len(parts) in consumed
