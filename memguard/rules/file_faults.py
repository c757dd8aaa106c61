"""What must not be in shared memory: secrets, private details, hidden text, conflicts, garbage."""

import re
from collections.abc import Iterator
from zlib import crc32

from memguard.clients.claude.subagents import LOCAL_MEMORY
from memguard.display.quoting import quoted
from memguard.errors import AbsentError, UnreadableError
from memguard.git.blobs import blob_id
from memguard.markdown.document import Document
from memguard.markdown.hidden import hidden_in, may_hide_text
from memguard.markdown.spans import Spans
from memguard.memory.note import Note, is_personal
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.rules.rule import Priority, rule
from memguard.secrets.scan import find_secrets
from memguard.system import is_within
from memguard.text import regex

# The closing tags of a tool call, which a model sometimes writes into the file itself.
_TAG = regex(
    r"<(?P<slash>/?)(?:\w{1,20}:)?"
    r"(?P<name>content|invoke|parameter|function_calls|tool_call|file_text|write_to_file)"
    r"(?: [^<>\n]{0,200})?>"
    r"(?=(?P<ends_text>[ \t\r]*+(?:\n|<|\Z))|)"
)

KEEP_LOCAL = Remedy("it is a personal note, so move this line to an ignored `CLAUDE.local.md`")
_HOME = regex(
    r"""(?:
        (?<![\w.~}>)\]/-]) (?: (?:/mnt/[a-z]|/[a-z])?/Users/ | /home/ )  # Also WSL and Git Bash.
        | file:///(?:Users|home)/
        | \b[A-Za-z]:[\\/]{1,2}[Uu]sers[\\/]{1,2}
    )
    (?P<user>[^\W_][\w.-]*) (?=[/\\]|(?<!\.)[\s`"')]|$)""",
    re.VERBOSE,
)
# Placeholders, and the accounts of containers and build machines.
_NOBODY = frozenset(
    "admin administrator agent alice app appuser azureuser bob build builder centos ci circleci "
    "claude coder codespace container debian default deno deploy deployer dev developer docker "
    "ec2-user "
    "example foo frappe git github gitpod guest index jenkins jovyan linuxbrew me myuser name "
    "nixos node nonroot opc page pi postgres public replit root runner runneradmin sandbox shared "
    "site someone test travis ubuntu user user1 username vagrant vscode www www-data x xx xxx you "
    "your-name your-username yourname yourusername".split()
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


@rule("private-detail", "warning", shown_when_new=True, quiet_at_commit=True, judges_new_notes=True)
def private_detail(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in focus.documents:
        yield from _home_paths(repo, document)
    for store in focus.stores:
        yield from _ignored_notes(repo, store)
    if repo.store_paths:
        yield from _tracked_local_memory(repo)


def _home_paths(repo: Repository, document: Document) -> Iterator[Finding]:
    """Yields a finding for each home folder, with all its lines but the silenced ones."""
    text = document.text
    if "sers" not in text and "/home/" not in text:  # That spares most files the slow pattern.
        return
    first_by_folder: dict[str, Finding] = {}
    for found in _HOME.finditer(text):
        is_route = found[0].startswith("/home/") and not text.startswith("/", found.end())
        if is_route or found["user"].lower().rstrip(".") in _NOBODY:
            continue
        line, column = document.position(found.start())
        finding = Finding(
            document.path,
            line,
            f"{quoted(found[0])} names a person's home folder, and is wrong on every other machine",
            Remedy("write `~/…`, or the path from the repository root"),
            column,
            subject=found[0],
            by_default="advice",
            is_minor=True,
        )
        if repo.is_silenced("private-detail", document.path, line):
            yield finding
            continue
        first = first_by_folder.setdefault(found[0], finding)
        if line not in (first.line, *first.other_lines[-1:]):
            first_by_folder[found[0]] = first._replace(other_lines=(*first.other_lines, line))
    yield from first_by_folder.values()


def _ignored_notes(repo: Repository, store: Store) -> Iterator[Finding]:
    absent = [
        (index, link)
        for index, link in store.links()
        if not link.exists and is_within(link.path, store.path)
    ]
    ignored = repo.snapshot.ignored(link.path for _, link in absent)
    for index, link in absent:
        if link.path in ignored:
            line, column = index.document.position(link.start)
            remedy = Remedy("move the line to `CLAUDE.local.md`, or commit the note")
            yield Finding(
                index.path,
                line,
                f"git ignores {quoted(link.written)}, but its title and summary are shared, "
                "and the link is dead in every other clone",
                KEEP_LOCAL if should_stay_untracked(repo, link.path) else remedy,
                column,
                subject=store.relative(link.path),
                reference=link.written,
            )


def _tracked_local_memory(repo: Repository) -> Iterator[Finding]:
    """Yields a finding for each tracked folder that is meant for one machine."""
    file_by_folder = {}
    for path, blob in repo.snapshot.files.items():
        if blob and LOCAL_MEMORY in path:
            file_by_folder[path.partition(LOCAL_MEMORY)[0] + LOCAL_MEMORY] = path
    for folder, path in file_by_folder.items():
        yield Finding(
            path,
            None,
            f"git tracks {quoted(folder)}, which is meant for one machine only",
            Remedy(
                "take the folder out of git with `git rm -r --cached`, and add it to `.gitignore`"
            ),
            subject=LOCAL_MEMORY,
        )


@rule("personal-note", "advice", shown_when_new=True, fails_when_added=True, judges_new_notes=True)
def personal_note(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        garbled = map(Note, filter(None, map(repo.text_of, store.unreadable)))
        for note in (*store.notes.values(), *garbled):
            if not (focus.includes(note.path) and note.is_personal):
                continue
            what = "the note and its entry" if note.path in store.indexed else "the note"
            yield Finding(
                note.path,
                note.line_of("metadata", "type") or note.line_of("type"),
                "this note is about one person, and every teammate's agent will take it as true "
                "of its own user",
                Remedy(
                    "to keep it local, move its text to `~/.claude/CLAUDE.md` or an ignored "
                    f"`CLAUDE.local.md`, and delete {what}"
                ),
            )


def should_stay_untracked(repo: Repository, path: str) -> bool:
    """Whether an untracked file is a personal note, for which no remedy may say `git add`."""
    if repo.settings.rules.get("personal-note", "error") != "error":
        return False
    try:
        return is_personal(repo.snapshot.read_uncommitted(path) or b"", path)
    except UnreadableError:
        return False
