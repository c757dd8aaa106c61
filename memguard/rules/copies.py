"""Instruction files that had the same text, until a change edited only some of them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memguard.clients.catalog import CLIENTS, limiting_globs
from memguard.clients.imports import Reader, imported_from
from memguard.display.quoting import listed_up_to, quoted
from memguard.git.change import Change
from memguard.markdown.document import Document
from memguard.memory.document_links import package_of
from memguard.memory.generated import find_generated
from memguard.memory.kinds import INSTRUCTIONS
from memguard.memory.repository import Focus, Repository
from memguard.memory.similarity import jaccard
from memguard.model import Finding, Remedy
from memguard.places import MEMORY_HEADING
from memguard.rules.rule import rule
from memguard.text import regex

_CLIENT_NAMES = "|".join(client.name.split()[0] for client in CLIENTS)
_CLIENT = regex(rf"\b(?:(?:{_CLIENT_NAMES})(?: Code| CLI)?|(?:CLAUDE|AGENTS|GEMINI)\.md)\b")
_ANY_CLIENT = "\0"  # It stands for each of those names, as every copy may spell its own.
# Copies differ on purpose in their title, comments and imports, and in a line for one client.
_OWN_LINE = regex(rf"# |<!--.*-->$|@\S+$|\W*(?:In|For) {_ANY_CLIENT}|.*\bMEMORY\.md")
# `init` words this section for each client.
_SECTION = regex(rf"(?m)^{MEMORY_HEADING}\r?\n(?:[^#\n].*\n|\n)*?.*MEMORY\.md.*(?:\n(?!#).*)*")
_FEWEST_SHARED_LINES = 2
_ALIKE = 5 / 6  # One line may differ for every five that they share.
_MOST_NAMED = 5


class _Hunk(NamedTuple):
    line: int
    removed: set[str]
    added: set[str]

    def is_missing_from(self, copy: set[str]) -> bool:
        """Whether a copy lacks this edit. It needs none of lines that it never had."""
        return bool(self.removed & copy if self.removed else self.added - copy)


@rule("copies-differ", "warning", is_situational=True)
def copies_differ(repo: Repository, focus: Focus) -> Iterator[Finding]:
    if repo.change is None:
        return
    reported: set[Document] = set()  # A copy that lacks the edits of three files is named once.
    for document in focus.documents:
        if document.path in repo.change.written and repo.kind_of(document.path) == INSTRUCTIONS:
            behind = _left_behind(repo, repo.change, document)
            behind = {copy: line for copy, line in behind.items() if copy not in reported}
            reported.update(behind)
            if behind:
                yield _finding(repo.change, document, behind)


def _left_behind(repo: Repository, change: Change, document: Document) -> dict[Document, int]:
    """Returns the copies that lack an edit of this document, each with the line of the first."""
    old = Reader(change.base).document(document.path)
    copies = _copies_of(repo, change, old) if old and old.path == document.path else []
    if not (old and copies) or len(_text_of(document)) < _FEWEST_SHARED_LINES:
        return {}
    hunks = list(_hunks(old, document))
    first_missing = {}
    for copy in copies:
        text = set(_text_of(copy).values())
        lines = [hunk.line for hunk in hunks if hunk.is_missing_from(text)]
        if lines and not _imports_either(repo, document.path, copy.path):
            first_missing[copy] = lines[0]
    return first_missing


def _finding(change: Change, document: Document, first_missing: dict[Document, int]) -> Finding:
    names = [quoted(copy.path) for copy in first_missing]
    lacks = "lack" if names[1:] else "lacks"
    remedy = "make the same edit there, or keep one file and import it in the others"
    if all(find_generated(change.base, copy) for copy in first_missing):
        remedy = "run the generator again"
    return Finding(
        document.path,
        min(first_missing.values()),
        f"{listed_up_to(_MOST_NAMED, names)} had the same text, and {lacks} this edit",
        Remedy(remedy),
    )


def _copies_of(repo: Repository, change: Change, old: Document) -> list[Document]:
    """Returns the files that had a document's text before the change, as they are now."""
    instructions = [path for path, kind in repo.other_kinds.items() if kind == INSTRUCTIONS]
    base, now = Reader(change.base), repo.others_among(instructions).readable
    if generated := find_generated(change.base, old):
        # The edit then comes from a source, which answers for its other outputs.
        is_regenerated = not change.touched.isdisjoint(generated.sources)
        return [] if is_regenerated else [now[path] for path in generated.sources if path in now]
    # Packages often start from one template, and then go their own ways.
    package = package_of(change.base, old.path)
    paths = [path for path in now if path != old.path and package_of(change.base, path) == package]
    copies = []
    for other in base.documents([path for path in paths if path not in change.base.symlinks]):
        generated = find_generated(change.base, other)
        is_output = generated and old.path in generated.sources
        if other.path in now and (is_output or _are_alike(old, other)):
            copies.append(now[other.path])
    return copies


def _are_alike(*documents: Document) -> bool:
    """Whether two files have nearly the same lines, and are about the same files."""
    one, other = (
        {line for line in _text_of(document).values() if line[0] != "#" and _ANY_CLIENT not in line}
        for document in documents
    )
    if len(one & other) < _FEWEST_SHARED_LINES or jaccard(one, other) < _ALIKE:
        return False
    globs = [{glob.removeprefix("**/") for glob in limiting_globs(rule)} for rule in documents]
    return globs[0] == globs[1] or not all(globs)


def _imports_either(repo: Repository, one: str, other: str) -> bool:
    snapshot = repo.snapshot
    return one in imported_from(snapshot, [other]) or other in imported_from(snapshot, [one])


@lru_cache(maxsize=64)  # Each edited file is compared with all the others.
def _text_of(document: Document) -> dict[int, str]:
    """Returns the lines that copies are expected to share, by number, with single spaces."""
    lines = [_CLIENT.sub(_ANY_CLIENT, " ".join(line.split())) for line in document.lines]
    own = set(range(document.body_line + 1))
    if section := _SECTION.search(document.text):
        first, last = (document.position(offset)[0] for offset in section.span())
        own.update(range(first, last + 1))
    return {
        number: line
        for number, line in enumerate(lines, 1)
        if line and number not in own and not _OWN_LINE.match(line)
    }


def _hunks(old: Document, new: Document) -> Iterator[_Hunk]:
    """Yields the edits between two versions. To move or rewrap lines is none."""
    from difflib import SequenceMatcher

    numbered = _text_of(new)
    before, after, numbers = list(_text_of(old).values()), list(numbered.values()), list(numbered)
    old_lines, new_lines = set(before), set(after)
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = before[start:stop], after[new_start:new_stop]
        if " ".join(removed) != " ".join(added):
            line = numbers[min(new_start, len(numbers) - 1)]
            yield _Hunk(line, set(removed) - new_lines, set(added) - old_lines)
