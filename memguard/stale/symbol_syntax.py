"""Finds the names of functions, classes, constants and flags in a text's code spans."""

import re
from collections.abc import Iterator

_CODE_SPAN = re.compile(r"`([^`\n]{3,200})`")
_NAME = re.compile(
    r"(?<![\w/-])(?:--[a-z][a-z0-9-]*[a-z0-9]|[A-Za-z_]\w{2,})(?![\w/*{<-]|\.[a-z]{1,5}$)", re.ASCII
)
# No English word looks like these: a flag, snake_case, _private, camelCase, HTTPServer.
_NO_PLAIN_WORD = re.compile(r"--|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_OF_EVERY_PROGRAM = ("--help", "--version", "--verbose", "--quiet")


def symbols_in(text: str) -> Iterator[tuple[int, str]]:
    """Each name with its offset. A plain word counts if it is called, or alone and capitalised."""
    for span in _CODE_SPAN.finditer(text):
        code = span[1]
        for found in _NAME.finditer(code):
            name = found[0]
            is_alone = name == code and not name.islower() and len(name) > 3
            is_called = code.startswith("(", found.end())
            if (
                is_alone or is_called or _NO_PLAIN_WORD.search(name)
            ) and name not in _OF_EVERY_PROGRAM:
                yield span.start(1) + found.start(), name
