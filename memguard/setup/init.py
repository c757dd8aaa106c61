"""Plans `memguard init`. In a repository that is set up, only what a flag asks for is shared."""

import json
from pathlib import Path
from typing import NamedTuple

from memguard.clients.claude.imports import introduction_of
from memguard.clients.claude.settings import SHARED
from memguard.display.quoting import counted, printable
from memguard.edit.add import NEW_INDEX
from memguard.errors import MemguardError
from memguard.git.scope import Scope
from memguard.markdown.document import Document, Splice
from memguard.memory.after_move import how_to_move_leftovers, leftovers
from memguard.memory.discovery import find_stores, is_conventional, is_for_memory, is_subagent
from memguard.memory.kinds.memory_bank import MEMORY_BANK
from memguard.memory.kinds.serena import SERENA
from memguard.memory.repository import Repository
from memguard.memory.settings import SETTINGS_FILE, Settings, load_settings
from memguard.memory.store import Store
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE, is_markdown
from memguard.rules.catalog import RULES
from memguard.setup import commit_hooks, everywhere, ignoring, loading, local_settings, workflow
from memguard.setup.agent_hooks import register_for_the_team, register_in_this_clone
from memguard.setup.changes import Changes
from memguard.setup.home_notes import waiting_at_home
from memguard.setup.merging import add_merge_driver
from memguard.setup.move import follow_a_pulled_move, plan_move
from memguard.setup.move_paths import Move
from memguard.setup.shell_commands import PATH_SETTING, script_outside_path
from memguard.setup.source import SourceChoice
from memguard.setup.store_choice import (
    everywhere_store,
    has_checks,
    has_workflow,
    how_to_get_a_store,
    is_checks_only,
    is_new_store_for_worktrees,
    plain_store,
    retires_its_store,
)


class InitOptions(NamedTuple):
    source: SourceChoice
    names_source: bool  # `--source` was typed
    checks_only: bool
    merge_driver: bool
    agent_hooks: bool
    everywhere: bool
    move: bool


def plan_init(scope: Scope, options: InitOptions) -> Changes:
    snapshot = scope.snapshot
    if snapshot.git is None:
        raise MemguardError(f"`init` needs a git repository: {scope.no_git}")
    changes = Changes(snapshot.git, snapshot)
    changes.main_checkout = local_settings.main_checkout(changes)
    settings = load_settings(snapshot, RULES)
    found = find_stores(snapshot, settings)
    asks_for_a_store = bool(scope.named) or options.everywhere
    if options.checks_only:
        _add_checks(changes, options, is_decided=False)
    elif not asks_for_a_store and is_checks_only(changes, found, options.source.source):
        _plan_without_a_store(changes, options, found)
    else:
        _plan_with_a_store(changes, options, Repository(scope, settings, found))
    _record_our_path(changes)
    if not options.checks_only:
        register_in_this_clone(changes)
        local_settings.tell_of_subfolders(changes)
    return changes


def _plan_without_a_store(changes: Changes, options: InitOptions, found: list[str]) -> None:
    """This clone's part, where the team has chosen the checks alone."""
    store = next((store for store in found if is_for_memory(store) and not is_subagent(store)), "")
    get_a_store = how_to_get_a_store(store)
    if options.merge_driver and not store:
        raise MemguardError(f"--merge-driver needs a store; {get_a_store} sets one up")
    _add_checks(changes, options, is_decided=True)
    add_merge_driver(changes, store or DEFAULT_STORE, found, options.merge_driver)
    if options.agent_hooks:
        register_for_the_team(changes)
    changes.remarks.append(f"This repository runs only the checks; {get_a_store} sets up a store.")


