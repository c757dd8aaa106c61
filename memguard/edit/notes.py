"""Writes a note: a new one, styled like its neighbours, or a new description or body for one."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.diff import front_matter_changes, line_changes
from memguard.edit.edits import Declared, Edit, Notice
from memguard.edit.index.add import KEPT_OUT, entries_for
from memguard.edit.index.entry_text import NOT_IN_A_TITLE
from memguard.edit.index.summaries import NO_ROOM, with_summary
from memguard.edit.selection import Selection
from memguard.edit.tidy import BARE_ENDING, CLIENTS_ENDING, usual_label_ending
from memguard.errors import MemguardError
from memguard.git.snapshot import Snapshot
from memguard.limits import FILE_BYTES, FRONT_MATTER_CHARACTERS
from memguard.markdown.document import Document
from memguard.markdown.front_matter import FrontMatter, note_text, opens_front_matter
from memguard.markdown.hidden import hidden_in
from memguard.memory.note import Note, slug
from memguard.memory.repository import Repository
from memguard.memory.settings import unknown
from memguard.memory.similarity import near_duplicates
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets

# A client gives the first four a meaning of their own, and Windows refuses the others.
_RESERVED = r"(?i)memory|readme|claude|agents|con|prn|aux|nul|com\d|lpt\d"
_NAME_WORDS = 6
_NAME_BYTES = 60
_LOOSE_ENDS = "and or of to in on for with unless if when not by".split()
_GROUP = "revise"  # A note and its entry change together, or not at all.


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
    warnings: list[Notice]  # notes that say nearly the same, and what may be a secret


def new_note(repo: Repository, store: Store, draft: Draft) -> NewNote:
    """Returns the edits that add a note and its entry. Raises MemguardError to refuse it."""
    draft = draft._replace(description=" ".join(draft.description.split()))
    _refuse_faults(store, draft)
    body = _body(store, draft)
    path = _path_for(repo, store, draft.type, draft.description)
    name = _name(store, path, draft.type, draft.description)
    lines = note_lines(store, name, draft.description, draft.type, body.split("\n"))
    ending = "\r\n" if store.index and "\r\n" in store.index.document.source else "\n"
    text = "".join(line + ending for line in lines)
    content = text.encode()

    results: list[Edit | Notice] = [Edit(path, None, content, ["written"])]
    note = Note(Document(path, content))
    if store.is_private(note):
        results.append(Notice(path, KEPT_OUT))
    else:
        results += entries_for(store, [note])
    edits = [result for result in results if isinstance(result, Edit)]
    notices = [result for result in results if isinstance(result, Notice)]

    warnings = _near_duplicates(store, draft.description, body)
    if doubtful := find_secrets(text):
        remark = f"may hold {doubtful[0].kind}; if it does, take it out before you commit"
        warnings.append(Notice(path, remark))
    return NewNote(path, edits, notices, warnings)


def note_lines(store: Store, name: str, description: str, kind: str, body: list[str]) -> list[str]:
    """Returns a new note. The library writes its front matter alone, as it would trim a body."""
    fields: dict[str, Any] = {"name": name, "description": description}
    if kind:
        fields |= {"metadata": {"type": kind}} if store.nests_type else {"type": kind}
    return [*note_text(fields, body="").split("\n"), "", *body]


def _body(store: Store, draft: Draft) -> str:
    ending = usual_label_ending(store)
    if ending == BARE_ENDING:
        ending = CLIENTS_ENDING
    paragraphs = [draft.body.strip("\r\n").rstrip() or draft.description]
    labelled = {"Why": draft.why.strip(), "How to apply": draft.how.strip()}
    reasons = [f"**{label}{ending} {text}" for label, text in labelled.items() if text]
    if reasons:
        paragraphs.append("\n".join(reasons))
    return re.sub(r"\r\n?", "\n", "\n\n".join(paragraphs))


def _near_duplicates(store: Store, description: str, body: str) -> list[Notice]:
    notes = store.notes.values()
    similar = near_duplicates(f"{description}\n{body}", notes)
    similar = similar or near_duplicates(description, notes)
    remark = "is a near-duplicate: it already says {}; keep only one if they mean the same"
    return [Notice(note.path, remark.format(quoted(note.description))) for note, _ in similar[:3]]


def _refuse_faults(store: Store, draft: Draft) -> None:
    types = store.settings.types
    if types and draft.type not in types:
        raise MemguardError(unknown("type", draft.type, types))
    if not draft.description:
        raise MemguardError("the description is empty; state the fact in one line")
    if fault := _fault_in_text(draft.description, "\n".join(draft)):
        raise MemguardError(f"nothing was saved: {fault}")
    parts = (draft.body.strip(), draft.why.strip(), draft.how.strip())
    for note in store.notes.values():
        has_same_description = note.description == draft.description
        if has_same_description and all(part in note.document.body for part in parts):
            raise MemguardError(f"nothing was saved: {quoted(note.path)} says this already")


def _fault_in_text(description: str, text: str) -> str:
    """Returns why some text must not go into a note, or "". `text` includes the description."""
    if re.search("[\0\ud800-\udfff]", text):
        return "the text is not valid UTF-8"
    has_long_description = len(description) > FRONT_MATTER_CHARACTERS // 8
    if has_long_description or len(text.encode()) > FILE_BYTES // 2:
        return "the text is too long for a note"
    # The description goes into the file's name and the index, so there a doubt is too much.
    secrets = [secret for secret in find_secrets(text) if secret.is_sure]
    secrets += find_secrets(description)
    if secrets:
        return f"it holds {secrets[0].kind}; say where that is kept"
    for line in text.split("\n"):
        if hidden := hidden_in(line):
            return hidden[1]
    return ""


def _path_for(repo: Repository, store: Store, kind: str, description: str) -> str:
    """Returns a free path, spelt as most of the store's file names are."""
    stems = [note.stem for note in store.notes.values()]
    with_underscores = [stem for stem in stems if "_" in stem]
    joiner = "_" if len(with_underscores) * 2 > len(stems) else "-"
    with_types = [stem for stem in stems if slug(stem).partition("-")[0] in store.settings.types]
    words = _name_words(description)
    if len(with_types) * 2 > len(stems):
        words.insert(0, slug(kind))
    # A note's `name` must be its own too, as wiki links go by it.
    names = [joiner.join(slug(note.name).split("-")) for note in store.notes.values()]
    taken = [*store.indexed, *(posixpath.join(store.path, f"{name}.md") for name in names)]
    wanted = posixpath.join(store.path, f"{joiner.join(words)}.md")
    return free_path(repo.snapshot, wanted, taken, joiner)


