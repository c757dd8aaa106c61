"""Writes what makes the agents of every clone load the store: the import, and pointers to it."""

import posixpath

from memguard.clients import codex
from memguard.clients.catalog import CLIENTS
from memguard.clients.claude.stores import introduction_of, where_to_save
from memguard.clients.claude_code import (
    CLAUDE_FILES,
    IMPORT_HOPS,
    ClaudeCode,
    fallbacks_in_packages,
    visible_files,
)
from memguard.clients.client import Client
from memguard.clients.imports import Reader, import_line, imports
from memguard.display.quoting import printable
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document, Splice
from memguard.memory.discovery import has_index_link
from memguard.memory.document_links import target_of_lost_symlink
from memguard.memory.generated import find_generated
from memguard.places import EVERYWHERE_STORE, INDEX_LINK, MEMORY_HEADING
from memguard.setup.installed import Checkout, explains_notes
from memguard.setup.plan import SetupPlan

_RULES_FILE = ".claude/rules/memory.md"
_EVERYWHERE_INDEX = f"{EVERYWHERE_STORE}/MEMORY.md"
_WHERE_TO_SAVE = where_to_save(EVERYWHERE_STORE)
_HABITS = [
    "- Save a note at once when you are corrected, after an incident, or after a long search.",
    "- Keep one fact in each note, with **Why:** and **How to apply:**, and list it in the index.",
    "- Save nothing that the code, the git history or this file already says.",
    "- Verify that a path still exists before you rely on it.",
]
_LACKS = "Its source needs this line: "
_POINTER = "Read `{}` first, and open the notes that bear on your task. Save what you learn there."


def load_store(plan: SetupPlan, store: str, importer: str = "") -> list[str]:
    """Plans what is missing of the import. Returns the files that every clone needs for it."""
    existing = next(filter(plan.read, CLAUDE_FILES), None)
    # A first CLAUDE.md would keep the client from reading the AGENTS.md of any package.
    first = _RULES_FILE if fallbacks_in_packages(plan.snapshot) else CLAUDE_FILES[0]
    target = importer or _shared_file(plan, existing or first)
    _instruct(plan, store, target, bool(importer))
    return [target]


def load_everywhere(plan: SetupPlan, importer: str) -> list[str]:
    """Like `load_store`, for `--everywhere`.

    In a subfolder the client follows no import that leads out of that folder, but it reads a
    CLAUDE.md further up even if that is a symlink. So a symlink brings the index there.
    """
    # A fresh clone loads AGENTS.md only if it has no CLAUDE.md, and the symlink would be one.
    has_claude_file = any(path in plan.snapshot.files for path in CLAUDE_FILES)
    hides_agents_file = plan.snapshot.is_taken_on_disk("AGENTS.md") and not has_claude_file
    target = importer or (_RULES_FILE if hides_agents_file else _shared_file(plan, "CLAUDE.md"))
    _instruct(plan, EVERYWHERE_STORE, target, bool(importer), [f"- {_WHERE_TO_SAVE}"])
    if not _says_where_to_save(plan, target) and _may_add(plan, target, _LACKS + _WHERE_TO_SAVE):
        plan.append(target, [_WHERE_TO_SAVE], "tells the agent where to save", is_apart=True)
    needed = [target, *_link_to_index(plan)]
    if hides_agents_file:
        _keep_agents_file(plan)
        needed.append(_RULES_FILE)
    return needed


def is_everywhere(checkout: Checkout) -> bool:
    """Whether the repository is set up with `--everywhere`, with or without its symlink."""
    if has_index_link(checkout.snapshot):
        return True
    importer = importer_of(checkout.snapshot, EVERYWHERE_STORE)
    return bool(importer) and _says_where_to_save(checkout, importer)


def importer_of(snapshot: Snapshot, store: str) -> str:
    """The file at the root that imports the index in every clone, or "". The symlink is none."""
    reader, index = Reader(snapshot), f"{store}/MEMORY.md"
    roots = [path for path in visible_files(reader, "") if snapshot.resolve(path) != index]
    return reader.importer(roots, index, IMPORT_HOPS) or ""


