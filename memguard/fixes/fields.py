"""Repairs front matter: quotes what YAML misreads, and adds the fields that are known elsewhere."""

import re
from collections.abc import Iterator

from memguard.basics.errors import UnreadableError
from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.fixes.yaml_text import yaml_value
from memguard.markdown.document import Document, Splice
from memguard.markdown.front_matter import FrontMatter, opens_front_matter
from memguard.memory.facts import Facts
from memguard.memory.fields import has_misplaced_front_matter, missing_fields
from memguard.memory.note import Note, slug
from memguard.memory.store import Store


def repair(facts: Facts, selection: Selection) -> Iterator[Edit]:
    """Makes one kind of repair to a note; the plan comes back for the next."""
    for store in facts.stores:
        taken = [note for note in store.notes.values() if selection.takes_note(note.path)]
        types = _known_types(store) if taken else {}
        # The first type in a store would make every other note lack one.
        if not (store.uses_types or (len(taken) == len(store.notes) == len(types))):
            types = {}
        for note in taken:
            if not selection.may_write(note.document):
                continue
            try:
                edit = _quote(note, selection)
                if not edit and selection.mends("field-missing", note.path, 1):
                    edit = _lift(note) or _complete(store, note, types.get(note.path, ""))
            except UnreadableError:  # the repair would pass a limit
                continue
            if edit:
                yield edit.within_front_matter()


def _quote(note: Note, selection: Selection) -> Edit | None:
    document, matter = note.document, note.document.front_matter
    if not matter:
        return None
    fields = [
        field
        for rule, group in (
            ("front-matter-invalid", matter.misread),
            ("front-matter-cut", matter.cut),
        )
        for field in group
        if selection.mends(rule, note.path, field.line)
    ]
    if not fields:
        return None
    meant = {field: _unwrapped(field.typed) for field in fields}
    after = document.spliced(
        Splice(field.line - 1, field.last_line, [f"{field.prefix} {yaml_value(value)}"])
        for field, value in meant.items()
    )
    new = Document(note.path, after).front_matter
    if not new or new.problem or any(new.get(*one.path) != meant[one] for one in fields):
        return None
    said = [f"put the value of {quoted(field.path[-1])} in quotes" for field in fields]
    return Edit(note.path, document.raw, after, said)


def _unwrapped(typed: str) -> str:
    """`"Use "x" here"` is one quoted value, badly escaped. `"Cold" means "off"` is not."""
    quote, inner = typed[0], typed[1:-1]
    if quote not in "\"'" or len(typed) < 3 or typed[-1] != quote:
        return typed
    closes_early = re.match(rf"[^{quote}]*[^\s({quote}\\]{quote}(?!\w)", inner)
    return typed if closes_early else inner.replace("\\" + quote, quote)


def _lift(note: Note) -> Edit | None:
    """Takes away blank lines above the front matter, which hide it from the client."""
    document = note.document
    if not (has_misplaced_front_matter(document) and opens_front_matter(document.text.lstrip())):
        return None
    first = next(number for number, line in enumerate(document.lines) if line.strip())
    after = document.spliced([Splice(0, first + 1, ["---"])])
    return Edit(note.path, document.raw, after, ["moved the front matter to the first line"])


def _complete(store: Store, note: Note, kind: str) -> Edit | None:
    document, matter = note.document, note.document.front_matter
    missing = missing_fields(store, note)
    if not missing or (matter.problem if matter else has_misplaced_front_matter(document)):
        return None
    missing += ["type"] * (not store.uses_types)
    known = {
        "name": note.stem,
        "description": _description(store, note),
        "type": kind,
    }
    values = {key: known[key].strip() for key in missing if known[key].strip()}
    if not values or (not matter and list(values) == ["name"]):  # a block for that alone is clutter
        return None
    splices = _additions(matter or FrontMatter([]), values, store.nests_type)
    if not matter:
        gap = [""] if document.lines and document.lines[0].strip() else []
        block = [line for splice in splices for line in splice.lines]
        splices = [Splice(0, 0, ["---", *block, "---", *gap])]
    new = Note(Document(note.path, document.spliced(splices)))
    expected = {"name": note.name, "description": note.description, "type": note.type} | values
    if any(getattr(new, key) != value for key, value in expected.items()):
        return None
    if not new.document.front_matter or new.document.front_matter.problem:
        return None
    said = [f"added the {key} {quoted(value, 60)}" for key, value in values.items()]
    return Edit(note.path, document.raw, new.document.raw, said)


def _additions(matter: FrontMatter, values: dict[str, str], nests_type: bool) -> list[Splice]:
    fields = {field.path: field for field in matter.fields()}
    end = matter.end_line - 1
    splices = []
    for key, value in values.items():
        text = yaml_value(value)
        empty = fields.get(("metadata", key)) if key == "type" else None
        if empty := empty or fields.get((key,)):
            comment = re.search(r"(?:^| )(#.*)", empty.typed)
            line = f"{empty.prefix} {text}" + (f" {comment[1]}" if comment else "")
            splices.append(Splice(empty.line - 1, empty.last_line, [line]))
        elif key != "type":
            name = fields.get(("name",)) if key == "description" else None
            place = name.last_line if name else 1
            splices.append(Splice(place, place, [f"{key}: {text}"]))
        elif not nests_type or ((parent := fields.get(("metadata",))) and parent.typed):
            splices.append(Splice(end, end, [f"type: {text}"]))
        elif parent:
            child = next((one for path, one in fields.items() if path[:-1] == parent.path), None)
            indent = " " * (len(child.prefix) - len(child.prefix.lstrip()) if child else 2)
            splices.append(Splice(parent.line, parent.line, [f"{indent}type: {text}"]))
        else:
            splices.append(Splice(end, end, ["metadata:", f"  type: {text}"]))
    return splices


def _description(store: Store, note: Note) -> str:
    entry = store.entries.get(note.path)
    if entry and entry.summary and not entry.is_row:
        return entry.summary
    titles = (note.heading, entry.title if entry else "")
    names = (slug(note.stem), slug(note.stem + ".md"))
    return next((title for title in titles if title and slug(title) not in names), "")


def _known_types(store: Store) -> dict[str, str]:
    """By path, the type that a note's file name or else its heading in the index gives."""
    types = store.settings.types
    sections = (section for index in store.indexes.values() for section in index.sections)
    known = {
        entry.path: named
        for section in sections
        if (named := section.type_named(types))
        for entry in section.entries
        if entry.is_plain and entry.path in store.notes
    }
    prefixes = {path: slug(note.stem).partition("-")[0] for path, note in store.notes.items()}
    return known | {path: prefix for path, prefix in prefixes.items() if prefix in types}