def free_path(snapshot: Snapshot, wanted: str, taken: Iterable[str] = (), joiner: str = "-") -> str:
    """Returns `wanted`, or the first of `wanted-2.md`, `wanted-3.md`, … that is free.

    A name is not free if the snapshot or `taken` has it in any case, as macOS and Windows cannot
    hold both, or if anything on disk has it, even an ignored file.
    """
    stem, ending = posixpath.splitext(wanted)
    folder = posixpath.dirname(wanted).casefold()
    paths = map(str.casefold, (*snapshot.files, *taken))
    in_use = {path for path in paths if path.startswith(folder)}
    number = 2 if re.fullmatch(_RESERVED, posixpath.basename(stem)) else 1
    while True:
        path = wanted if number == 1 else f"{stem}{joiner}{number}{ending}"
        if path.casefold() not in in_use and not snapshot.is_taken_on_disk(path):
            return path
        number += 1


def _name_words(description: str) -> list[str]:
    claim = re.split(r"[;:。]|\. | — ", description.replace("'", "").replace("’", ""))[0]
    found = slug(claim if len(claim.split()) > 2 else description).split("-")
    words = [word for word in found if word not in NOT_IN_A_TITLE][:_NAME_WORDS]
    while words[1:] and words[-1] in _LOOSE_ENDS:
        words.pop()
    short = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    return (short or "note").split("-")


def _name(store: Store, path: str, kind: str, description: str) -> str:
    """Returns a note's `name`: a slug, unless its neighbours have titles or their file names."""
    stem = posixpath.basename(path)[:-3]
    habits = Counter(
        "title" if " " in note.name else "stem" if note.name == note.stem else "slug"
        for note in store.notes.values()
    )
    habit = max(("stem", "slug", "title"), key=habits.__getitem__)
    if habit == "stem":
        return stem
    if habit == "slug":
        return slug(stem)
    title = slug(stem).removeprefix(f"{slug(kind)}-").replace("-", " ")
    spelt = description[: len(title)]
    return spelt if spelt.casefold() == title else title.capitalize()


