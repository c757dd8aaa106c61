"""A committed store that Claude Code does not load, and the likeliest reason."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from memguard.clients import claude_code
from memguard.clients.claude import settings
from memguard.clients.claude.stores import introduction_of, plugin_switches, starting_folders
from memguard.clients.claude.subagents import find_agent, folder_of_agent
from memguard.clients.claude_code import FALLBACK_FILE, IMPORT_HOPS
from memguard.clients.imports import Reader, import_line
from memguard.display.quoting import memguard_command, quoted
from memguard.git.history import Commit
from memguard.memory.former_imports import was_ever_imported
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Action, Finding, Remedy, Severity
from memguard.rules.rule import Priority, rule
from memguard.text import regex

_COST_IN_A_FRESH_CLONE = "in a fresh clone the agent starts without this memory"
_REMOVED = "the import of the index was removed"
_MAY_SET_UP_MEMORY = regex(
    r"^\.devcontainer/|^\.claude/(?:commands|hooks|scripts)/|memor[^/]*\.(?:sh|ps1|bat)$"
)


class _Diagnosis(NamedTuple):
    cause: str
    remedy: str = ""  # Without one, the remedy is to import the index.
    at_most: Severity = "error"
    is_minor: bool = False
    cost: str = "the agent starts without this memory"
    by_default: Severity = "error"


@rule(
    "not-loaded",
    "warning",
    priority=Priority.LEAKED_OR_LOST,
    is_situational=True,
    told_to_agent=False,
)
def not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        if store.index and (found := _diagnose(repo, store)):
            yield Finding(
                store.index_path,
                None,
                f"{found.cause}, so {found.cost}",
                Remedy(found.remedy) if found.remedy else _how_to_import(store),
                at_most=found.at_most,
                by_default=found.by_default,
                is_minor=found.is_minor,
            )


def _how_to_import(store: Store) -> Remedy:
    line, command = (
        quoted(import_line(store.index_path)),
        memguard_command("init", store.path or "."),
    )
    return Remedy(f"add the line {line} to CLAUDE.md, or run {command}", Action.INIT)


def _diagnose(repo: Repository, store: Store) -> _Diagnosis | None:
    loading = repo.loading(store)
    if loading.is_committed or repo.snapshot.git is None:
        return None
    if store.is_subagent:
        return _for_subagent(repo, store)
    found = _blocked_import(repo, store)
    if loading.kind == "none":
        return found or _for_main_agent(repo, store)
    # Another agent loads it, or this clone's own set-up does. Only a failing or lost import counts.
    if found is None and was_ever_imported(repo.history, store.index_path):
        is_local = loading.kind != "unknown"
        own_setup = ", and only this clone's own set-up loads it" if is_local else ""
        found = _Diagnosis(_REMOVED + own_setup)
    if found and loading.kind == "unknown":
        return found._replace(cost="Claude Code starts without this memory")
    return found._replace(cost=_COST_IN_A_FRESH_CLONE) if found else None


def _blocked_import(repo: Repository, store: Store) -> _Diagnosis | None:
    """Returns what keeps the client, in every clone, from an import that is there."""
    snapshot = repo.snapshot
    reader = Reader(snapshot)
    for folder in starting_folders(store.path):
        if claude_code.file_that_loads(reader, store.index_path, folder):
            path = quoted(posixpath.join(folder, settings.SHARED))
            cause = f"`claudeMdExcludes` in {path} excludes the index, or a file that loads it"
            return _Diagnosis(cause, "take that pattern out, or narrow it")
    hider = claude_code.file_that_hides_fallback(
        reader.skipping(settings.project_exclusion(snapshot))
    )
    if hider is None or not reader.importer([FALLBACK_FILE], store.index_path, IMPORT_HOPS):
        return None
    target = "CLAUDE.md" if hider in snapshot.symlinks else hider
    return _Diagnosis(
        f"{FALLBACK_FILE} imports the index, but {hider} hides {FALLBACK_FILE}",
        f"add the line `{import_line(FALLBACK_FILE, target)}` to {target}",
    )


def _for_main_agent(repo: Repository, store: Store) -> _Diagnosis:
    """Diagnoses by the first sign that someone tried to have the store loaded."""
    reader = Reader(repo.snapshot, local=True)
    documents = reader.documents(claude_code.instruction_files(repo.snapshot))
    texts = {document.path: document.text for document in documents}
    values = settings.effective(repo.snapshot)
    is_turned_off = values.get("autoMemoryEnabled") is False
    folder = None if is_turned_off else values.get("autoMemoryDirectory")

    if reader.importer(texts, store.index_path, IMPORT_HOPS * 3):
        return _Diagnosis(f"the import is more than {IMPORT_HOPS} files deep")
    if folder is not None and not settings.is_usable(folder):
        return _Diagnosis(f"`autoMemoryDirectory` is {quoted(folder)}, and {_why_ignored(folder)}")
    for path, text in texts.items():
        if re.search(r"(?<!\w)@[^\s@]*MEMORY\.md", text):
            return _Diagnosis(
                f"the import in {quoted(path)} has no effect: it is in code or a comment, or its "
                "path does not lead here from that file"
            )
    if folder is not None:
        return _Diagnosis("`autoMemoryDirectory` names another folder")
    if mentioning := _file_that_mentions(store.path, texts):
        cause = f"{quoted(mentioning)} only mentions the store"
        if was_ever_imported(repo.history, store.index_path):
            return _Diagnosis(f"{_REMOVED}, and {cause}")
        return _Diagnosis(cause, at_most="advice")
    if is_turned_off:
        return _Diagnosis("`autoMemoryEnabled` is false and nothing imports the index")
    # Its author may load it from their home folder, which no other clone has.
    found = _Diagnosis("nothing imports the index", cost=_COST_IN_A_FRESH_CLONE)
    source = _sign_of_a_home_folder_link(repo, store)
    if source and not was_ever_imported(repo.history, store.index_path):
        cause = f"{found.cause} ({quoted(source)} tells of a copy or link in a home folder)"
        return found._replace(cause=cause, by_default="advice")
    return found


def _why_ignored(folder: str) -> str:
    if "$" in folder or "%" in folder:
        return "a value with a variable is ignored"
    if re.match(r"[A-Za-z]:[/\\]", folder):
        return "a path with a drive letter works only on the machine that has that folder"
    return "a relative value is ignored"


def _file_that_mentions(store: str, texts: dict[str, str]) -> str | None:
    """Returns the first file that names a store outside the sentence that `init` wrote."""
    # A folder at the root, such as `memory`, is only a word unless a slash follows it.
    mention = store if "/" in store else f"{store}/"
    for path, text in texts.items():
        unwrapped = " ".join(text.split())
        if store and mention in unwrapped.replace(introduction_of(store), ""):
            return path
    return None


def _sign_of_a_home_folder_link(repo: Repository, store: Store) -> str | None:
    """Returns the guide or script by which people copy or link the store to the client's own."""
    readme = posixpath.join(store.path, "README.md")
    inside = posixpath.join(store.path, "")
    paths = [
        path
        for path in repo.snapshot.files
        if path == readme or (_MAY_SET_UP_MEMORY.search(path) and not path.startswith(inside))
    ]
    for path, raw in sorted(repo.snapshot.read_many(paths), key=lambda pair: pair[0]):
        text = raw.replace(b"\\", b"/") if isinstance(raw, bytes) else b""
        if b".claude/projects/" in text and (path == readme or store.path.encode() in text):
            return path
    return None


