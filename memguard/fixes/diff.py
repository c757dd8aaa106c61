"""Edits as a unified diff."""

import difflib
from collections.abc import Iterable

from memguard.fixes.edit import Edit
from memguard.secrets.scan import mask


def unified_diff(edits: Iterable[Edit]) -> str:
    """A patch that `git apply` takes, unless a secret in it had to be masked."""
    lines = []
    for edit in edits:
        tab = "\t" if " " in edit.path else ""
        old_name = "/dev/null" if edit.before is None else f"a/{edit.path}{tab}"
        old, new = _lines(edit.before or b""), _lines(edit.after)
        for line in difflib.unified_diff(old, new, old_name, f"b/{edit.path}{tab}"):
            lines.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(lines)


def _lines(content: bytes) -> list[str]:
    *ended, last = mask(content.decode(errors="replace")).split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])
