"""Points the agents that do not read CLAUDE.md to the memory."""

from memguard.clients import codex
from memguard.clients.claude.imports import import_line, imports
from memguard.display.quoting import printable
from memguard.markdown.document import Document, Splice
from memguard.setup.changes import Changes

_GEMINI_FILE = "GEMINI.md"
_POINTER = "Read `{}` first, and open the notes that bear on your task. Save what you learn there."


def point_to(changes: Changes, index: str) -> None:
    """Only files that exist get a pointer."""
    _point_in_agents_file(changes, "AGENTS.md", index)
    # Where the team has an override, that is the file which Codex reads.
    if changes.snapshot.files.get(codex.OVERRIDE_FILE):
        _point_in_agents_file(changes, codex.OVERRIDE_FILE, index)
    _import_for_gemini(changes, index)
    _tell_of_new_cuts(changes)


def _tell_of_new_cuts(changes: Changes) -> None:
    """What the top file gains, it or the files below it may lose to Codex's limit."""
    before = changes.snapshot
    after = before.overlaid({path: edit.after for path, edit in changes.edits.items()})
    for path in filter(codex.looks_for, before.markdown_files):
        old, new = codex.reading_of(before, path), codex.reading_of(after, path)
        if old and new and new.lost and not old.lost:
            changes.remarks.append(
                f"With the new lines, Codex does not read the last {len(new.lost):,} bytes of "
                f"{printable(path)}. `memguard check` shows where the cut falls."
            )


def _read_our_own(changes: Changes, path: str) -> Document | None:
    """A file that a symlink brings in from outside serves other projects too."""
    if changes.real(path).startswith("../"):
        changes.remarks.append(f"{path} leads out of the repository, so it has no pointer.")
        return None
    return changes.read(path)


def _point_in_agents_file(changes: Changes, path: str, index: str) -> None:
    document = _read_our_own(changes, path)
    limit = codex.limit_in(changes.snapshot, "")
    if document is None or index.encode() in document.raw[:limit]:
        return
    pointer = _POINTER.format(index)
    done = "points other agents to the memory"
    section = ["## Memory", "", pointer]
    end = len(document.lines)
    if len(document.spliced([Splice(end, end, ["", *section])])) <= limit:
        changes.append(path, section, done, is_apart=True)
    elif pointer not in document.lines[: _top_of(document) + 2]:
        # It gets no heading here, which would take the file's first words under itself.
        top = _top_of(document)
        lines = ["", pointer] if top else [pointer]
        if top < end and document.lines[top].strip():
            lines.append("")
        changes.write(path, document.spliced([Splice(top, top, lines)]), done)
        changes.remarks.append(
            f"Codex reads only the first {limit:,} bytes of {path}, so the pointer to the memory "
            "is at its top. `memguard check` shows what lies past the cut."
        )


def _top_of(document: Document) -> int:
    """The index of the first line after the front matter and the title."""
    first = document.body_line
    has_title = first < len(document.lines) and document.lines[first].startswith("# ")
    return first + 1 if has_title else first


def _import_for_gemini(changes: Changes, index: str) -> None:
    document = _read_our_own(changes, _GEMINI_FILE)
    if document is None or _leads_to(changes, document, index):
        return
    # Gemini CLI's own examples start every relative import with a dot.
    line = import_line(index, document.path).replace("@", "@./", 1)
    lines = ["## Memory", "", _POINTER.format(index), "", line]
    changes.append(_GEMINI_FILE, lines, "imports the index for Gemini CLI", is_apart=True)


def _leads_to(changes: Changes, document: Document, index: str) -> bool:
    """GEMINI.md is often one line that imports another client's file."""
    imported = [path for path in imports(document) if path.endswith(".md")]
    return index in document.text or any(index in changes.text(path) for path in imported)
