"""Plans `memguard init`. In a repository that is set up, only what a flag asks for is shared."""

import json
from pathlib import Path
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.basics.places import DEFAULT_STORE, EVERYWHERE_STORE, is_markdown
from memguard.clients.claude.imports import introduction_of
from memguard.clients.claude.settings import SHARED
from memguard.display.quoting import counted, printable
from memguard.fixes.add import NEW_INDEX
from memguard.markdown.document import Document, Splice
from memguard.memory.after_move import how_to_move_leftovers, leftovers
from memguard.memory.discovery import find_stores, is_conventional, is_for_memory
from memguard.memory.facts import Facts
from memguard.memory.kinds.memory_bank import MEMORY_BANK
from memguard.memory.kinds.serena import SERENA
from memguard.memory.settings import SETTINGS_FILE, Settings, load_settings
from memguard.repo.scope import Scope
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
from memguard.setup.store_choice import everywhere_store, how_to_go_everywhere, plain_store


class Wishes(NamedTuple):
    source: SourceChoice
    names_source: bool  # `--source` was typed
    merge_driver: bool
    agent_hooks: bool
    everywhere: bool
    move: bool


def plan_init(scope: Scope, wishes: Wishes) -> Changes:
    snapshot = scope.snapshot
    if snapshot.git is None:
        raise MemguardError(f"`init` needs a git repository: {scope.no_git}")
    changes = Changes(snapshot.git, snapshot)
    changes.main_checkout = local_settings.main_checkout(changes)
    settings = load_settings(snapshot, RULES)
    found = find_stores(snapshot, settings)
    if wishes.everywhere:
        store, moved_from = everywhere_store(scope, settings, found, wishes.move)
    else:
        store, moved_from = plain_store(scope, settings, found)
    is_everywhere = wishes.everywhere or (
        store == EVERYWHERE_STORE and everywhere.is_wired(changes)
    )

    facts = Facts(scope, settings, [store])
    importer = _importer(facts, moved_from, is_everywhere)
    is_set_up = bool(importer) and _has_checks(changes, wishes, importer, moved_from or store)
    if moved_from:
        plan_move(changes, Facts(scope, settings, found), Move(moved_from, store))
    if wishes.everywhere or not is_set_up:
        _create(changes, store, found)
        if not found:
            _tell_of_other_memory(changes, facts, store)
        _wire(changes, store, importer, is_everywhere)
    register_for_the_team(changes, wishes.agent_hooks)
    if wishes.agent_hooks:
        ignoring.share(changes, store, [SHARED])
    if is_everywhere:
        _allow_saving(changes, wishes, is_set_up)
    elif local_settings.save_into(changes, store, is_set_up):
        _tell_of_new_notes(changes, store, of_home_notes="will no longer load")
    _add_checks(changes, wishes, is_set_up)
    add_merge_driver(changes, store, found, wishes.merge_driver)
    _record_our_path(changes)
    register_in_this_clone(changes)
    local_settings.tell_of_subfolders(changes)
    _tell_of_the_other_wiring(changes, store, is_everywhere, is_set_up)
    return changes


def _importer(facts: Facts, moved_from: str, is_everywhere: bool) -> str:
    """The file that imports the index in every clone, or ""."""
    if is_everywhere:
        before_the_move = moved_from and everywhere.importer_of(facts.snapshot, moved_from)
        return before_the_move or everywhere.importer_of(facts.snapshot, EVERYWHERE_STORE)
    wiring = facts.wiring(facts.stores[0])
    is_a_symlink_to_it = facts.snapshot.resolve(wiring.source) == facts.stores[0].index_path
    return wiring.source if wiring.is_committed and not is_a_symlink_to_it else ""


def _has_checks(changes: Changes, wishes: Wishes, importer: str, store: str) -> bool:
    """Whether someone has already decided how this repository runs memguard."""
    if commit_hooks.has_hooks(changes) or _has_workflow(changes, wishes):
        return True
    # For another tool's hooks, `init` only prints lines, so its own words are all that it leaves.
    has_our_words = introduction_of(store) in " ".join(changes.text(importer).split())
    return has_our_words and bool(commit_hooks.other_manager(changes))