def _instruct(
    plan: SetupPlan, store: str, target: str, has_import: bool, more: list[str] | None = None
) -> None:
    """Adds to `target` what is missing of the import and the habits, and points other agents on."""
    index = posixpath.join(store, "MEMORY.md")
    opening = f"{introduction_of(store)} Read its index, and open the notes that bear on your task."
    heading, habits = [MEMORY_HEADING, "", opening, ""], [*(more or []), *_HABITS]
    if not has_import:
        _add_import(plan, target, [*heading, import_line(index, plan.real(target)), "", *habits])
    elif not (explains_notes(plan.text(target)) or _why_not_edited(plan, target)):
        message = "tells the agent how to keep the memory"
        plan.append(target, [*heading, *habits], message, is_apart=True)
    _point_in_agents_file(plan, "AGENTS.md", index)
    if plan.is_tracked(codex.OVERRIDE_FILE):  # Codex then reads that file instead.
        _point_in_agents_file(plan, codex.OVERRIDE_FILE, index)
    for client in CLIENTS:
        if client.has_strict_imports and not isinstance(client, ClaudeCode):
            _import_for(plan, client, index)
    _tell_what_codex_loses(plan)


def _shared_file(plan: SetupPlan, path: str) -> str:
    """This CLAUDE.md, or a rule file if it is private or is a symlink that cannot take lines."""
    is_ignored = path not in plan.snapshot.files and plan.git.ignore_rules([path])
    real = plan.real(path)
    leads_outside = real.startswith("../") or real in plan.snapshot.symlinks
    is_an_index = posixpath.basename(real) == "MEMORY.md"
    # Of a flattened symlink, the client reads only the name of its target.
    is_unfit = is_ignored or leads_outside or is_an_index or path in plan.snapshot.plain_links
    is_fit = not is_unfit and _may_add(plan, path, f"The import is in {_RULES_FILE}.")
    return path if is_fit else _RULES_FILE


def _why_not_edited(plan: SetupPlan, path: str) -> str:
    """Returns why lines that are added to a file would be lost or do harm, or ""."""
    document = plan.read(path)
    if document and (generated := find_generated(plan.snapshot, document)):
        return f"it is generated from {generated.origin}"
    if document and target_of_lost_symlink(plan.snapshot, document):
        return "it is a symlink that was committed as a plain file"
    return ""


def _may_add(plan: SetupPlan, path: str, instead: str) -> bool:
    """Whether lines can be added to a file. If not, the user is told why, and what to do."""
    if reason := _why_not_edited(plan, path):
        plan.remarks.append(f"{path} was left alone, as {reason}. {instead}")
    return not reason


def _add_import(plan: SetupPlan, path: str, lines: list[str]) -> None:
    is_first = path in CLAUDE_FILES and not any(map(plan.read, CLAUDE_FILES))
    if is_first and plan.read("AGENTS.md"):  # The client reads that only without a CLAUDE.md.
        lines = ["@AGENTS.md", "", *lines]
    document = plan.read(path) or Document(plan.real(path), b"")
    message = "imports the index, and tells the agent how to keep it"
    end, start = len(document.lines), document.body_line
    at_end = Document(document.path, document.spliced([Splice(end, end, ["", *lines])]))
    if list(imports(at_end)) == list(imports(document)):  # It ends in an open fence or comment.
        plan.write(path, document.spliced([Splice(start, start, [*lines, ""])]), message)
    else:
        plan.append(path, lines, message, is_apart=True)


def _says_where_to_save(checkout: Checkout, path: str) -> bool:
    return _WHERE_TO_SAVE in " ".join(checkout.look_into(path).split())  # A formatter may wrap it.


