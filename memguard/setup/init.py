"""Plans `memguard init`. In a repository that is set up, only this clone's part is left to do."""

import json
import posixpath
import textwrap
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.clients.claude.settings import SHARED
from memguard.display.quoting import counted
from memguard.fixes.add import NEW_INDEX
from memguard.markdown.document import Document, Splice
from memguard.memory.discovery import (
    DEFAULT_STORE,
    find_stores,
    guessed_stores,
    holds_another_kind,
    is_conventional,
    main_store,
)
from memguard.memory.facts import Facts
from memguard.memory.kinds.catalog import kinds_by_name
from memguard.memory.kinds.memory_bank import MEMORY_BANK
from memguard.memory.kinds.serena import SERENA
from memguard.memory.settings import SETTINGS_FILE, Settings, load_settings
from memguard.repo.git import split_paths
from memguard.repo.scope import Scope, refuse_files
from memguard.rules.catalog import RULES
from memguard.setup import commit_hooks, ignoring, loading
from memguard.setup.agent_hooks import register_agent_hooks
from memguard.setup.changes import Changes
from memguard.setup.home_notes import waiting_at_home
from memguard.setup.source import (
    PATH_SETTING,
    Source,
    SourceChoice,
    merge_driver,
    script_outside_path,
)

_WORKFLOW_FILE = ".github/workflows/memguard.yml"
_WORKFLOW = """\
name: memguard
on: pull_request
permissions: {{}}
jobs:
  memory:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: {action}
"""


class Wishes(NamedTuple):
    source: SourceChoice
    merge_driver: bool
    agent_hooks: bool


def plan_init(scope: Scope, wishes: Wishes) -> Changes:
    snapshot = scope.snapshot
    if snapshot.git is None:
        raise MemguardError(f"`init` needs a git repository: {scope.no_git}")
    changes = Changes(snapshot.git, snapshot)
    settings = load_settings(snapshot, RULES)
    found = find_stores(snapshot, settings)
    store = _choose_store(scope, settings, found)
    facts = Facts(scope, settings, [store])
    wiring = facts.wiring(facts.stores[0])
    importer = wiring.source if wiring.is_committed else ""
    is_set_up = bool(importer) and (commit_hooks.has_hooks(changes) or _has_workflow(changes))
    if not is_set_up:
        _create(changes, store, found, settings)
        if not found:
            _tell_of_other_memory(changes, facts, store)
        instructions = loading.instruct(changes, store, importer)
        ignoring.share(changes, store, [f"{store}/MEMORY.md", instructions])
    if wishes.agent_hooks:
        register_agent_hooks(changes)
        ignoring.share(changes, store, [SHARED])
    if loading.save_here(changes, store):
        _tell_of_new_notes(changes, facts, store)
    ignoring.keep_local(changes, is_set_up)
    if not (is_set_up or commit_hooks.has_hooks(changes)):
        changes.remarks.append(wishes.source.explanation)
    commit_hooks.add_hooks(changes, wishes.source.source, is_set_up)
    if not (is_set_up or _has_workflow(changes)):
        _add_workflow(changes, wishes.source.source)
    _add_merge_driver(changes, store, wishes.merge_driver)
    if script := script_outside_path():
        changes.set_git(PATH_SETTING, script)
    return changes


def _choose_store(scope: Scope, settings: Settings, found: list[str]) -> str:
    refuse_files(scope)
    guessed = guessed_stores(scope.snapshot, settings)
    store = scope.named[0] if scope.named else main_store(found, "as DIR", guessed)
    if store is None:
        return DEFAULT_STORE
    if not store or store.split("/")[0] == ".git":
        raise MemguardError(f"name a folder for the notes alone, such as {DEFAULT_STORE}")
    if store not in found and not is_conventional(store):
        _refuse_another_kind(scope, store)
    return store


def _refuse_another_kind(scope: Scope, folder: str) -> None:
    if kinds_by_name([f"{folder}/MEMORY.md"]) or holds_another_kind(scope.snapshot, folder):
        raise MemguardError(
            f"{folder} is for memory of another kind, which needs no index and is checked as it "
            f"is; for a store, name a folder of its own, such as {DEFAULT_STORE}"
        )


def _tell_of_other_memory(changes: Changes, facts: Facts, store: str) -> None:
    """A team that keeps its notes elsewhere may have wanted only the hooks."""
    if any(kind in (SERENA, MEMORY_BANK) for kind in facts.other_kinds.values()):
        changes.remarks.append(
            f"This repository has Serena's memories or a memory bank, and {store} is a second "
            "place for notes. memguard checks the first without it: for that, keep only the "
            "hooks and the workflow."
        )


def _create(changes: Changes, store: str, found: list[str], settings: Settings) -> None:
    """Give the store an index, and name it in the settings if it would not be found."""
    index = f"{store}/MEMORY.md"
    if changes.read(index) is None:
        changes.write(index, NEW_INDEX, "is the index")
    if store in found or (is_conventional(store) and not settings.stores):
        return
    if settings.stores or "tool.memguard" in changes.text("pyproject.toml"):
        changes.remarks.append(
            f"Add {store} to memguard's `stores` setting, or the hooks will miss it."
        )
        return
    document = changes.read(SETTINGS_FILE) or Document(SETTINGS_FILE, b"")
    listed = json.dumps([*found, store], ensure_ascii=False)  # This is valid TOML too.
    content = document.spliced([Splice(0, 0, [f"stores = {listed}"])])
    changes.write(SETTINGS_FILE, content, "names the store")


def _tell_of_new_notes(changes: Changes, facts: Facts, store: str) -> None:
    changes.remarks.append(
        f"New notes now land in {store}/, personal ones too: read them before you commit them."
    )
    if waiting := waiting_at_home(facts.snapshot, store):
        changes.remarks.append(
            f"Your home folder has {counted(waiting, 'note')} for this repository, which will no "
            "longer load. `memguard import` copies them in."
        )


def _has_workflow(changes: Changes) -> bool:
    workflows = (path for path in changes.snapshot.files if path.startswith(".github/workflows/"))
    return any(changes.names(path, "memguard") for path in workflows)


def _add_workflow(changes: Changes, source: Source | None) -> None:
    if source and source.action and changes.read(_WORKFLOW_FILE) is None:
        workflow = _WORKFLOW.format(action=source.action)
        changes.write(_WORKFLOW_FILE, workflow.encode(), "comments on pull requests")
        return
    workflow = textwrap.indent(_WORKFLOW.format(action="OWNER/memguard@REF"), "    ")
    changes.remarks.append(
        f"For comments on pull requests, save this as {_WORKFLOW_FILE}, with memguard's address "
        f"in its last line:\n\n{workflow}"
    )


def _add_merge_driver(changes: Changes, store: str, is_asked: bool) -> None:
    is_named = changes.names(".gitattributes", "merge=memguard")
    if is_asked and not (is_named and _has_merge_driver(changes, store)):
        pattern = posixpath.join(store.replace(" ", "[[:space:]]"), "MEMORY*.md")
        changes.append(".gitattributes", [f"{pattern} merge=memguard"], "merges the index by entry")
    if is_asked or is_named:
        # A driver with a name and no command stops every merge, so the command comes first.
        changes.set_git("merge.memguard.driver", merge_driver())
        changes.set_git("merge.memguard.name", "memguard: merge a memory index entry by entry")


def _has_merge_driver(changes: Changes, store: str) -> bool:
    """The line that `.gitattributes` has may be for another store."""
    answer = changes.git.run("check-attr", "-z", "merge", "--", f"{store}/MEMORY.md")
    _, _, driver = split_paths(answer)
    return driver == "memguard"
