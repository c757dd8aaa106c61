"""The difference between two versions of a file: as a patch to show, or as splices to make."""

import difflib
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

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
    diff = "".join(line for edit in ordered for line in _diff_of(edit))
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


def _diff_of(edit: Edit) -> Iterator[str]:
    old_name, new_name = _name(f"a/{edit.old_path}"), _name(f"b/{edit.path}")
    if edit.moved_from:
        yield f"diff --git {old_name} {new_name}\n"
        yield f"rename from {_name(edit.moved_from)}\nrename to {_name(edit.path)}\n"
    old_text = (edit.before or b"").decode(errors="replace")
    new_text = edit.after.decode(errors="replace")
    # What is a secret on one side stays hidden on the other, however the edit has spelt it.
    old_secrets, new_secrets = secret_values(old_text), secret_values(new_text)
    # Unlike `splitlines`, these end a line only at LF, as git does.
    old = io.StringIO(mask(old_text, new_secrets - old_secrets)).readlines()
    new = io.StringIO(mask(new_text, old_secrets - new_secrets)).readlines()
    tab = "\t" if " " in edit.path else ""  # Git ends a name that has spaces with a tab.
    source = "/dev/null" if edit.before is None else old_name + tab
    for line in difflib.unified_diff(old, new, source, new_name + tab):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