def _keep_agents_file(plan: SetupPlan) -> None:
    """Keeps AGENTS.md loading: by a symlink in subfolders, and by an import without symlinks."""
    message = "keeps AGENTS.md loading"
    rules = plan.read(_RULES_FILE)
    if rules is None or "AGENTS.md" not in imports(rules):
        line = import_line("AGENTS.md", plan.real(_RULES_FILE))
        plan.append(_RULES_FILE, [line], message, is_apart=True)
    if not (plan.git.ignore_rules(["CLAUDE.md"]) or plan.snapshot.is_taken_on_disk("CLAUDE.md")):
        plan.link("CLAUDE.md", "AGENTS.md", f"is a symlink that {message}")


def _link_to_index(plan: SetupPlan) -> list[str]:
    """Plans the symlink if it is missing. Returns its path, or nothing if a file is in the way."""
    if has_index_link(plan.snapshot):
        return [INDEX_LINK]
    folder, name = posixpath.split(INDEX_LINK)
    path = posixpath.normpath(posixpath.join(plan.real(folder), name))
    if path in plan.symlinks or plan.real(INDEX_LINK) == _EVERYWHERE_INDEX:
        return [path]
    if plan.snapshot.is_taken_on_disk(INDEX_LINK) or INDEX_LINK in plan.snapshot.files:
        plan.tasks.append(
            f"{INDEX_LINK} exists and was not replaced, so an agent that starts in a subfolder may "
            "not load the index. To fix that, move its text into CLAUDE.md, delete it, and run "
            "`memguard init --everywhere` again."
        )
        return []
    plan.link(path, _EVERYWHERE_INDEX, "is a symlink to the index, which loads it in subfolders")
    return [path]


def _file_to_point_in(plan: SetupPlan, path: str) -> Document | None:
    """An existing file, unless a symlink brings it in from outside, where it serves others too."""
    if plan.real(path).startswith("../"):
        plan.remarks.append(f"{path} leads out of the repository, so it has no pointer.")
        return None
    return plan.read(path)


def _point_in_agents_file(plan: SetupPlan, path: str, index: str) -> None:
    """Adds the pointer at the end or, if Codex would not read so far, below the title."""
    document = _file_to_point_in(plan, path)
    limit = codex.limit_in(plan.snapshot, "")
    if document is None or index.encode() in document.raw[:limit]:
        return
    pointer, message = _POINTER.format(index), "points other agents to the memory"
    if not _may_add(plan, path, _LACKS + pointer):
        return
    section = [MEMORY_HEADING, "", pointer]
    start, end = document.body_line, len(document.lines)
    if start < end and document.lines[start].startswith("# "):
        start += 1
    if len(document.spliced([Splice(end, end, ["", *section])])) <= limit:
        plan.append(path, section, message, is_apart=True)
    elif pointer not in document.lines[: start + 2]:
        # It gets no heading here, which would take the file's first words under itself.
        lines = ["", pointer] if start else [pointer]
        if start < end and document.lines[start].strip():
            lines.append("")
        plan.write(path, document.spliced([Splice(start, start, lines)]), message)


def _import_for(plan: SetupPlan, client: Client, index: str) -> None:
    """Adds the pointer and the import to another client's file, if the repository has one."""
    file = client.instruction_files[0]
    document = _file_to_point_in(plan, file)
    if document is None:
        return
    # It is often one line that imports another client's file.
    imported = [plan.text(path) for path in imports(document) if path.endswith(".md")]
    is_missing = not any(index in text for text in (document.text, *imported))
    if is_missing and _may_add(plan, file, _LACKS + _POINTER.format(index)):
        line = client.import_line(index, document.path)
        lines = [MEMORY_HEADING, "", _POINTER.format(index), "", line]
        plan.append(file, lines, f"imports the index for {client.name}", is_apart=True)


def _tell_what_codex_loses(plan: SetupPlan) -> None:
    """Names each file that Codex read whole, and that the new lines push beyond its limit."""
    before, after = plan.snapshot, plan.edited_snapshot()
    for path in filter(codex.looks_for, before.markdown_files):
        old, new = codex.reading_of(before, path), codex.reading_of(after, path)
        if old and new and new.lost and not old.lost:
            plan.remarks.append(
                f"With the new lines, Codex does not read the last {len(new.lost):,} bytes of "
                f"{printable(path)}. `memguard check` shows where it stops."
            )
