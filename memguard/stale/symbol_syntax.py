"""Finds the names of functions, classes, constants and flags in a text's code spans."""

import re
from collections.abc import Iterator

_CODE_SPAN = re.compile(r"`([^`\n]{3,200})`")
_NAME = re.compile(
    r"""(?ax)
    (?<![\w/-])
    (?: --[a-z][a-z0-9-]*[a-z0-9] | [A-Za-z_]\w{2,} )
    (?! [\w/*{<-] | \.[a-z]{1,5}$ )  # It is no part of a path, a pattern or a file's name.
    """
)
# No English word looks like these: a flag, snake_case, _private, camelCase, HTTPServer.
_LOOKS_LIKE_CODE = re.compile(r"--|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_FLAGS_OF_EVERY_PROGRAM = ("--help", "--version", "--verbose", "--quiet")
# A single word, such as `-name` or `-xvf`, is too often an option of some other program.
_SINGLE_DASH_FLAG = re.compile(r"(?<!\S)-[a-z][a-z0-9]+(?:-[a-z0-9]+)+(?![^\s=])")


def symbols_in(text: str) -> Iterator[tuple[int, str]]:
    """Each name with its offset. A plain word counts if it is called, or alone and capitalised."""
    for span in _CODE_SPAN.finditer(text):
        code = span[1]
        for found in _NAME.finditer(code):
            name = found[0]
            if name in _FLAGS_OF_EVERY_PROGRAM:
                continue
            is_alone = name == code and not name.islower() and len(name) > 3
            is_called = code.startswith("(", found.end())
            if is_alone or is_called or _LOOKS_LIKE_CODE.search(name):
                yield span.start(1) + found.start(), name


def single_dash_flags_in(text: str) -> Iterator[tuple[int, str]]:
    """Each flag such as `-dry-run`, with its offset. That is how Go programs spell theirs."""
    for span in _CODE_SPAN.finditer(text):
        for found in _SINGLE_DASH_FLAG.finditer(span[1]):
            yield span.start(1) + found.start(), found[0]
