"""What belongs to one person or one machine, in memory that a whole team shares."""

import re
from collections.abc import Iterator

from memguard.clients.claude.subagents import LOCAL_MEMORY
from memguard.display.quoting import quoted
from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.memory.note import Note, is_personal
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Finding, Remedy
from memguard.rules.rule import rule
from memguard.system import is_within
from memguard.text import regex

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
