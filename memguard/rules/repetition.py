"""What is said twice costs twice, and the two copies drift apart."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.clients.claude.instructions import instruction_files, reader
from memguard.display.quoting import quoted
from memguard.markdown.links import is_markdown
from memguard.memory.facts import Facts, Focus
from memguard.memory.note import Note, slug
from memguard.memory.similarity import duplicates, shingles
from memguard.memory.store import Store

_MERGE = "if they say the same, keep one; if they differ on purpose, say how in their descriptions"
_SAID_ALREADY = 0.7  # of a claim's runs of three words
_SHORTEST_CLAIM = 3  # runs


def note_duplicate(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        notes = [note for note in store.notes.values() if not store.may_stay_out(note.path)]
        copies = dict(duplicates(notes))
        firsts: dict[str, Note] = {}
        for note in notes:
            first = firsts.setdefault(slug(note.name), note)
            if match := copies.get(note):
                degree = "the same words as" if match.similarity == 1 else "nearly the same text as"
                yield _finding(facts, store, note, match.note, f"has {degree}")
            elif slug(note.name) and first is not note:
                yield _finding(facts, store, note, first, "has the same `name` as")


def _finding(facts: Facts, store: Store, note: Note, other: Note, relation: str) -> Finding:
    """It stands at the newer of the two, which is the one that its author can still drop."""
    added = facts.change.added if facts.change else set()
    if other.path in added and note.path not in added and not _was_renamed(facts, other):
        note, other = other, note
    name = quoted(store.relative(other.path))
    return Finding(note.path, None, f"{relation} {name}; an update will miss one of them", _MERGE)


def _was_renamed(facts: Facts, note: Note) -> bool:
    deleted = filter(is_markdown, facts.change.deleted if facts.change else ())
    return any(fate.new_path == note.path for fate in facts.lineage.fates(deleted).values())


def already_in_instructions(facts: Facts, focus: Focus) -> Iterator[Finding]:
    read = reader(facts.snapshot, local=False)
    documents = filter(None, map(read, instruction_files(facts.snapshot)))
    said = {document.path: shingles(document.text) for document in documents}
    for _, note in focus.notes() if said else ():
        rule = note.document.body.strip().partition("\n\n")[0]
        claims = [
            one for one in map(shingles, (note.description, rule)) if len(one) >= _SHORTEST_CLAIM
        ]
        for path, known in said.items():
            if any(len(claim & known) >= _SAID_ALREADY * len(claim) for claim in claims):
                yield Finding(
                    note.path,
                    None,
                    f"{quoted(path)} says this already, and the agent always reads that file",
                    "keep it in one place: delete the note, or the line there",
                )
                break
