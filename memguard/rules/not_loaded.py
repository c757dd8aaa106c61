"""A committed store that Claude Code does not load, and the likeliest reason."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients import claude_code
from memguard.clients.claude import settings
from memguard.clients.claude.stores import introduction_of, starting_folders
from memguard.clients.claude.subagents import find_agent, folder_of_agent
from memguard.clients.claude_code import FALLBACK_FILE, IMPORT_HOPS
from memguard.clients.imports import Reader, import_line
from memguard.display.quoting import memguard_command, quoted
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Action, Finding, Remedy, Severity
from memguard.rules.rule import Priority, rule
from memguard.text import regex

_IMPORT = regex(r"(?<!\w)@[^\s@]*MEMORY\.md")
_MAY_SET_UP_MEMORY = regex(
    r"^\.devcontainer/|^\.claude/(?:commands|hooks|scripts)/|memor[^/]*\.(?:sh|ps1|bat)$"
)


@rule(
    "not-loaded",
    "warning",
    priority=Priority.LEAKED_OR_LOST,
    is_situational=True,
    told_to_agent=False,
)
def not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        if not store.index or repo.snapshot.git is None or repo.loading(store).is_committed:
            continue
        if found := (_for_subagent if store.is_subagent else _for_main_agent)(repo, store):
            yield found._replace(by_default="advice") if _is_empty(store) else found


def _is_empty(store: Store) -> bool:
    """Whether a store has no note, and an index with nothing but headings and comments."""
    body = store.index.document.body if store.index else ""
    lines = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", body).splitlines()
    return not store.notes and all(line.strip()[:1] in ("", "#") for line in lines)


def _finding(store: Store, cause: str, remedy: str = "", level: Severity = "warning") -> Finding:
    """Returns a finding whose remedy is, unless given, to import the index."""
    line = quoted(import_line(store.index_path))
    command = memguard_command("init", store.path or ".")
    importing = Remedy(f"add the line {line} to CLAUDE.md, or run {command}", Action.INIT)
    return Finding(
        store.index_path,
        None,
        f"{cause}, so in a fresh clone Claude Code starts without this memory",
        Remedy(remedy) if remedy else importing,
        by_default="advice" if level == "advice" else "error",
    )


def _for_main_agent(repo: Repository, store: Store) -> Finding | None:
    if blocked := _blocked_import(repo, store):
        return blocked
    reader = Reader(repo.snapshot, local=True)
    documents = reader.documents(claude_code.instruction_files(repo.snapshot))
    texts = {document.path: document.text for document in documents}
    # Unless it is "none", another agent loads it, or this clone's own setup does.
    is_loaded_here = repo.loading(store).kind != "none"
    if not is_loaded_here and reader.importer(texts, store.index_path, IMPORT_HOPS * 3):
        return _finding(store, f"the import is more than {IMPORT_HOPS} files deep")
    for path, text in texts.items():
        if not is_loaded_here and _IMPORT.search(text):
            reason = "it is in code or a comment, or its path does not lead here from that file"
            return _finding(store, f"the import in {quoted(path)} has no effect: {reason}")
    if store.index_path in claude_code.imported_files(repo.history.base):
        return _finding(store, "the import of the index was removed")
    return None if is_loaded_here else _never_imported(repo, store, texts)


def _blocked_import(repo: Repository, store: Store) -> Finding | None:
    """Reports what keeps the client, in every clone, from an import that is there."""
    snapshot = repo.snapshot
    reader = Reader(snapshot)
    for folder in starting_folders(store.path):
        if claude_code.file_that_loads(reader, store.index_path, folder):
            path = quoted(posixpath.join(folder, settings.SHARED))
            cause = f"`claudeMdExcludes` in {path} excludes the index, or a file that loads it"
            return _finding(store, cause, "take that pattern out, or narrow it")
    hider = claude_code.file_that_hides_fallback(
        reader.skipping(settings.project_exclusion(snapshot))
    )
    if hider is None or not reader.importer([FALLBACK_FILE], store.index_path, IMPORT_HOPS):
        return None
    target = "CLAUDE.md" if hider in snapshot.symlinks else hider
    return _finding(
        store,
        f"{FALLBACK_FILE} imports the index, but {hider} hides {FALLBACK_FILE}",
        f"add the line `{import_line(FALLBACK_FILE, target)}` to {target}",
    )


def _never_imported(repo: Repository, store: Store, texts: dict[str, str]) -> Finding:
    """Reports a store without an import. It is advice if its owners reach it another way."""
    folder = settings.effective(repo.snapshot).get("autoMemoryDirectory")
    if folder is not None:
        cause = f"`autoMemoryDirectory` is {quoted(folder)}"
        path = folder.replace("\\", "/").rstrip("/")
        if re.match("~?/|[A-Za-z]:/", path) and path.endswith(f"/{store.path}"):
            return _finding(store, f"{cause}, which is one person's clone", level="advice")
        return _finding(store, f"{cause}, which is not the absolute path of this folder")
    # A folder at the root, such as `memory`, is only a word unless a slash follows it.
    mention = store.path if "/" in store.path else f"{store.path}/"
    for path, text in texts.items():
        own_words = " ".join(text.split()).replace(introduction_of(store.path), "")
        if store.path and mention in own_words:
            found = _finding(store, f"{quoted(path)} only mentions the store")
            return found._replace(at_most="advice")
    level: Severity = "advice" if _is_linked_from_a_home_folder(repo, store) else "warning"
    return _finding(store, "nothing imports the index", level=level)


def _is_linked_from_a_home_folder(repo: Repository, store: Store) -> bool:
    """Whether a guide or a script copies or links the store to the client's own."""
    readme = posixpath.join(store.path, "README.md")
    inside = posixpath.join(store.path, "")
    scripts = filter(_MAY_SET_UP_MEMORY.search, repo.snapshot.files)
    paths = [path for path in scripts if not path.startswith(inside)]
    for path, raw in repo.snapshot.read_many([*paths, *{readme} & repo.snapshot.files.keys()]):
        text = raw.replace(b"\\", b"/") if isinstance(raw, bytes) else b""
        if b".claude/projects/" in text and (path == readme or store.path.encode() in text):
            return True
    return False


