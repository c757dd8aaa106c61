"""What is said twice costs twice, and the two copies drift apart."""

from collections.abc import Iterator

from memguard.clients.claude_code import instruction_files
from memguard.clients.imports import Reader
from memguard.display.quoting import quoted
from memguard.git.blobs import blob_id
from memguard.git.cache import digest
from memguard.memory.note import Note, slug
from memguard.memory.repository import Focus, Repository
from memguard.memory.similarity import duplicates, shingles
from memguard.memory.store import Store
from memguard.model import Finding, Remedy
from memguard.places import is_markdown
from memguard.rules.rule import rule

_MERGE = "if they say the same, keep one; if they differ on purpose, say how in their descriptions"
_SAID_ALREADY = 0.7  # The share of a claim's runs of three words.
_SHORTEST_CLAIM = 3  # In such runs.


@rule("note-duplicate", "warning", judges_new_notes=True, retiring_helps=True)
def note_duplicate(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        notes = list(store.notes.values())
        repeats = _repeats(repo, notes)
        # A draft may repeat a note, and so may one that lost its entry to its successor. Most
        # stores have no repeat, and need not ask which those are.
        if repeats:
            delisted = repo.lineage.delistings(store)
            current = [note for note in notes if not store.may_stay_out(note.path)]
            repeats = _repeats(repo, [note for note in current if note.path not in delisted])
        for path, other, relation in repeats:
            yield _finding(repo, store, store.notes[path], store.notes[other], relation)


def _repeats(repo: Repository, notes: list[Note]) -> list[tuple[str, str, str]]:
    """Returns each note that repeats an earlier one, with that one and how. It is cached."""
    key = digest("\0".join(note.path + blob_id(note.document.raw) for note in notes))
    stored = repo.snapshot.cache.get_or_compute("repeats", [key], lambda _: {key: _compare(notes)})
    return list(stored[key])


def _compare(notes: list[Note]) -> list[tuple[str, str, str]]:
    copies = dict(duplicates(notes))
    first_by_name: dict[str, Note] = {}
    repeats = []
    for note in notes:
        namesake = first_by_name.setdefault(slug(note.name), note)
        if match := copies.get(note):
            degree = "the same words as" if match.similarity == 1 else "nearly the same text as"
            repeats.append((note.path, match.note.path, f"has {degree}"))
        elif slug(note.name) and namesake is not note:
            repeats.append((note.path, namesake.path, "has the same `name` as"))
    return repeats


def _finding(repo: Repository, store: Store, note: Note, other: Note, relation: str) -> Finding:
    """Returns a finding at the newer of the two notes, which its author can still drop."""
    added = repo.change.added if repo.change else set()
    if other.path in added and note.path not in added and not _was_renamed(repo, other):
        note, other = other, note
    name = quoted(store.relative(other.path))
    return Finding(
        note.path, None, f"{relation} {name}; an update will miss one of them", Remedy(_MERGE)
    )


def _was_renamed(repo: Repository, note: Note) -> bool:
    deleted = filter(is_markdown, repo.change.deleted if repo.change else ())
    return any(fate.new_path == note.path for fate in repo.lineage.fates(deleted).values())


@rule("already-in-instructions", "advice", judges_new_notes=True)
def already_in_instructions(repo: Repository, focus: Focus) -> Iterator[Finding]:
    documents = Reader(repo.snapshot).documents(instruction_files(repo.snapshot))
    runs_by_file = {document.path: shingles(document.text) for document in documents}
    if not runs_by_file:
        return
    for _, note in focus.notes():
        first_paragraph = note.document.body.strip().partition("\n\n")[0]
        claims = [shingles(note.description), shingles(first_paragraph)]
        claims = [claim for claim in claims if len(claim) >= _SHORTEST_CLAIM]
        for path, runs in runs_by_file.items():
            if any(len(claim & runs) >= _SAID_ALREADY * len(claim) for claim in claims):
                yield Finding(
                    note.path,
                    None,
                    f"{quoted(path)} says this already, and the agent always reads that file",
                    Remedy("keep it in one place: delete the note, or the line there"),
                )
                break