def _for_subagent(repo: Repository, store: Store) -> _Diagnosis:
    reader = Reader(repo.snapshot, local=True)
    agent = find_agent(reader, store.path)
    if agent is None:
        return _for_undefined_subagent(reader, store)
    if not agent.memory:
        return _for_subagent_without_memory(repo, reader, store, agent.path)
    if agent.memory != store.subagent_scope:
        cause = f"{quoted(agent.path)} has {quoted('memory: ' + agent.memory)}"
        return _Diagnosis(cause, f"change it to `memory: {store.subagent_scope}`")
    is_on = plugin_switches(repo.snapshot, store.path).get(agent.plugin)
    if is_on or not agent.plugin:
        return _Diagnosis("`autoMemoryEnabled` is false", "take that setting out")
    # A team may leave it to each person to enable a plugin.
    state = "does not enable" if is_on is None else "turns off"
    return _Diagnosis(
        f"{settings.SHARED} {state} the plugin {quoted(agent.plugin)}, which defines this subagent",
        "set the plugin to true under `enabledPlugins` there",
        at_most="advice" if is_on is None else "error",
        is_minor=True,
        cost="this memory loads only for those who enable it themselves",
    )


def _for_subagent_without_memory(
    repo: Repository, reader: Reader, store: Store, path: str
) -> _Diagnosis:
    line = f"`memory: {store.subagent_scope}`"
    remedy = f"add {line} to its front matter"
    # The author of a change that removes the field is warned, as it may be a slip.
    earlier = find_agent(Reader(repo.history.base), store.path)
    if not (earlier and earlier.memory):
        definition = reader.document(path)
        if definition and store.index_path.rpartition(".claude/")[2] in definition.text:
            cause = f"{quoted(path)} names the index, but has no {line}"
            return _Diagnosis(cause, remedy, "advice", cost="the agent must read it by itself")
        if commit := _removal_of_the_field(repo, path):
            cause = f"{commit.label} took {line} out of {quoted(path)}"
            remedy = f"if that was meant, delete the store; if not, {remedy}"
            return _Diagnosis(cause, remedy, "advice")
    return _Diagnosis(f"{quoted(path)} has no {line}", remedy)


def _removal_of_the_field(repo: Repository, path: str) -> Commit | None:
    """Returns the commit that removed `memory:`, unless it removed the whole front matter."""
    for revision in repo.authorship.revisions_around(path).by_path.get(path, []):
        if any(line.startswith("memory:") for line in revision.removed):
            removes_the_rest = any(line.startswith("name:") for line in revision.removed)
            return None if removes_the_rest else revision.commit
    return None


def _for_undefined_subagent(reader: Reader, store: Store) -> _Diagnosis:
    parent, name = posixpath.split(store.path)
    if folder_of_agent(name) != name:
        own_folder = f"{parent}/{folder_of_agent(name)}"
        cause = f"the client keeps the memory of {quoted(name)} in {quoted(own_folder)}"
        return _Diagnosis(cause, _how_to_join(store.path, own_folder))
    package, _, rest = store.path.rpartition("/.claude/")
    if package and find_agent(reader, f".claude/{rest}"):
        return _Diagnosis(
            "this subagent is defined at the repository root, but saved this in a subfolder",
            _how_to_join(store.path, f".claude/{rest}"),
            cost="it starts without this memory at the root",
        )
    # A plugin or someone's home folder may define the subagent, so the store may well be in use.
    return _Diagnosis(
        "no subagent of this name is defined here",
        f"commit its definition under `.claude/agents/`, with `memory: {store.subagent_scope}`",
        is_minor=True,
        cost="this memory loads only for those who define it elsewhere",
    )


def _how_to_join(stray_store: str, store: str) -> str:
    command = memguard_command("import", stray_store, "--store", store)
    return (
        f"move the notes to {quoted(store)}: {command} copies and lists them, and names any "
        "that it leaves; then delete this folder"
    )