def _for_subagent(repo: Repository, store: Store) -> Finding:
    reader = Reader(repo.snapshot, local=True)
    agent = find_agent(reader, store.path)
    line = f"`memory: {store.subagent_scope}`"
    # What is otherwise advice is a warning for the change that causes it, as it may be a slip.
    earlier = find_agent(Reader(repo.history.base), store.path)
    level: Severity = "warning" if earlier and earlier.memory else "advice"
    if agent is None:
        cause = "this subagent is defined elsewhere, if at all"
        remedy = f"commit its definition under `.claude/agents/`, with {line}"
        undefined = _finding(store, cause, remedy, level)._replace(is_minor=True)
        return _stray_store(reader, store) or undefined
    if agent.memory != store.subagent_scope:
        definition = reader.document(agent.path)
        index = store.index_path.rpartition(".claude/")[2]
        is_meant = not agent.memory and definition and index in definition.text
        cause, remedy = f"{quoted(agent.path)} has no {line}", f"put {line} in its front matter"
        remedy += ", or delete the store if it is no longer wanted"
        return _finding(store, cause, remedy, level if is_meant else "warning")
    return _finding(store, "`autoMemoryEnabled` is false", "take that setting out")


def _stray_store(reader: Reader, store: Store) -> Finding | None:
    """Reports a subagent's store under a name that the client never makes, or in a subfolder."""
    parent, name = posixpath.split(store.path)
    at_the_root = ".claude/" + store.path.rpartition(".claude/")[2]
    if folder_of_agent(name) != name:
        folder = f"{parent}/{folder_of_agent(name)}"
    elif find_agent(reader, at_the_root):
        folder = at_the_root
    else:
        return None
    command = memguard_command("import", store.path, "--store", folder)
    remedy = f"move the notes to {quoted(folder)} with {command}, then delete this folder"
    return _finding(store, f"the memory of this subagent belongs in {quoted(folder)}", remedy)
