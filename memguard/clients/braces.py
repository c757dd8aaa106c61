"""The alternatives in a glob, such as `*.{ts,tsx}`."""

import re

_MOST_GLOBS = 200
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def without_braces(glob: str) -> list[str]:
    """A glob for each alternative."""
    done: list[str] = []
    pending = [glob]
    while pending and len(done) < _MOST_GLOBS:
        glob = pending.pop()
        braces = _ALTERNATIVES.search(glob)
        if braces is None:
            done.append(glob)
            continue
        for alternative in reversed(braces[1].split(",")):
            pending.append(glob[: braces.start()] + alternative.strip() + glob[braces.end() :])
    return done