def _plan_with_a_store(changes: Changes, options: InitOptions, present: Repository) -> None:
    """`present` is about the stores as they are."""
    scope, settings, found = present.scope, present.settings, list(present.store_paths)
    wires_everywhere = options.everywhere
    if not (options.everywhere or scope.named) and is_new_store_for_worktrees(changes, found):
        wires_everywhere = True
        changes.remarks.append(
            "This repository uses worktrees, so the store is set up as with `--everywhere`."
        )
    if wires_everywhere:
        store, moved_from = everywhere_store(scope, settings, found, options.move)
    else:
        store, moved_from = plain_store(scope, settings, found)
    is_everywhere = wires_everywhere or (store == EVERYWHERE_STORE and everywhere.is_wired(changes))

    repo = Repository(scope, settings, [store])
    importer = _importer(repo, moved_from, is_everywhere)
    is_decided = _are_checks_decided(changes, options, importer, moved_from or store)
    is_set_up = bool(importer) and is_decided
    if not is_set_up:
        is_meant = bool(importer or scope.named)
        _mind_retirement(changes, Repository(scope, settings, [moved_from or store]), is_meant)
    if moved_from:
        plan_move(changes, present, Move(moved_from, store))
    if wires_everywhere or not is_set_up:
        _create(changes, store, found)
        if not found:
            _tell_of_other_memory(changes, repo, store)
        changes.needed = _wire(changes, store, importer, is_everywhere)
        if not moved_from:
            changes.needed += _untracked_part_of(repo.stores[0], changes)
    if options.agent_hooks:
        register_for_the_team(changes)
        ignoring.share(changes, store, [SHARED])
    if is_everywhere:
        _allow_saving(changes, options, is_set_up)
    elif local_settings.save_into(changes, store, is_set_up):
        _tell_of_new_notes(changes, store, of_home_notes="will no longer load")
    _add_checks(changes, options, is_decided)
    add_merge_driver(changes, store, found, options.merge_driver)
    if wires_everywhere and (changes.moves_the_index or not is_set_up):
        changes.remarks.append(
            "The client's own prompt still names the home folder: only the line "
            '"Save every note in …" tells the agent to save in the repository.'
        )


def _mind_retirement(changes: Changes, repo: Repository, is_meant: bool) -> None:
    """Refuse a store whose index says that it is retired, unless someone has asked for it."""
    [store] = repo.stores
    document = changes.read(store.index_path)  # The store lacks an index that git ignores.
    if not (document and retires_its_store(store.as_index(document))):
        return
    problem = f"{printable(store.index_path)} says that this store is retired"
    if not is_meant:
        raise MemguardError(
            f"{problem}, so nothing was done. To load it all the same, name it as DIR; for a new "
            "store, name another folder; for none, use --checks-only"
        )
    changes.remarks.append(f"{problem}, and the agent will read that. If it is in use, edit it.")


def _untracked_part_of(store: Store, changes: Changes) -> list[str]:
    """An index that git lacks needs its notes too. Any other new note is for its author to add."""
    if changes.snapshot.files.get(store.index_path) or store.index_path in changes.edits:
        return []
    if is_for_memory(store.path):
        return [store.path]
    return [store.index_path, *sorted(store.indexed & store.documents.keys())]


def _importer(repo: Repository, moved_from: str, is_everywhere: bool) -> str:
    """The file that imports the index in every clone, or ""."""
    if is_everywhere:
        before_the_move = moved_from and everywhere.importer_of(repo.snapshot, moved_from)
        return before_the_move or everywhere.importer_of(repo.snapshot, EVERYWHERE_STORE)
    wiring = repo.wiring(repo.stores[0])
    is_a_symlink_to_it = repo.snapshot.resolve(wiring.source) == repo.stores[0].index_path
    return wiring.source if wiring.is_committed and not is_a_symlink_to_it else ""


def _are_checks_decided(changes: Changes, options: InitOptions, importer: str, store: str) -> bool:
    """Whether someone has already decided how this repository runs memguard."""
    if has_checks(changes, options.source.source):
        return True
    # For another tool's hooks, `init` only prints lines, so its own words are all that it leaves.
    has_our_words = importer and introduction_of(store) in " ".join(changes.text(importer).split())
    return bool(has_our_words and commit_hooks.other_manager(changes))


def _create(changes: Changes, store: str, found: list[str]) -> None:
    """Give the store an index, and name it in the settings if it would not be found."""
    index = f"{store}/MEMORY.md"
    if changes.read(index) is None:
        changes.write(index, NEW_INDEX, "is the index")
    settings = _settings_with_edits(changes)
    if store in (*found, *settings.stores) or (is_conventional(store) and not settings.stores):
        return
    if settings.stores or "tool.memguard" in changes.text("pyproject.toml"):
        changes.tasks.append(
            f"Add {store} to memguard's `stores` setting, or the hooks will miss it."
        )
        return
    document = changes.read(SETTINGS_FILE) or Document(SETTINGS_FILE, b"")
    listed = json.dumps([*found, store], ensure_ascii=False)  # This is valid TOML too.
    content = document.spliced([Splice(0, 0, [f"stores = {listed}"])])
    changes.write(SETTINGS_FILE, content, "names the store")


