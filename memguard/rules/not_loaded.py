"""A committed store loads nothing until it is wired up."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.excludes import ANY_ROOT, exclusion
from memguard.clients.claude.imports import IMPORT_HOPS, import_line, introduction_of
from memguard.clients.claude.instructions import (
    file_that_hides_agents_file,
    importer_among,
    importer_in,
    instruction_files,
    leaving_out,
    projects_of,
    reader,
    shared_exclusion,
)
from memguard.clients.claude.subagents import folder_of_agent
from memguard.clients.claude.wiring import agent_file, plugin_switches
from memguard.display.quoting import memguard_command, quoted
from memguard.git.history import Commit
from memguard.memory.former_imports import was_ever_imported
from memguard.memory.index import is_inside
from memguard.memory.repository import Focus, Repository
from memguard.memory.store import Store
from memguard.model import Finding, Severity

_COST_IN_A_FRESH_CLONE = "in a fresh clone the agent starts without this memory"
_MAY_SET_UP_MEMORY = re.compile(
    r"^\.devcontainer/|^\.claude/(?:commands|hooks|scripts)/|memor[^/]*\.(?:sh|ps1|bat)$"
)


class _Diagnosis(NamedTuple):
    cause: str
    remedy: str
    at_most: Severity = "error"
    is_minor: bool = False
    cost: str = "the agent starts without this memory"
    by_default: Severity = "error"


def not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        found = _diagnose(repo, store) if store.index else None
        if found is None:
            continue
        message = f"{found.cause}, so {found.cost}"
        yield Finding(
            store.index_path,
            None,
            message,
            found.remedy,
            at_most=found.at_most,
            by_default=found.by_default,
            is_minor=found.is_minor,
        )


def _diagnose(repo: Repository, store: Store) -> _Diagnosis | None:
    wiring = repo.wiring(store)
    if wiring.kind == "none":
        return _for_subagent(repo, store) if store.is_subagent else _for_main_agent(repo, store)
    if wiring.is_committed or repo.snapshot.git is None:
        return None
    if wiring.kind == "unknown":
        return _for_another_agents_store(repo, store)
    if blocked := _blocked_import(repo, store):
        return blocked._replace(cost=_COST_IN_A_FRESH_CLONE)
    # `init` also wires up the clone that it runs in, which must not hide what the others lose.
    if not was_ever_imported(repo.history, store.index_path):
        return None
    cause = "the import of the index is gone, and only this clone's own set-up loads it"
    return _Diagnosis(cause, _how_to_import(store), cost=_COST_IN_A_FRESH_CLONE)


def _for_another_agents_store(repo: Repository, store: Store) -> _Diagnosis | None:
    """Such a store needs no import. Only one that has or had an import is meant for this client."""
    found = _blocked_import(repo, store)
    if found is None and was_ever_imported(repo.history, store.index_path):
        found = _Diagnosis("the import of the index is gone", _how_to_import(store))
    return found._replace(cost="Claude Code starts without this memory") if found else None


def _blocked_import(repo: Repository, store: Store) -> _Diagnosis | None:
    """The import is there, and something that every clone has keeps the client from it."""
    snapshot = repo.snapshot
    read = reader(snapshot, local=False)
    for project in projects_of(store.path):
        if importer_in(snapshot, store.path, project, read, exclusion([], ANY_ROOT)):
            settings = quoted(posixpath.join(project, client_settings.SHARED))
            cause = f"`claudeMdExcludes` in {settings} excludes the index, or a file that loads it"
            return _Diagnosis(cause, "take that pattern out, or narrow it")
    hider = file_that_hides_agents_file(leaving_out(read, shared_exclusion(snapshot)))
    if hider is None or not importer_among(snapshot, store.path, ["AGENTS.md"], read):
        return None
    cause = f"AGENTS.md imports the index, but {hider} hides AGENTS.md"
    target = "CLAUDE.md" if hider in snapshot.symlinks else hider
    return _Diagnosis(cause, f"add the line `{import_line('AGENTS.md', target)}` to {target}")


def _how_to_import(store: Store) -> str:
    line = quoted(import_line(store.index_path))
    return f"add the line {line} to CLAUDE.md, or run {memguard_command('init', store.path or '.')}"


def _for_subagent(repo: Repository, store: Store) -> _Diagnosis:
    line = f"`memory: {store.subagent_scope}`"
    agent = agent_file(repo.snapshot, store.path)
    if agent is None:
        return _for_undefined_subagent(repo, store)
    if not agent.memory:
        return _for_subagent_without_memory(repo, store, agent.path)
    if agent.memory != store.subagent_scope:
        cause = f"{quoted(agent.path)} has {quoted('memory: ' + agent.memory)}"
        return _Diagnosis(cause, f"change it to {line}")
    switches = plugin_switches(repo.snapshot, store.path)
    if agent.plugin and not switches.get(agent.plugin):
        return _for_plugin_that_is_off(agent.plugin, is_turned_off=agent.plugin in switches)
    return _Diagnosis("`autoMemoryEnabled` is false", "take that setting out")


def _for_plugin_that_is_off(key: str, is_turned_off: bool) -> _Diagnosis:
    """A team may leave it to each person to enable a plugin."""
    state = "turns off" if is_turned_off else "does not enable"
    return _Diagnosis(
        f"{client_settings.SHARED} {state} the plugin {quoted(key)}, which defines this subagent",
        "set the plugin to true under `enabledPlugins` there",
        at_most="error" if is_turned_off else "advice",
        is_minor=True,
        cost="this memory loads only for those who enable it themselves",
    )


def _for_subagent_without_memory(repo: Repository, store: Store, path: str) -> _Diagnosis:
    line = f"`memory: {store.subagent_scope}`"
    remedy = f"add {line} to its front matter"
    # The author of a change that takes the field out is warned, as it may be a slip.
    earlier = agent_file(repo.history.base, store.path)
    if not (earlier and earlier.memory):
        definition = reader(repo.snapshot, local=True)(path)
        index_from_project = store.index_path.rpartition(".claude/")[2]
        if definition and index_from_project in definition.text:
            cause = f"{quoted(path)} names the index, but has no {line}"
            return _Diagnosis(cause, remedy, "advice", cost="the agent must read it by itself")
        if commit := _removal_of_the_field(repo, path):
            cause = f"{commit.label} took {line} out of {quoted(path)}"
            return _Diagnosis(
                cause, f"if that was meant, delete the store; if not, {remedy}", "advice"
            )
    return _Diagnosis(f"{quoted(path)} has no {line}", remedy)


def _removal_of_the_field(repo: Repository, path: str) -> Commit | None:
    """The commit that took `memory:` out, unless it went with the whole front matter."""
    for revision in repo.authorship.revisions_around(path).by_path.get(path, []):
        if any(line.startswith("memory:") for line in revision.removed):
            went_with_the_rest = any(line.startswith("name:") for line in revision.removed)
            return None if went_with_the_rest else revision.commit
    return None


def _for_undefined_subagent(repo: Repository, store: Store) -> _Diagnosis:
    parent, name = posixpath.split(store.path)
    if folder_of_agent(name) != name:
        own_folder = f"{parent}/{folder_of_agent(name)}"
        cause = f"the client keeps the memory of {quoted(name)} in {quoted(own_folder)}"
        return _Diagnosis(cause, _how_to_join(store.path, own_folder))
    project, _, rest = store.path.rpartition("/.claude/")
    at_the_top = f".claude/{rest}"
    if project and agent_file(repo.snapshot, at_the_top):
        return _Diagnosis(
            "this subagent is defined at the top of the repository, but saved this in a subfolder",
            _how_to_join(store.path, at_the_top),
            cost="it starts without this memory at the top",
        )
    # A plugin or someone's home folder may define the subagent, so the store may well be in use.
    return _Diagnosis(
        "no subagent of this name is defined here",
        f"commit its definition under `.claude/agents/`, with `memory: {store.subagent_scope}`",
        is_minor=True,
        cost="this memory loads only for those who define it elsewhere",
    )


def _how_to_join(stray_store: str, top_store: str) -> str:
    command = memguard_command("import", stray_store, "--store", top_store)
    return (
        f"move the notes to {quoted(top_store)}: {command} copies and lists them, and names any "
        "that it leaves; then delete this folder"
    )


def _for_main_agent(repo: Repository, store: Store) -> _Diagnosis:
    """The first sign that someone tried to wire the store up tells what went wrong."""
    snapshot = repo.snapshot
    read = reader(snapshot, local=True)
    documents = filter(None, map(read, instruction_files(snapshot)))
    texts = {document.path: document.text for document in documents}
    settings = client_settings.effective(snapshot)
    folder = settings.get("autoMemoryDirectory")
    remedy = _how_to_import(store)

    if blocked := _blocked_import(repo, store):
        return blocked
    if importer_among(snapshot, store.path, list(texts), read, hops=IMPORT_HOPS * 3):
        return _Diagnosis(f"the import is more than {IMPORT_HOPS} files deep", remedy)
    is_turned_off = settings.get("autoMemoryEnabled") is False
    if isinstance(folder, str) and not (is_turned_off or client_settings.is_usable(folder)):
        cause = f"`autoMemoryDirectory` is {quoted(folder)}, and {_why_ignored(folder)}"
        return _Diagnosis(cause, remedy)
    for path, text in texts.items():
        if re.search(r"(?<!\w)@[^\s@]*MEMORY\.md", text):
            cause = (
                f"the import in {quoted(path)} has no effect: it is in code or a comment, or its "
                "path does not lead here from that file"
            )
            return _Diagnosis(cause, remedy)
    if isinstance(folder, str) and not is_turned_off:
        return _Diagnosis("`autoMemoryDirectory` names another folder", remedy)
    # A folder at the top, such as `memory`, is only a word unless a slash follows it.
    mention = store.path if "/" in store.path else f"{store.path}/"
    for path, text in texts.items():
        # A formatter may have wrapped the sentence that `init` wrote.
        own_words = " ".join(text.split()).replace(introduction_of(store.path), "")
        if not (store.path and mention in own_words):
            continue
        if was_ever_imported(repo.history, store.index_path):
            cause = f"the import of the index is gone, and {quoted(path)} only mentions the store"
            return _Diagnosis(cause, remedy)
        return _Diagnosis(f"{quoted(path)} only mentions the store", remedy, "advice")
    if is_turned_off:
        return _Diagnosis("`autoMemoryEnabled` is false and nothing imports the index", remedy)
    # Its author may have wired it up from their home folder, which no other clone has.
    found = _Diagnosis("nothing imports the index", remedy, cost=_COST_IN_A_FRESH_CLONE)
    source = _sign_of_another_way_in(repo, store)
    if source and not was_ever_imported(repo.history, store.index_path):
        cause = f"{found.cause} ({quoted(source)} tells of a copy or link in a home folder)"
        return found._replace(cause=cause, by_default="advice")
    return found


def _sign_of_another_way_in(repo: Repository, store: Store) -> str | None:
    """The guide, script or command by which people copy or link the store to the client's own."""
    readme = posixpath.join(store.path, "README.md")
    paths = [
        path
        for path in repo.snapshot.files
        if path == readme or (_MAY_SET_UP_MEMORY.search(path) and not is_inside(path, store.path))
    ]
    for path, raw in sorted(repo.snapshot.read_many(paths), key=lambda pair: pair[0]):
        text = raw.replace(b"\\", b"/") if isinstance(raw, bytes) else b""
        if b".claude/projects/" in text and (path == readme or store.path.encode() in text):
            return path
    return None


def _why_ignored(folder: str) -> str:
    if "$" in folder or "%" in folder:
        return "a value with a variable is ignored"
    if re.match(r"[A-Za-z]:[/\\]", folder):
        return "a path with a drive letter works only on the machine that has that folder"
    return "a relative value is ignored"
