"""Writes a well-formed note, named and styled like its neighbours."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.basics.limits import FILE_BYTES, FRONT_MATTER_CHARACTERS
from memguard.display.quoting import quoted
from memguard.fixes.add import entries_for
from memguard.fixes.edit import Edit, Notice
from memguard.fixes.yaml_text import yaml_value
from memguard.markdown.document import Document
from memguard.markdown.hidden import hidden_in
from memguard.memory.facts import Facts
from memguard.memory.note import Note, slug
from memguard.memory.settings import unknown
from memguard.memory.similarity import near_duplicates
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets

_NAME_WORDS = 6
_NAME_BYTES = 60
_LEFT_OUT = ("a", "an", "the", "is", "are")
_LOOSE_ENDS = (
    "and",
    "or",
    "of",
    "to",
    "in",
    "on",
    "for",
    "with",
    "unless",
    "if",
    "when",
    "not",
    "by",
)
# Files of these names mean something else, to the client or to Windows.
_RESERVED = re.compile(r"(?i)memory|readme|claude|agents|con|prn|aux|nul|com\d|lpt\d")


class Draft(NamedTuple):
    type: str
    description: str
    why: str = ""
    how: str = ""
    body: str = ""


class NewNote(NamedTuple):
    path: str
    edits: list[Edit]
    notices: list[Notice]
    warnings: list[Notice]  # the notes that say nearly the same


def new_note(facts: Facts, store: Store, draft: Draft) -> NewNote:
    """Raises MemguardError for what must not be saved."""
    description = " ".join(draft.description.split())
    _refuse_faults(store, draft._replace(description=description))
    labelled = (("Why", draft.why), ("How to apply", draft.how))
    reasons = "\n".join(f"**{label}:** {text.strip()}" for label, text in labelled if text.strip())
    text = "\n\n".join(filter(None, [draft.body.strip("\r\n").rstrip() or description, reasons]))
    path = _free_path(facts, store, draft.type, description)
    name = _name(store, path, draft.type, description)
    lines = note_lines(store, name, description, draft.type, re.split(r"\r\n?|\n", text))
    uses_crlf = store.index is not None and "\r\n" in store.index.document.source
    content = "".join(line + ("\r\n" if uses_crlf else "\n") for line in lines).encode()
    results: list[Edit | Notice] = [Edit(path, None, content, ["written"])]
    if store.has_unreadable_index or (store.index and store.index.document.conflict_lines):
        results.append(Notice(store.index_path, "cannot be edited now; `memguard check` says why"))
    else:
        results += entries_for(store, [Note(Document(path, content))])
    notes = store.notes.values()
    similar = near_duplicates(f"{description}\n{text}", notes) or near_duplicates(
        description, notes
    )
    edits = [one for one in results if isinstance(one, Edit)]
    remark = "is a near-duplicate: it already says {}; keep only one if they mean the same"
    warnings = [Notice(one.path, remark.format(quoted(one.description))) for one, _ in similar[:3]]
    return NewNote(path, edits, [one for one in results if isinstance(one, Notice)], warnings)


def note_lines(store: Store, name: str, description: str, kind: str, body: list[str]) -> list[str]:
    typed = [f"type: {yaml_value(kind)}"] if kind else []
    if typed and store.nests_type:
        typed = ["metadata:", f"  {typed[0]}"]
    fields = [f"name: {yaml_value(name)}", f"description: {yaml_value(description)}", *typed]
    return ["---", *fields, "---", "", *body]


def _refuse_faults(store: Store, draft: Draft) -> None:
    types, text = store.settings.types, "\n".join(draft)
    if types and draft.type not in types:
        raise MemguardError(
            f"{unknown('type', draft.type, types)}; the types are {', '.join(types)}"
        )
    if not draft.description:
        raise MemguardError("the description is empty; state the fact in one line")
    if re.search("[\0\ud800-\udfff]", text):
        raise MemguardError("nothing was saved: the text is not valid UTF-8")
    if (
        len(draft.description) > FRONT_MATTER_CHARACTERS // 8
        or len(text.encode()) > FILE_BYTES // 2
    ):
        raise MemguardError("nothing was saved: the text is too long for a note")
    if secrets := find_secrets(text):
        raise MemguardError(
            f"nothing was saved: it holds {secrets[0].kind}; say where that is kept"
        )
    if hidden := next(filter(None, map(hidden_in, text.split("\n"))), None):
        raise MemguardError(f"nothing was saved: {hidden[1]}")
    for note in store.notes.values():
        parts = (draft.body.strip(), draft.why.strip(), draft.how.strip())
        if note.description == draft.description and all(
            one in note.document.body for one in parts
        ):
            raise MemguardError(f"nothing was saved: {quoted(note.path)} says this already")


def _free_path(facts: Facts, store: Store, kind: str, description: str) -> str:
    stems = [note.stem for note in store.notes.values()]
    joiner = "_" if sum("_" in stem for stem in stems) * 2 > len(stems) else "-"
    prefixed = sum(slug(stem).partition("-")[0] in store.settings.types for stem in stems)
    prefix = [slug(kind)] if prefixed * 2 > len(stems) else []
    stem = joiner.join([*prefix, *_name_words(description)])
    taken = {path.casefold() for path in (*store.documents, *store.unreadable, *store.indexed)}
    names = {slug(note.name) for note in store.notes.values()}
    number = 1 + bool(_RESERVED.fullmatch(stem))
    while True:
        name = stem + f"{joiner}{number}" * (number > 1)
        path = posixpath.join(store.path, f"{name}.md")
        is_free = path.casefold() not in taken and slug(name) not in names
        if is_free and facts.snapshot.read_uncommitted(path) is None:
            return path
        number += 1


def _name_words(description: str) -> list[str]:
    claim = re.split(r"[;:。]|\. | — ", description.replace("'", "").replace("’", ""))[0]
    found = slug(claim if len(claim.split()) > 2 else description).split("-")
    words = [word for word in found if word not in _LEFT_OUT][:_NAME_WORDS]
    while words[1:] and words[-1] in _LOOSE_ENDS:
        words.pop()
    short = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    return (short or "note").split("-")


def _name(store: Store, path: str, kind: str, description: str) -> str:
    """A slug, as the client writes it, unless the neighbours have titles or their file names."""
    stem = posixpath.basename(path)[:-3]
    habits = Counter(
        "title" if " " in note.name else "stem" if note.name == note.stem else "slug"
        for note in store.notes.values()
    )
    habit = max(("stem", "slug", "title"), key=habits.__getitem__)
    if habit != "title":
        return stem if habit == "stem" else slug(stem)
    title = slug(stem).removeprefix(f"{slug(kind)}-").replace("-", " ")
    spelt = description[: len(title)]
    return spelt if spelt.casefold() == title else title.capitalize()