def _settings_with_edits(changes: Changes) -> Settings:
    contents = {path: edit.after for path, edit in changes.edits.items()}
    return load_settings(changes.snapshot.overlaid(contents), RULES)


def _wire(changes: Changes, store: str, importer: str, is_everywhere: bool) -> list[str]:
    """Have the client load the store. Returns the instruction files that do that."""
    if is_everywhere:
        needed = everywhere.wire(changes, importer)
    else:
        target = importer or loading.instruction_file(changes)
        loading.instruct(changes, store, target, bool(importer))
        needed = [target]
    ignoring.share(changes, store, [f"{store}/MEMORY.md", *needed])
    return [path for path in needed if not changes.snapshot.files.get(path)]


def _allow_saving(changes: Changes, options: InitOptions, is_set_up: bool) -> None:
    former_store = local_settings.former_store(changes)
    if options.everywhere:
        local_settings.forget_memory_folder(changes, SHARED)
    local_settings.tell_of_shared_memory_folder(changes)
    if local_settings.allow_saving(changes, is_set_up):
        _tell_of_new_notes(changes, EVERYWHERE_STORE, of_home_notes="no teammate gets")
    if not changes.move:
        for folder in dict.fromkeys(filter(None, [former_store, DEFAULT_STORE])):
            follow_a_pulled_move(changes, Move(folder, EVERYWHERE_STORE))
            _tell_of_leftovers(changes, folder)


def _add_checks(changes: Changes, options: InitOptions, is_decided: bool) -> None:
    """The hooks and the workflow. Once a team has decided on them, only `--source` adds one."""
    source = options.source.source
    if options.names_source or not is_decided:
        if not commit_hooks.has_hooks(changes):
            changes.remarks.append(options.source.explanation)
        elif source and options.names_source:
            commit_hooks.take_hooks_from(changes, source)
        commit_hooks.add_hooks(changes, source)
        if not workflow.has_action(changes, source):
            workflow.add_workflow(changes, source)
    elif source and source.action and not has_workflow(changes, source):
        workflow.offer_workflow(changes, source)
    commit_hooks.activate_hooks(changes)


def _record_our_path(changes: Changes) -> None:
    script = script_outside_path()
    # Every checkout shares the setting, and a linked worktree's own environment will go.
    will_go = changes.main_checkout and Path(script).is_relative_to(changes.git.root)
    if script and not (will_go and changes.git.setting(PATH_SETTING)):
        changes.set_git(PATH_SETTING, script)


def _tell_of_other_memory(changes: Changes, repo: Repository, store: str) -> None:
    """A team that keeps its notes elsewhere may have wanted only the hooks."""
    if any(kind in (SERENA, MEMORY_BANK) for kind in repo.other_kinds.values()):
        changes.remarks.append(
            f"This repository has Serena's memories or a memory bank, and {store} is a second "
            "place for notes. memguard checks the first without it: for that, use "
            "`memguard init --checks-only` instead."
        )


def _tell_of_new_notes(changes: Changes, store: str, of_home_notes: str) -> None:
    changes.remarks.append(
        f"New notes now land in {store}/, personal ones too: read them before you commit them."
    )
    waiting = waiting_at_home(changes.snapshot, changes.move.old if changes.move else store)
    if waiting:
        changes.remarks.append(
            f"Your home folder has {counted(waiting, 'note')} for this repository, which "
            f"{of_home_notes}. `memguard import` copies them in."
        )


def _tell_of_leftovers(changes: Changes, folder: str) -> None:
    if names := leftovers(changes.snapshot, folder):
        what = counted(len(names), "note" if all(map(is_markdown, names)) else "file")
        changes.tasks.append(
            f"{printable(folder)} still has {what}, which no agent will find there. "
            f"{how_to_move_leftovers(folder)}."
        )
