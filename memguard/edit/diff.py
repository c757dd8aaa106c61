"""The difference between two versions of a file: as a patch to show, or as splices to make."""

import difflib
import re
import sys
from collections.abc import Iterable, Sequence

from memguard.display.quoting import without_escapes
from memguard.edit.edits import Edit
from memguard.markdown.document import Document, Splice
from memguard.markdown.front_matter import FrontMatter
from memguard.secrets.scan import mask, secret_values
from memguard.system import for_git


def unified_diff(edits: Iterable[Edit]) -> str:
    """Returns a patch that `git apply` takes, unless a secret in it had to be masked.

    For a terminal, the control characters in its lines are spelt out.
    """
    # Moves come last, as git would take the next file's lines for a part of a bare rename.
    ordered = sorted(edits, key=lambda edit: bool(edit.moved_from))
    diff = "".join(map(_diff_of, ordered))
    return without_escapes(diff) if sys.stdout.isatty() else diff


def line_changes(old: Sequence[str], new: Sequence[str], first: int = 0) -> list[Splice]:
    """Returns the splices that turn some lines, which start at the index `first`, into others."""
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [
        Splice(first + start, first + stop, new[new_start:new_stop])
        for step, start, stop, new_start, new_stop in steps
        if step != "equal"
    ]


def front_matter_changes(document: Document, edited: FrontMatter) -> list[Splice]:
    """Returns the splices that give a document this front matter."""
    if document.front_matter:
        return line_changes(document.front_matter.block, edited.block, first=1)
    gap = [""] if document.lines and document.lines[0].strip() else []
    return [Splice(0, 0, ["---", *edited.block, "---", *gap])]


def _name(path: str) -> str:
    """Returns the path as git writes it in a patch: in quotes, if it needs octal escapes."""
    if path.isprintable() and not re.search(r'["\\]', path):
        return path
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % ord(byte[0]), for_git(path))
    return f'"{escaped.decode()}"'


def _diff_of(edit: Edit) -> str:
    if not edit.moved_from:
        return _changed_lines(edit)
    header = (
        f"diff --git {_name('a/' + edit.moved_from)} {_name('b/' + edit.path)}\n"
        f"rename from {_name(edit.moved_from)}\nrename to {_name(edit.path)}\n"
    )
    return header + _changed_lines(edit)


def _changed_lines(edit: Edit) -> str:
    old_text = (edit.before or b"").decode(errors="replace")
    new_text = edit.after.decode(errors="replace")
    # What is a secret on one side stays hidden on the other, however the edit has spelt it.
    old_secrets, new_secrets = secret_values(old_text), secret_values(new_text)
    old = _lines(mask(old_text, new_secrets - old_secrets))
    new = _lines(mask(new_text, old_secrets - new_secrets))

    tab = "\t" if " " in edit.path else ""  # Git ends a name that has spaces with a tab.
    old_name = "/dev/null" if edit.before is None else _name(f"a/{edit.old_path}") + tab
    lines = []
    for line in difflib.unified_diff(old, new, old_name, _name(f"b/{edit.path}") + tab):
        lines.append(line)
        if not line.endswith("\n"):
            lines.append("\n\\ No newline at end of file\n")
    return "".join(lines)


def _lines(text: str) -> list[str]:
    """Returns the lines with their endings. Unlike `splitlines`, git ends one only at LF."""
    *ended, last = text.split("\n")
    lines = [line + "\n" for line in ended]
    if last:
        lines.append(last)
    return lines
