"""What must not be in any file of the memory: secrets, hidden text, conflicts and garbage."""

import re
from collections.abc import Iterator
from zlib import crc32

from memguard.display.quoting import quoted
from memguard.errors import AbsentError
from memguard.git.blobs import blob_id
from memguard.markdown.document import Document
from memguard.markdown.hidden import hidden_in, may_hide_text
from memguard.markdown.spans import Spans
from memguard.memory.repository import Focus, Repository
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.rules.rule import Priority, rule
from memguard.secrets.scan import find_secrets
from memguard.text import regex

# The closing tags of a tool call, which a model sometimes writes into the file itself.
_TAG = regex(
    r"<(?P<slash>/?)(?:\w{1,20}:)?"
    r"(?P<name>content|invoke|parameter|function_calls|tool_call|file_text|write_to_file)"
    r"(?: [^<>\n]{0,200})?>"
    r"(?=(?P<ends_text>[ \t\r]*+(?:\n|<|\Z))|)"
)


@rule("unreadable", "error", fails_in_any_memory=True, blocks_edits=True, can_be_ignored=False)
def unreadable(repo: Repository, focus: Focus) -> Iterator[Finding | NotChecked]:
    for store in focus.stores:
        for path, reason in store.unreadable.items():
            if path in store.absent:
                yield NotChecked(f"some notes cannot be read here: {reason}")
            else:
                yield _unreadable(repo, path, reason)
    for path, error in repo.others_among(focus.paths).unreadable.items():
        if isinstance(error, AbsentError):
            yield NotChecked(f"some files cannot be read here: {error}")
        else:
            yield _unreadable(repo, path, str(error))


def _unreadable(repo: Repository, path: str, reason: str) -> Finding:
    """Returns an error in a known store, and anywhere for a file not scanned for secrets."""
    snapshot = repo.snapshot
    is_file = path in snapshot.files and path not in snapshot.symlinks
    may_hide_a_secret = is_file and repo.text_of(path) is None
    is_lenient = repo.is_checked_leniently(path) and not may_hide_a_secret
    target = snapshot.resolve(path)
    if target and target != path and not snapshot.exists(target):
        reason = f"it is a symlink to {quoted(target)}, which is not there"
    message = f"not checked, and never rewritten: {reason}"
    return Finding(path, None, message, by_default="warning" if is_lenient else "error")


@rule(
    "conflict-marker",
    "error",
    fixed_by=("resolve",),
    fails_in_any_memory=True,
    blocks_edits=True,
    can_be_ignored=False,
)
def conflict_marker(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in repo.with_garbled(focus):
        if not document.conflict_lines:
            continue
        store = repo.store_holding(document.path)
        remedy = Remedy("keep the text that holds, and delete the markers")
        if store and document.path in store.indexes and document.path in repo.snapshot.unmerged:
            remedy = Remedy("`memguard fix` merges an index entry by entry", Action.FIX)
        message = "an unresolved merge conflict; the agent reads both sides as true"
        yield Finding(document.path, document.conflict_lines[0], message, remedy, column=1)


@rule(
    "secret",
    "error",
    priority=Priority.LEAKED_OR_LOST,
    fails_in_any_memory=True,
    reviewed_first=True,
    ignore_question="Is this really no secret? It stays in the file, and is never reported again.",
)
def secret(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in _with_secrets(repo, repo.with_garbled(focus)):
        for found in find_secrets(document.text):
            line, column = document.position(found.start)
            # Putting a YAML value in quotes may add backslashes, and it stays the same secret.
            value = document.text[found.start : found.end].replace("\\", "")
            verb = "looks like" if found.is_sure else "may be"
            remedy = "take it out and say where it is kept; if it was ever pushed, revoke it"
            if not found.is_sure:
                remedy += "; if it is no secret, mark it with `<!-- memguard: ignore secret -->`"
            yield Finding(
                document.path,
                line,
                f"this {verb} {found.kind}; everyone who can read the repository would have it",
                Remedy(remedy),
                column,
                subject=str(crc32(value.encode())),
                at_most="error" if found.is_sure else "warning",
            )


def _with_secrets(repo: Repository, documents: list[Document]) -> list[Document]:
    """Leaves out the documents that are known to have no secret. A change scans its few anew."""
    if repo.change:
        return documents
    keys = {document: blob_id(document.raw) for document in documents}
    texts = {key: document.text for document, key in keys.items()}
    has_secret = repo.snapshot.cache.get_or_compute(
        "has a secret", texts, lambda unknown: {at: bool(find_secrets(texts[at])) for at in unknown}
    )
    return [document for document in documents if has_secret[keys[document]]]


@rule(
    "hidden-text",
    "error",
    priority=Priority.LEAKED_OR_LOST,
    fails_in_any_memory=True,
    blocks_edits=True,
    ignore_question="Is this hidden text meant? The agent reads it, and no reviewer sees it.",
)
def hidden_text(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in repo.with_garbled(focus):
        if not may_hide_text(document.text):
            continue
        for number, line in enumerate(document.lines, 1):
            found = hidden_in(line)
            if found:
                column, what = found
                remedy = "delete the invisible characters, and find out who wrote them"
                yield Finding(document.path, number, what, Remedy(remedy), column + 1, subject=what)


@rule("stray-markup", "warning")
def stray_markup(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in focus.documents:
        has_tags = "</" in document.text and _TAG.search(document.text)
        if has_tags and (tag := _first_stray_tag(document)):
            line, column = document.position(tag.start())
            yield Finding(
                document.path,
                line,
                f"{quoted(tag[0])} is left over from the tool call that wrote this file, and the "
                "agent reads it as part of the text",
                Remedy("delete the tags, and see that the text before them is whole"),
                column,
            )


def _first_stray_tag(document: Document) -> re.Match[str] | None:
    """Finds a closing tag that nothing opened, at the end of the text or on a line of tags alone.

    The second case is an end to which more was added later.
    """
    last_line = document.position(len(document.text.rstrip()) - 1)[0]
    indented_code = Spans(document.markdown.indented_code)
    opened = set()
    for tag in _TAG.finditer(document.text, document.body_offset):
        if tag.start() in document.markdown.code or tag.start() in indented_code:
            continue
        if not tag["slash"]:
            opened.add(tag["name"])
        elif tag["name"] not in opened and tag["ends_text"] is not None:
            number = document.position(tag.start())[0]
            if number == last_line or re.match(r"\s{0,20}</", document.lines[number - 1]):
                return tag
    return None
