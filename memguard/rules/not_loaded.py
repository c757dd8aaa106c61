"""A committed store loads nothing until it is wired up."""

import posixpath
import re
from collections.abc import Iterator

from memguard.basics.findings import Finding, Severity
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.imports import IMPORT_HOPS, import_line
from memguard.clients.claude.instructions import importer_among, instruction_files, reader
from memguard.clients.claude.wiring import agent_file
from memguard.display.quoting import quoted
from memguard.memory.facts import Facts, Focus
from memguard.memory.store import Store

_COST = "the agent starts without this memory"


def not_loaded(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        if store.index and facts.wiring(store).kind == "none":
            why, remedy, at_most = (_for_subagent if store.is_subagent else _for_main)(facts, store)
            yield Finding(store.index_path, None, f"{why}, so {_COST}", remedy, at_most=at_most)


def _for_subagent(facts: Facts, store: Store) -> tuple[str, str, Severity]:
    project, _, name = store.path.rpartition("/agent-memory")
    agent = agent_file(facts.snapshot, store.path)
    if agent and agent.memory:
        why = f"{quoted(agent.path)} has {quoted('memory: ' + agent.memory)}"
        if agent.memory == store.subagent_scope:
            return "`autoMemoryEnabled` is false", "take that setting out", "error"
        return why, f"change it to `memory: {store.subagent_scope}`", "error"
    line = f"`memory: {store.subagent_scope}`"
    if agent:
        return f"{quoted(agent.path)} has no {line}", f"add {line} to its front matter", "error"
    # A plugin or someone's home folder may define the subagent.
    wanted = quoted(f"{project}/agents/{posixpath.basename(name)}.md")
    remedy = f"give {wanted} the line {line}, or delete the folder if that subagent is gone"
    return "no subagent of this name is defined here", remedy, "error"


def _for_main(facts: Facts, store: Store) -> tuple[str, str, Severity]:
    snapshot, read = facts.snapshot, reader(facts.snapshot, local=True)
    line = quoted(import_line(store.index_path))
    remedy = f"add the line {line} to CLAUDE.md, or run `memguard init`"
    settings = client_settings.effective(snapshot)
    folder = settings.get("autoMemoryDirectory")
    texts = {one.path: one.text for one in filter(None, map(read, instruction_files(snapshot)))}
    if importer_among(snapshot, store.path, ["AGENTS.md"], read):
        why = "AGENTS.md imports the index, but CLAUDE.md hides AGENTS.md"
        return why, "add the line `@AGENTS.md` to CLAUDE.md", "error"
    if importer_among(snapshot, store.path, list(texts), read, hops=IMPORT_HOPS * 3):
        return f"the import is more than {IMPORT_HOPS} files deep", remedy, "error"
    if settings.get("autoMemoryEnabled") is False:
        return "`autoMemoryEnabled` is false and nothing imports the index", remedy, "error"
    if isinstance(folder, str) and not client_settings.is_usable(folder):
        kind = "a value with a variable" if "$" in folder or "%" in folder else "a relative value"
        why = f"`autoMemoryDirectory` is {quoted(folder)}, and {kind} is ignored"
        return why, remedy, "error"
    for path, text in texts.items():
        if re.search(r"(?<!\w)@[^\s@]*MEMORY\.md", text):
            why = (
                f"the import in {quoted(path)} has no effect: it is in code or a comment, or its "
                "path does not lead here from that file"
            )
            return why, remedy, "error"
    if isinstance(folder, str):
        return "`autoMemoryDirectory` names another folder", remedy, "error"
    for path, text in texts.items():
        if store.path and (store.path + "/" in text or ("/" in store.path and store.path in text)):
            return f"{quoted(path)} only mentions the store", remedy, "advice"
    return "nothing imports the index", remedy, "error"