def _has_workflow(changes: Changes, wishes: Wishes) -> bool:
    return workflow.has_action(changes, wishes.source.source) or workflow.runs_the_command(changes)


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


def _wire(changes: Changes, store: str, importer: str, is_everywhere: bool) -> None:
    if is_everywhere:
        needed = everywhere.wire(changes, importer)
    else:
        target = importer or loading.instruction_file(changes)
        loading.instruct(changes, store, target, bool(importer))
        needed = [target]
    ignoring.share(changes, store, [f"{store}/MEMORY.md", *needed])


def _allow_saving(changes: Changes, wishes: Wishes, is_set_up: bool) -> None:
    former_store = local_settings.former_store(changes)
    if wishes.everywhere:
        local_settings.forget_memory_folder(changes, SHARED)
    local_settings.tell_of_shared_memory_folder(changes)
    if local_settings.allow_saving(changes, is_set_up):
        _tell_of_new_notes(changes, EVERYWHERE_STORE, of_home_notes="no teammate gets")
    if not changes.move:
        for folder in dict.fromkeys(filter(None, [former_store, DEFAULT_STORE])):
            follow_a_pulled_move(changes, Move(folder, EVERYWHERE_STORE))
            _tell_of_leftovers(changes, folder)


def _add_checks(changes: Changes, wishes: Wishes, is_set_up: bool) -> None:
    """The hooks and the workflow, each by what the repository has of it."""
    source = wishes.source.source
    if wishes.names_source or not is_set_up:
        if not commit_hooks.has_hooks(changes):
            changes.remarks.append(wishes.source.explanation)
        elif source and wishes.names_source:
            commit_hooks.take_hooks_from(changes, source)
        commit_hooks.add_hooks(changes, source)
        if not workflow.has_action(changes, source):
            workflow.add_workflow(changes, source)
    elif source and source.action and not _has_workflow(changes, wishes):
        workflow.offer_workflow(changes, source)
    commit_hooks.activate_hooks(changes)


def _record_our_path(changes: Changes) -> None:
    script = script_outside_path()
    # Every checkout shares the setting, and a linked worktree's own environment will go.
    will_go = changes.main_checkout and Path(script).is_relative_to(changes.git.root)
    if script and not (will_go and changes.git.setting(PATH_SETTING)):
        changes.set_git(PATH_SETTING, script)


def _tell_of_other_memory(changes: Changes, facts: Facts, store: str) -> None:
    """A team that keeps its notes elsewhere may have wanted only the hooks."""
    if any(kind in (SERENA, MEMORY_BANK) for kind in facts.other_kinds.values()):
        changes.remarks.append(
            f"This repository has Serena's memories or a memory bank, and {store} is a second "
            "place for notes. memguard checks the first without it: for that, keep only the "
            "hooks and the workflow."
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


def _tell_of_the_other_wiring(
    changes: Changes, store: str, is_everywhere: bool, is_set_up: bool
) -> None:
    """Only whoever makes the choice for the team hears of it."""
    if is_everywhere and (changes.moves_the_index or (changes.edits and not is_set_up)):
        changes.remarks.append(
            "This set-up also works in worktrees, subfolders and fresh clones. Its price is that "
            "the client's own prompt\nstill names the home folder: only the line \"Save every note "
            'in …" tells the agent to save in the repository.'
        )
    elif changes.edits and not (is_set_up or is_everywhere) and is_for_memory(store):
        changes.remarks.append(
            "This set-up is for an agent that starts in this checkout. If you use worktrees, or "
            f"teammates may skip `init`,\n{how_to_go_everywhere(store)} is better: it keeps the "
            f"store in {EVERYWHERE_STORE}, where every checkout can save."
        )
