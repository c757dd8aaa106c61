"""Finds the documents that are about a file, and those that a change to it may outdate."""

from collections import Counter
from collections.abc import Collection, Iterator

from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.path_index import PathIndex
from memguard.git.snapshot import Snapshot, folders_of
from memguard.memory.repository import Repository
from memguard.stale.paths import PATHS
from memguard.stale.paths.lookup import Reference, look_up
from memguard.stale.pipeline import mentions_in
from memguard.text import regex

_FEW = 3  # A file that more documents name is a hub, and most changes to it concern none of them.

_WORD = regex(r"\w+(?:-\w+)*")
# A code span that is one name, perhaps qualified, called or given a value.
_NAME_AS_CODE = regex(r"`(?:\w+(?:\.|::|#))*([\w-]{3,})(?:[(=:][^`\n]*| =[^`\n]*)?`")
_LOOKS_LIKE_A_NAME = regex(r"[a-z][A-Z]|[^\W_]_[^\W_]")
_DEEPEST_NESTING = 20


def notes_to_reread(
    repo: Repository, change: Change, files: Collection[str]
) -> dict[str, list[str]]:
    """Returns the unchanged documents that a change may outdate, each with its files."""
    references_by_path: dict[str, list[Reference]] = {}
    for reference, path in mentions_of(repo, files, is_strict=True):
        references_by_path.setdefault(path, []).append(reference)
    related: dict[str, list[str]] = {}
    for path, references in references_by_path.items():
        documents = {reference.document.path for reference in references}
        if len(documents) > _FEW:
            touched = _touched_words(change, path) if path in files else set()
            texts = {(found.document.path, _text_about(repo, found)) for found in references}
            documents = {document for document, text in texts if touched & _names_in(text, path)}
        for document in documents - change.touched:
            related.setdefault(document, []).append(path)
    return dict(sorted(related.items()))


def _text_about(repo: Repository, reference: Reference) -> str:
    """Returns all of a note, which has one subject, but only the line of any other document."""
    document = reference.document
    if document.path in repo.other_kinds:
        return document.lines[document.position(reference.mention.start)[0] - 1]
    return document.text


def mentions_of(
    repo: Repository, files: Collection[str], is_strict: bool = False
) -> Iterator[tuple[Reference, str]]:
    """Yields each mention of the files, present or not, or of a folder above, with its path.

    `is_strict` leaves out a name that several files have, and the repository's top folders.
    """
    wanted = PathIndex(files, folders_of(files))
    documents = [*(note.document for _, note in repo.notes()), *repo.others.readable.values()]
    notes = [document for document in documents if not document.conflict_lines]
    for reference in look_up(repo, mentions_in(PATHS, repo, notes)):
        fitting = wanted.find(reference.query) or wanted.find_source(reference.query)
        meant = [path for path in fitting if path in reference.found or not reference.found]
        if not meant:
            continue
        is_specific = len(reference.found) <= 1 and (meant[0] in files or "/" in meant[0])
        if is_specific or not is_strict:
            yield reference, meant[0]


def _names_in(text: str, path: str) -> set[str]:
    """Returns the names that a text uses, less the parts of the file's own path."""
    in_prose = filter(_LOOKS_LIKE_A_NAME.search, _WORD.findall(text))
    return {*_NAME_AS_CODE.findall(text), *in_prose} - set(_WORD.findall(path))


def _touched_words(change: Change, path: str) -> set[str]:
    """Returns the words of the changed lines, and of the lines that those are indented under."""
    before, after = _nested_lines(change.base, path), _nested_lines(change.snapshot, path)
    changed = (before - after) + (after - before)
    lines = {line for nesting in changed for line in nesting}
    return {word for line in lines for word in _WORD.findall(line)}


def _nested_lines(snapshot: Snapshot, path: str) -> Counter[tuple[str, ...]]:
    """Returns each line together with those that enclose it, which tells whose body it is in."""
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
