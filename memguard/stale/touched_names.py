"""Whether a change to a file touches a function, constant or key that a text names."""

import re
from collections import Counter

from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.snapshot import Snapshot

_WORD = re.compile(r"\w+(?:-\w+)*")
# A code span that is one name, perhaps qualified, called or given a value.
_NAME_AS_CODE = re.compile(r"`(?:\w+(?:\.|::|#))*([\w-]{3,})(?:[(=:][^`\n]*| =[^`\n]*)?`")
_LOOKS_LIKE_A_NAME = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]")
_DEEPEST_NESTING = 20


def names_in(text: str, path: str) -> set[str]:
    """The names that a text uses, less the parts of the file's own path."""
    in_prose = filter(_LOOKS_LIKE_A_NAME.search, _WORD.findall(text))
    return {*_NAME_AS_CODE.findall(text), *in_prose} - set(_WORD.findall(path))


def touched_words(change: Change, path: str) -> set[str]:
    """The words of the changed lines, and of the lines that those are indented under."""
    before, after = _nested_lines(change.base, path), _nested_lines(change.snapshot, path)
    changed = (before - after) + (after - before)
    lines = {line for nesting in changed for line in nesting}
    return {word for line in lines for word in _WORD.findall(line)}


def _nested_lines(snapshot: Snapshot, path: str) -> Counter[tuple[str, ...]]:
    """Each line together with those that enclose it, which tells whose body it is in."""
    try:
        text = (snapshot.read(path) or b"").decode(errors="replace")
    except UnreadableError:
        return Counter()
    nestings: Counter[tuple[str, ...]] = Counter()
    enclosing: list[tuple[int, str]] = []
    for line in text.splitlines():
        words = line.strip()
        # A line such as `) -> int:` or `{` goes on with the definition above it.
        if not words or words == "{" or words.startswith(")"):
            continue
        indent = len(line) - len(line.lstrip())
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        enclosing.append((indent, words))
        nestings[tuple(outer for _, outer in enclosing[-_DEEPEST_NESTING:])] += 1
    return nestings
