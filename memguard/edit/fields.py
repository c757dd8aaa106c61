"""Repairs front matter: quotes what YAML misreads, and adds the fields that are known elsewhere."""

import re
from collections.abc import Iterator

from memguard.display.quoting import listed, quoted
from memguard.edit.edits import Declared, Edit
from memguard.edit.index.entry_text import shows_a_secret
from memguard.edit.selection import Selection
from memguard.errors import UnreadableError
from memguard.markdown.document import Document, Splice
from memguard.markdown.front_matter import FrontMatter, opens_front_matter
from memguard.markdown.spans import plain_words
from memguard.memory.index_wording import type_named
from memguard.memory.note import Note, describes_the_store, new_words, slug, telling_headline
from memguard.memory.repository import Repository
from memguard.memory.store import Store


def repair(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Makes one kind of repair to each note; the plan comes back for the next."""
    for store in repo.stores:
        taken = [note for note in store.notes.values() if selection.takes_note(note.path)]
        lacking = _lacking_fields(repo, store, taken)
        types = _known_types(repo, store) if lacking else {}
        # The first type in a store would make every other note lack one.
        if not (store.uses_types or (len(taken) == len(store.notes) == len(types))):
            types = {}
        for note in taken:
            if not selection.may_write(note.document):
                continue
            try:
                edit = _quote(note, selection)
                if not edit and note in lacking and selection.fixes("field-missing", note.path, 1):
                    edit = _lift(note) or _complete(store, note, types.get(note.path, ""))
            except UnreadableError:  # the repair would pass a limit
                continue
            if edit:
                yield edit._replace(is_formatting=True)


def _lacking_fields(repo: Repository, store: Store, notes: list[Note]) -> set[Note]:
    """Returns the notes to complete. With a scope, mere advice is no reason to edit a file."""
    lacking = {note.path: note for note in notes if store.missing_fields(note)}
    if not (lacking and repo.change):
        return set(lacking.values())
    from memguard.rules.running import findings_around  # Most commits lack no field.

    findings = findings_around(repo, ["field-missing"], lacking)
    paths = {finding.path for finding in findings if finding.severity != "advice"}
    return {note for path, note in lacking.items() if path in paths}


def _quote(note: Note, selection: Selection) -> Edit | None:
    """Puts the values that YAML misreads in quotes."""
    document, matter = note.document, note.document.front_matter
    if not matter:
        return None
    faults = {"front-matter-invalid": matter.misread, "front-matter-cut": matter.cut}
    fields = []
    for rule, faulty in faults.items():
        fields += [field for field in faulty if selection.fixes(rule, note.path, field.line)]
    if not fields:
        return None
    meant = {field: _unwrapped(field.typed) for field in fields}
    splices = [
        Splice(field.line - 1, field.last_line, [field.line_with(value)])
        for field, value in meant.items()
    ]
    new = Document(note.path, document.spliced(splices)).front_matter
    if not new or new.problem or any(new.get(*field.path) != meant[field] for field in fields):
        return None
    keys = listed([quoted(field.path[-1]) for field in fields])
    return Edit.splicing(document, splices, [f"put the value of {keys} in quotes"])


def _unwrapped(typed: str) -> str:
    """Drops the quotes of a badly escaped `"Use "x" here"`, but not of `"Cold" means "off"`."""
    quote, inner = typed[0], typed[1:-1]
    if quote not in "\"'" or len(typed) < 3 or typed[-1] != quote:
        return typed
    closes_early = re.match(rf"[^{quote}]*[^\s({quote}\\]{quote}(?!\w)", inner)
    return typed if closes_early else inner.replace("\\" + quote, quote)


def _lift(note: Note) -> Edit | None:
    """Removes blank lines above the front matter, which hide it from the client."""
    document = note.document
    stray = document.stray_front_matter
    if not stray or stray.is_unclosed or not opens_front_matter(document.text.lstrip()):
        return None
    first = next(number for number, line in enumerate(document.lines) if line.strip())
    after = document.spliced([Splice(0, first + 1, ["---"])])
    # These lines were read as a rule and a heading, and the body as standing under that heading.
    lifted = Document(note.path, after)
    lines = lifted.lines[: lifted.body_line]
    messages = ["moved the front matter to the first line"]
    return Edit(note.path, document.raw, after, messages, Declared(lines, lines, neutral=()))


def _complete(store: Store, note: Note, kind: str) -> Edit | None:
    """Adds the missing fields whose values are known. `field-missing` reports the others."""
    document, matter = note.document, note.document.front_matter
    missing = store.missing_fields(note)
    is_unsound = matter.problem if matter else document.stray_front_matter
    if is_unsound or describes_the_store(note):
        return None
    if not store.uses_types:
        missing.append("type")
    known = {"name": note.stem, "description": _description(store, note), "type": kind}
    values = {key: known[key].strip() for key in missing if known[key].strip()}
    if not values or (not matter and list(values) == ["name"]):  # a block for that alone is clutter
        return None
    edited = _with_fields(matter or FrontMatter([]), values, store.nests_type)
    if edited is None:
        return None
    from memguard.edit.diff import front_matter_changes  # Most commits add no field.

    added = listed([f"the {key} {quoted(value, 60)}" for key, value in values.items()])
    edit = Edit.splicing(document, front_matter_changes(document, edited), [f"added {added}"])
    new = Note(Document(note.path, edit.after))
    expected = {"name": note.name, "description": note.description, "type": note.type} | values
    return edit if all(getattr(new, key) == value for key, value in expected.items()) else None


def _with_fields(matter: FrontMatter, values: dict[str, str], nests: bool) -> FrontMatter | None:
    """Sets these fields in their usual order. `nests` says that `type` goes under `metadata`."""
    for key, value in values.items():
        edited = None
        if key != "type":
            edited = matter.set((key,), value, after="name")
        elif ("metadata", key) in matter.lines or (nests and (key,) not in matter.lines):
            edited = matter.set(("metadata", key), value, after="")
        edited = edited or matter.set((key,), value)
        if edited is None:
            return None
        matter = edited
    return matter


def _description(store: Store, note: Note) -> str:
    """Returns what people have written about the note, or "" if none of that says anything."""
    entry = store.entries.get(note.path)
    candidates = []
    if entry and not entry.is_row:
        summary = entry.summary.partition("<!--")[0].strip()
        if new_words(summary, note):
            candidates.append(summary)
    candidates.append(telling_headline(note))
    # A title that is the note's first heading was considered as that.
    if entry and entry.title != note.heading and new_words(entry.title, note) >= 2:
        candidates.append(entry.title)
    return next((text for text in candidates if text and not shows_a_secret(text, note)), "")


def _known_types(repo: Repository, store: Store) -> dict[str, str]:
    """Returns by path the type that a note's file name or else its heading in the index gives."""
    types = store.settings.types
    known: dict[str, str] = {}
    for index in store.indexes.values():
        for entry in index.entries:
            headings = [block for block in index.block_of(entry).ancestors() if block.level]
            named = headings and type_named(plain_words(index.outline.head(headings[-1])[0]), types)
            if named and entry.is_plain and entry.path in store.notes:
                known[entry.path] = named
    for path, note in store.notes.items():
        prefix = slug(note.stem).partition("-")[0]
        # `user-roles.md` need not be about a person.
        if prefix in types and (prefix != "user" or note.stays_local):
            known[path] = prefix
    # A commit that makes a note personal fails, which only a new note should.
    return {path: kind for path, kind in known.items() if kind != "user" or _is_new(repo, path)}


def _is_new(repo: Repository, path: str) -> bool:
    """Whether no commit has a note, under any name. Without a scope, every note counts as new."""
    change = repo.change
    if change is None or path in repo.snapshot.untracked:
        return True
    may_be_renamed = any(map(repo.store_holding, change.deleted))
    return repo.scope.is_commit and path in change.added and not may_be_renamed
