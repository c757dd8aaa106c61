"""Instruction files, rules and skills that their client does not load, or loads only in part."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.catalog import (
    CLIENTS,
    POINTER_FILES,
    has_strict_imports,
    is_skipped_rule,
    proper_case_of,
    rule_folder_of,
)
from memguard.clients.client import Client, LoadProblem, Reading, RuleFolder
from memguard.clients.imports import Reader
from memguard.display.quoting import quoted
from memguard.git.change import Change
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.document_links import target_of_lost_symlink
from memguard.memory.kinds import IN_A_SKILL, INSTRUCTIONS, KINDS, SKILLS, Kind
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding, Remedy
from memguard.patterns import Patterns
from memguard.rules.rule import Priority, rule
from memguard.text import regex

_RULE_FILE_NAME = regex(r"(?<![\w./-])(?>(?:\.{0,2}/)*)([\w./-]*\.mdc?)\b")

_GUIDE = regex(r"readme|index|agents\.md|claude\.md|changelog|license|_", re.IGNORECASE)


@rule("rule-not-loaded", "advice", shown_when_new=True, is_situational=True)
def rule_not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    documents = [document for document in focus.documents if document.path in repo.other_kinds]
    if not documents:
        return
    problems = [
        problem
        for client in CLIENTS
        for problem in client.load_problems(repo.snapshot, documents, repo.change)
    ]
    problems += (problem for document in documents for problem in _by_system(repo, document))
    names = _names_of_instructions(repo)
    skipped = []
    for document in documents:
        own_names = names.get(document.path, [])
        read_as = [name for name in own_names if not is_skipped_rule(name)]
        if own_names and not read_as:
            skipped.append((document, own_names[0]))
        elif repo.change and (finding := _lost_files(repo.change, document, read_as)):
            yield finding

    needs_pointers = skipped or any(problem.unless_named for problem in problems)
    pointers = pointers_in(repo, INSTRUCTIONS) if needs_pointers else {}
    for path, subject, message, remedy, line, unless_named in problems:
        if not (unless_named and pointers.get(path, set()) - {path}):
            yield Finding(path, line, message, Remedy(remedy), subject=subject)
    endings = tuple(f"/{path}" for path in pointers)
    for document, name in skipped:
        if (owner := rule_folder_of(name)) and not f"/{name}".endswith(endings):
            yield _wrong_name(*owner, document, name)


def _by_system(repo: Repository, document: Document) -> Iterator[LoadProblem]:
    """Yields what keeps a file from loading on some operating systems, whatever the client."""
    snapshot, path = repo.snapshot, document.path
    proper = proper_case_of(path)
    if proper and not snapshot.exists(proper):
        message = f"clients look for `{proper}`, so on Linux it never loads"
        yield LoadProblem(path, "case", message, f"rename it to `{proper}` with `git mv`")
    if repo.kind_of(path) == INSTRUCTIONS and (
        target := target_of_lost_symlink(snapshot, document)
    ):
        message = f"it is a plain file, not a symlink, so only the path of {quoted(target)} loads"
        remedy = "make it a symlink again"
        if has_strict_imports(path):
            remedy = "put `@` before the path, as an import works on every system"
        yield LoadProblem(path, "plain file", message, remedy, 1)
    # This is about the clone, and no change is to blame for it.
    for link in sorted(snapshot.plain_links) if repo.change is None else ():
        if link in repo.other_kinds and snapshot.resolve(link) == path:
            message = f"git wrote the symlink {quoted(link)} as a plain file, which holds a path"
            remedy = "turn on `core.symlinks` and check it out again, or replace it with an import"
            yield LoadProblem(path, link, message, remedy)


def _names_of_instructions(repo: Repository) -> dict[str, list[str]]:
    """Returns the paths under which clients may find each file. With symlinks, it has several."""
    names: dict[str, list[str]] = {}
    for path, kind in repo.other_kinds.items():
        if kind == INSTRUCTIONS and kind.folder_above(path) is not None:
            names.setdefault(repo.snapshot.resolve(path) or path, []).append(path)
    return names


def pointers_in(repo: Repository, *kinds: Kind) -> dict[str, set[str]]:
    """Returns the Markdown paths that settings or these kinds name, with the files that do."""
    paths = [path for path, kind in repo.other_kinds.items() if kind in kinds]
    read = [path for path in paths if not is_skipped_rule(path)]
    pointers: dict[str, set[str]] = {}
    for path, raw in repo.snapshot.read_many([*read, *POINTER_FILES]):
        text = raw.decode(errors="replace") if isinstance(raw, bytes) else ""
        for named in _RULE_FILE_NAME.findall(text):
            pointers.setdefault(named, set()).add(repo.snapshot.resolve(path) or path)
    return pointers


def _wrong_name(client: Client, folder: RuleFolder, document: Document, path: str) -> Finding:
    name = posixpath.basename(path)
    # `api-instruction.md` is to become `api.instructions.md`.
    word = folder.ending.split(".")[1].removesuffix("s")
    stem = re.sub(rf"[-_.]{word}s?$", "", posixpath.splitext(name)[0])
    what = "it" if path == document.path else quoted(path)
    remedy = f"rename {what} to {quoted(stem + folder.ending)}"
    for own_file in client.instruction_files:
        if posixpath.basename(own_file) == name:
            remedy = f"move what it says to `{own_file}`"
    message = f"{client.name} reads only `*{folder.ending}` in `{folder.path}`, so it never loads"
    return Finding(document.path, None, message, Remedy(remedy), subject="name")


def _lost_files(change: Change, document: Document, names: list[str]) -> Finding | None:
    """Reports a rule whose globs matched a file before the change, and match none now.

    A rule that never matched is usually kept on purpose, for a language that may come.
    """
    if not (change.deleted or document.path in change.written):
        return None
    for name in names:
        owner = rule_folder_of(name)
        if owner is None:
            continue
        client, folder = owner
        globs = folder.globs(document)
        if not globs or folder.always_loads(document) or _matches(change.snapshot, globs, name):
            continue
        earlier = ((parent, Reader(parent).document(document.path)) for parent in change.parents)
        if all(old and _matches(parent, folder.globs(old), name) for parent, old in earlier):
            matter = document.front_matter
            return Finding(
                document.path,
                matter.lines.get((folder.globs_key,)) if matter else None,
                f"no file matches {quoted(', '.join(globs))} any more, "
                f"so none makes {client.name} load this rule",
                Remedy(f"point `{folder.globs_key}` at where the files are, or delete the rule"),
                subject="globs",
            )
    return None


def _matches(snapshot: Snapshot, globs: list[str], name: str) -> bool:
    """Whether a file matches. A package's rule may spell its globs from there or from the root."""
    # In `app/[id]/*`, the brackets are part of a folder's name.
    patterns = Patterns([*globs, *(glob.replace("[", "\\[") for glob in globs)])
    package = INSTRUCTIONS.folder_above(name)
    return any(
        patterns.match(path) or (package and patterns.match(path.removeprefix(f"{package}/")))
        for path in snapshot.files
    )