class Revision(NamedTuple):
    """The new parts of a note. One that is empty stays as it is."""

    description: str = ""
    body: str = ""
    summary: str = ""  # Without one, a new description becomes the summary.


def revise(repo: Repository, store: Store, note: Note, revision: Revision) -> list[Edit | Notice]:
    """Returns the edits of a note and its entry; all else keeps its bytes. Raises MemguardError."""
    description = " ".join(revision.description.split())
    summary = " ".join(revision.summary.split())
    body = re.sub(r"\r\n?", "\n", revision.body).strip("\n").rstrip()
    if not (description or body or summary):
        raise MemguardError("give a new `description`, `body` or `summary`")
    if reason := _reason_not_to_save(repo, note, Revision(description, body, summary)):
        raise MemguardError(f"nothing was saved: {reason}")

    results: list[Edit | Notice] = []
    edit = Edit(note.path, note.document.raw, note.document.raw, group=_GROUP)
    if description and description != note.description:
        edit = edit.followed_by(_with_description(note.document, description))
        summary = summary or description
    if body:
        edit = edit.followed_by(_with_body(Document(note.path, edit.after), body))
    if edit.after != edit.before:
        results.append(edit)
    if summary:
        results += _with_summary(repo, store, note, summary)
    return results


def _reason_not_to_save(repo: Repository, note: Note, revision: Revision) -> str:
    if obstacle := Selection(repo).obstacle(note.document):
        return f"{quoted(note.path)} cannot be edited, as {obstacle}"
    if note.document.stray_front_matter:
        return (
            f"the front matter of {quoted(note.path)} must start on the first line and end with "
            "`---`; edit the file"
        )
    if fault := _fault_in_text(f"{revision.description}\n{revision.summary}", "\n".join(revision)):
        return fault
    if opens_front_matter(revision.body):
        return "`body` is the text below the front matter, so it cannot start with `---`"
    return ""


def _with_description(document: Document, description: str) -> Edit:
    matter = (document.front_matter or FrontMatter([])).set(("description",), description)
    if matter is None:
        raise MemguardError(
            f"nothing was saved: the description of {quoted(document.path)} cannot be replaced "
            "without changing the rest of its front matter; edit the file"
        )
    splices = front_matter_changes(document, matter)
    return Edit.splicing(document, splices, ["has the new description"])


def _with_body(document: Document, body: str) -> Edit:
    lines = document.lines
    written = [number for number in range(document.body_line, len(lines)) if lines[number].strip()]
    start, stop = (written[0], written[-1] + 1) if written else (len(lines), len(lines))
    old, new = lines[start:stop], body.split("\n")
    after = document.spliced(line_changes(old, new, start))
    messages = ["has the new body"] if after != document.raw else []
    return Edit(
        document.path, document.raw, after, messages, Declared(old, new, neutral=[*old, *new])
    )


def _with_summary(
    repo: Repository, store: Store, note: Note, summary: str
) -> Iterator[Edit | Notice]:
    """Gives the note's entry a summary. A line that says more than that is left to its author."""
    entries = [
        (index, entry)
        for index in store.indexes.values()
        for entry in index.entries
        if any(link.path == note.path for link in entry.links)
    ]
    for index, entry in entries:
        document = index.document
        splice = with_summary(store, index, entry, summary) if len(entries) == 1 else None
        if not splice or store.is_private(note) or not Selection(repo).may_write(document):
            yield Notice(index.path, f"line {entry.line} was left alone; see that it still holds")
            continue
        if summary == entry.summary or splice.lines == [index.text_of(entry)]:
            continue
        done = "has the new summary"
        if entry.summary:
            done += f", in place of {quoted(entry.summary, width=10_000)}"
        edit = Edit.splicing(document, [splice], [done])._replace(sources=[note.path])
        if store.overflows(document, edit.after):
            yield Notice(index.path, NO_ROOM)
        else:
            yield edit._replace(group=_GROUP)