@rule("instructions-cut", "warning", priority=Priority.LEAKED_OR_LOST)
def instructions_cut(repo: Repository, focus: Focus) -> Iterator[Finding]:
    unreported = {document.path: document for document in focus.documents}
    for path in repo.other_kinds:
        real_path = repo.snapshot.resolve(path) or path
        if real_path not in unreported or IN_A_SKILL.search(path):
            continue
        for client in CLIENTS:
            reading = client.reading_of(repo.snapshot, path)
            if reading and reading.lost:
                yield _beyond_the_limit(repo, client, unreported.pop(real_path), reading)
                break


def _beyond_the_limit(
    repo: Repository, client: Client, document: Document, reading: Reading
) -> Finding:
    first_lost_byte = len(reading.content) - len(reading.lost.lstrip())
    line = reading.content.count(b"\n", 0, first_lost_byte) + 1
    cause = f"{client.name} reads {reading.limit:,} bytes"
    if reading.bytes_before:
        cause += f", and the files above this one take {reading.bytes_before:,}"
    loss = f"the {len(reading.lost):,} bytes from line {line:,} on"
    heading = _first_heading(document, line)
    if heading:
        loss += f"; the first lost heading is {quoted(heading, 80)}"
    remedy = "shorten it, move sections to files that it links"
    if client.how_to_raise_limit:
        remedy += f", or {client.how_to_raise_limit}"
    return Finding(
        document.path,
        line,
        f"{cause}, so it never sees {loss}",
        Remedy(remedy),
        title=heading,
        by_default="error" if _matters(repo, client, reading) else "advice",
    )


def _first_heading(document: Document, line: int) -> str:
    """Returns the first heading on or after a line."""
    for heading in document.markdown.headings:
        if document.position(heading.start)[0] >= line:
            first_line = document.text[heading.start : heading.end].partition("\n")[0]
            return first_line.strip("# \t")
    return ""


def _matters(repo: Repository, client: Client, reading: Reading) -> bool:
    """Whether the client seems to be in use, and this file is the one to shorten."""
    is_added = repo.change is not None and reading.path in repo.change.added
    if reading.bytes_before >= reading.limit and not is_added:
        return False
    snapshot, reader = repo.snapshot, Reader(repo.snapshot)
    # A file that serves Claude Code is no sign of another client.
    beside = posixpath.join(posixpath.dirname(reading.path), "CLAUDE.md")
    is_linked = snapshot.resolve(beside) == snapshot.resolve(reading.path)
    if not (is_linked or reader.importer(["CLAUDE.md", beside], reading.path, 1)):
        return True
    # A skill that names a client was mostly written for all of them.
    paths = [path for path, kind in repo.other_kinds.items() if kind != SKILLS]
    guides = [*repo.others_among(paths).readable.values(), reader.document("README.md")]
    is_named = any(client.name in guide.text for guide in guides if guide)
    return is_named or f".{client.name.lower()}" in snapshot.folders


@rule("skill-not-loaded", "warning", priority=Priority.LEAKED_OR_LOST)
def skill_not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    # With symlinks, a file has several paths, and each may be for another client.
    paths: dict[str | None, list[str]] = {}
    for path, kind in repo.other_kinds.items():
        if kind == SKILLS:
            paths.setdefault(repo.snapshot.resolve(path), []).append(path)
    for document in (document for document in focus.documents if document.path in paths):
        for client in CLIENTS:
            entries = [client.entry_of(repo.snapshot, at, document) for at in paths[document.path]]
            lost = next((entry for entry in entries if entry and entry.loss), None)
            is_whole = any(entry and entry.text and not entry.loss for entry in entries)
            if lost and not is_whole and not _is_only_for_reading(repo, document):
                message, remedy = f"{client.name} {lost.loss}", Remedy(lost.remedy)
                yield Finding(document.path, lost.line, message, remedy, subject=client.name)


def _is_only_for_reading(repo: Repository, document: Document) -> bool:
    """Whether a file is not meant to be listed: a README, or a page that other memory names."""
    name = posixpath.basename(document.path)
    if name.lower() == "skill.md" or (document.fields and document.fields.get("description")):
        return False
    return bool(_GUIDE.match(name)) or any(
        posixpath.basename(named) == name and files != {document.path}
        for named, files in pointers_in(repo, *KINDS).items()
    )
