"""Plans `memguard init`. In a repository that is set up, only what a flag asks for is shared."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from memguard.clients.claude.settings import SHARED
from memguard.clients.claude.stores import find_loading, introduction_of
from memguard.display.quoting import counted, memguard_command, printable, quoted
from memguard.edit.index.add import NEW_INDEX
from memguard.errors import MemguardError
from memguard.git.scope import Scope, refuse_files
from memguard.markdown.document import Document, Splice
from memguard.memory.after_move import how_to_move_leftovers, leftovers
from memguard.memory.discovery import (
    find_stores,
    guessed_stores,
    has_index_link,
    holds_another_kind,
    is_conventional,
    is_for_memory,
    is_subagent,
    main_store,
)
from memguard.memory.index import Index
from memguard.memory.kinds import MEMORY_BANK, SERENA, kinds_by_name
from memguard.memory.repository import Repository
from memguard.memory.retired import is_retired_note
from memguard.memory.settings import SETTINGS_FILE, Settings, load_settings
from memguard.memory.store import Store
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE, USUAL_STORES, is_markdown
from memguard.rules.catalog import RULES
from memguard.setup import (
    agent_hook,
    client_settings,
    git_hooks,
    ignoring,
    installed,
    instructions,
    move,
    workflow,
)
from memguard.setup.home_notes import waiting_at_home
from memguard.setup.installed import Checkout, store_importers
from memguard.setup.plan import SetupPlan
from memguard.setup.source import SourceChoice

_RETIRES_THE_STORE = re.compile(
    r"\bthis (?:\w+ )?(?:folder|directory|store|memory|index|file) (?:is|was|has been) (?:now )?"
    r"(?:deprecated|retired|obsolete|archived|superseded|no longer)\b",
    re.IGNORECASE,
)


class InitOptions(NamedTuple):
    source: SourceChoice
    names_source: bool  # `--source` was typed
    checks_only: bool
    merge_driver: bool
    agent_hooks: bool
    everywhere: bool
    move: bool

    @property
    def fork(self) -> str:
        """The source's `owner/name`, by which a workflow may name a renamed copy of the Action."""
        return self.source.source.action.partition("@")[0] if self.source.source else ""


def plan_init(scope: Scope, options: InitOptions) -> SetupPlan:
    """Returns all that `init` is to do. Raises MemguardError for what it refuses."""
    snapshot = scope.snapshot
    if snapshot.git is None:
        raise MemguardError(f"`init` needs a git repository: {scope.no_git}")
    plan = SetupPlan(snapshot.git, snapshot)
    plan.main_checkout = client_settings.plan_for_main_checkout(plan)
    settings = load_settings(snapshot, RULES)
    found = find_stores(snapshot, settings)
    git_hooks.record_our_path(plan)
    if options.checks_only:
        _add_checks(plan, options, is_decided=False)
        return plan
    repo = Repository(scope, settings, found)
    is_checks_only = installed.is_checks_only(plan, found, options.fork)
    if is_checks_only and not (scope.named or options.everywhere):
        _plan_without_a_store(plan, options, found)
    else:
        _plan_with_a_store(plan, options, repo, is_checks_only)
    if options.agent_hooks:
        agent_hook.register_for_the_team(plan)
        ignoring.share(plan, "", [SHARED])
    agent_hook.register_in_this_clone(plan)
    ignoring.exclude_local_settings(plan.settings_owner)
    return plan


def _plan_without_a_store(plan: SetupPlan, options: InitOptions, found: list[str]) -> None:
    """Plans this clone's part, where the team has chosen the checks alone."""
    store = next((store for store in found if is_for_memory(store) and not is_subagent(store)), "")
    get_a_store = how_to_get_a_store(store)
    if options.merge_driver and not store:
        raise MemguardError(f"--merge-driver needs a store; {get_a_store} sets one up")
    _add_checks(plan, options, is_decided=True)
    git_hooks.add_merge_driver(plan, store or DEFAULT_STORE, found, options.merge_driver)
    plan.remarks.append(
        f"This repository runs only the checks; {get_a_store} has the agent save notes in it."
    )


def _plan_with_a_store(
    plan: SetupPlan, options: InitOptions, present: Repository, is_checks_only: bool
) -> None:
    """Plans the store and the checks. `present` has the stores as they are."""
    scope, settings, found = present.scope, present.settings, list(present.store_paths)
    goes_everywhere, has_chosen = options.everywhere, options.everywhere or scope.named
    if not has_chosen and _is_new_store_for_worktrees(plan, found):
        goes_everywhere = True
        plan.remarks.append(
            "This repository uses worktrees, so the store is set up as with `--everywhere`."
        )
    if goes_everywhere:
        store = EVERYWHERE_STORE
        moved_from = _store_to_move(scope, settings, found, options.move)
    else:
        store, moved_from = _named_or_main(scope, settings, found) or DEFAULT_STORE, ""
    is_everywhere = goes_everywhere or (
        store == EVERYWHERE_STORE and instructions.is_everywhere(plan)
    )

    repo = Repository(scope, settings, [store])
    importer = _importer(repo, moved_from, is_everywhere)
    is_decided = _are_checks_decided(plan, options, importer, moved_from or store)
    is_set_up = bool(importer) and is_decided and not is_checks_only
    if not is_set_up:
        is_meant = bool(importer or scope.named)
        _mind_retirement(plan, Repository(scope, settings, [moved_from or store]), is_meant)
    if moved_from:
        move.plan_move(plan, present, moved_from, store)
    if goes_everywhere or not is_set_up:
        _set_up_store(plan, repo, found, importer, is_everywhere)
    if is_everywhere:
        _save_everywhere(plan, options)
    elif client_settings.save_into(plan, store):
        _tell_of_new_notes(plan, store, of_home_notes="will no longer load")
    _add_checks(plan, options, is_decided)
    git_hooks.add_merge_driver(plan, store, found, options.merge_driver)
    if goes_everywhere and (plan.moves_the_index or not is_set_up):
        plan.remarks.append(
            "The client's own prompt still names the home folder: only the line "
            '"Save every note in …" tells the agent to save in the repository.'
        )


def _importer(repo: Repository, moved_from: str, is_everywhere: bool) -> str:
    """The file that imports the index in every clone, or ""."""
    snapshot, [store] = repo.snapshot, repo.stores
    if is_everywhere:
        before_the_move = moved_from and instructions.importer_of(snapshot, moved_from)
        return before_the_move or instructions.importer_of(snapshot, EVERYWHERE_STORE)
    loading = find_loading(snapshot, store.path)
    is_a_symlink_to_it = snapshot.resolve(loading.source) == store.index_path
    return loading.source if loading.is_committed and not is_a_symlink_to_it else ""


def _are_checks_decided(plan: SetupPlan, options: InitOptions, importer: str, store: str) -> bool:
    """Whether someone has already decided how this repository runs memguard."""
    if installed.has_checks(plan, options.fork):
        return True
    # For another tool's hooks, `init` only prints lines, so its own words are all that it leaves.
    has_our_words = importer and introduction_of(store) in " ".join(plan.text(importer).split())
    return bool(has_our_words and installed.other_hook_runner(plan))


def _mind_retirement(plan: SetupPlan, repo: Repository, is_meant: bool) -> None:
    """Refuses a store whose index says that it is retired, unless someone has asked for it."""
    [store] = repo.stores
    document = plan.read(store.index_path)  # The store lacks an index that git ignores.
    if not (document and _retires_its_store(store.as_index(document))):
        return
    problem = f"{printable(store.index_path)} says that this store is retired"
    if not is_meant:
        raise MemguardError(
            f"{problem}, so nothing was done. To load it all the same, name it as DIR; for a new "
            "store, name another folder; for none, use --checks-only"
        )
    plan.remarks.append(f"{problem}, and the agent will read that. If it is in use, edit it.")


def _set_up_store(
    plan: SetupPlan, repo: Repository, found: list[str], importer: str, is_everywhere: bool
) -> None:
    """Plans the part that all clones share: the index, its import, and that git sees both."""
    [store] = repo.stores
    if plan.read(store.index_path) is None:
        plan.write(store.index_path, NEW_INDEX, "is the index")
    _name_in_settings(plan, store.path, found)
    if not found and any(kind in (SERENA, MEMORY_BANK) for kind in repo.other_kinds.values()):
        plan.remarks.append(
            f"This repository has Serena's memories or a memory bank, and {store.path} is a second "
            "place for notes. memguard checks the first without it: for that, use "
            "`memguard init --checks-only` instead."
        )
    if is_everywhere:
        needed = instructions.load_everywhere(plan, importer)
    else:
        needed = instructions.load_store(plan, store.path, importer)
    ignoring.share(plan, store.path, needed)
    plan.to_add = [path for path in needed if not plan.is_tracked(path)]
    if not (plan.move or plan.to_force):
        plan.to_add += _untracked_part_of(store, plan)


def _name_in_settings(plan: SetupPlan, store: str, found: list[str]) -> None:
    """Names the store in memguard's settings if it would not be found otherwise."""
    settings = load_settings(plan.edited_snapshot(), RULES)
    if store in (*found, *settings.stores) or (is_conventional(store) and not settings.stores):
        return
    if settings.stores or "tool.memguard" in plan.text("pyproject.toml"):
        plan.tasks.append(f"Add {store} to memguard's `stores` setting, or the hooks will miss it.")
        return
    document = plan.read(SETTINGS_FILE) or Document(SETTINGS_FILE, b"")
    listed = json.dumps([*found, store], ensure_ascii=False)  # This is valid TOML too.
    content = document.spliced([Splice(0, 0, [f"stores = {listed}"])])
    plan.write(SETTINGS_FILE, content, "names the store")


def _untracked_part_of(store: Store, plan: SetupPlan) -> list[str]:
    """An index that git lacks, with its notes. Any other new note is for its author to add."""
    if plan.is_tracked(store.index_path) or store.index_path in plan.edits:
        return []
    if is_for_memory(store.path):
        return [store.path]
    return [store.index_path, *sorted(store.indexed & store.documents.keys())]


def _save_everywhere(plan: SetupPlan, options: InitOptions) -> None:
    """Plans this clone's part of `--everywhere`, also after it has pulled a move."""
    former_store = client_settings.former_store(plan)
    if client_settings.save_everywhere(plan, may_edit_shared=options.everywhere):
        _tell_of_new_notes(plan, EVERYWHERE_STORE, of_home_notes="no teammate gets")
    if plan.move:
        return
    for folder in dict.fromkeys(filter(None, [former_store, DEFAULT_STORE])):
        move.follow_a_pulled_move(plan, folder, EVERYWHERE_STORE)
        if names := leftovers(plan.snapshot, folder):
            what = counted(len(names), "note" if all(map(is_markdown, names)) else "file")
            plan.tasks.append(
                f"{printable(folder)} still has {what}, which no agent will find there. "
                f"{how_to_move_leftovers(folder)}."
            )


def _add_checks(plan: SetupPlan, options: InitOptions, is_decided: bool) -> None:
    """Plans the hook and the workflow. Once a team has decided, only `--source` adds one."""
    source, has_action = options.source.source, installed.has_action(plan, options.fork)
    if options.names_source or not is_decided:
        if not installed.has_commit_hook(plan):
            plan.remarks.append(options.source.explanation)
        elif source and options.names_source:
            git_hooks.take_hooks_from(plan, source)
        git_hooks.add_hook(plan, source)
        if not has_action:
            workflow.add_workflow(plan, source)
    git_hooks.activate_hook(plan)


def _tell_of_new_notes(plan: SetupPlan, store: str, of_home_notes: str) -> None:
    plan.remarks.append(
        f"New notes now land in {store}/, personal ones too: read them before you commit them."
    )
    if waiting := waiting_at_home(plan.snapshot, plan.move.old if plan.move else store):
        plan.remarks.append(
            f"Your home folder has {counted(waiting, 'note')} for this repository, which "
            f"{of_home_notes}. `memguard import` copies them in."
        )


def how_to_get_a_store(store: str | None) -> str:
    """The step from the checks alone to a store, which is the default one if there is none."""
    return memguard_command("init", store or DEFAULT_STORE)


def _is_new_store_for_worktrees(checkout: Checkout, found: Sequence[str]) -> bool:
    """Whether the repository uses worktrees, and no checkout has a store that must move."""
    snapshot, checkouts = checkout.snapshot, checkout.git.worktrees()
    if len(checkouts) < 2 and ".worktreeinclude" not in snapshot.files:
        return False
    is_loaded = has_index_link(snapshot) or store_importers(snapshot, [*found, *USUAL_STORES])
    if is_loaded or not all(map(is_subagent, found)):
        return False
    return not any(os.path.exists(f"{root}/{DEFAULT_STORE}/MEMORY.md") for root in checkouts)


def _retires_its_store(index: Index) -> bool:
    """Whether an index says, above its entries, that the whole store is no longer in use."""
    outline, document = index.outline, index.document
    if index.has_retired_title or (document.front_matter and is_retired_note(document)):
        return True
    if outline.root in index.banners or outline.title in index.banners:
        return True
    opening = document.lines[: index.entries[0].line - 1] if index.entries else document.lines
    return _RETIRES_THE_STORE.search(" ".join(opening).replace("*", "")) is not None


def _store_to_move(scope: Scope, settings: Settings, found: list[str], may_move: bool) -> str:
    """The store that `--everywhere` moves to its own folder, or "". An unasked move is refused."""
    # Discovery misses a store that git ignores, and a new one would split the notes.
    usual = (EVERYWHERE_STORE, DEFAULT_STORE)
    on_disk = (store for store in usual if scope.snapshot.is_taken_on_disk(f"{store}/MEMORY.md"))
    present = _named_or_main(scope, settings, found) or next(on_disk, "")
    takes_leftovers = present == EVERYWHERE_STORE and may_move and not scope.named
    if takes_leftovers and leftovers(scope.snapshot, DEFAULT_STORE):
        return DEFAULT_STORE  # A move may have failed midway.
    if present in ("", EVERYWHERE_STORE):
        return ""
    if not os.path.lexists(os.path.join(scope.snapshot.root, present)):
        if may_move and EVERYWHERE_STORE in found:
            return ""  # An earlier run has moved it.
        raise MemguardError(
            f"there is no folder {printable(present)}; with --everywhere, a new store is always "
            f"{EVERYWHERE_STORE}, so name none"
        )
    if may_move:
        return present
    raise MemguardError(
        f"--everywhere needs the store at {EVERYWHERE_STORE}, and it is at {printable(present)}, "
        f"so nothing was done. To get there: {how_to_go_everywhere(present, *scope.named)}"
    )


def how_to_go_everywhere(store: str, *named: str) -> str:
    """The step from a plain set-up to that of `--everywhere`. `named` is the DIR, if any."""
    if store == EVERYWHERE_STORE:
        return memguard_command("init", *named, "--everywhere")
    if is_for_memory(store):
        return memguard_command("init", *named, "--everywhere", "--move")
    return (
        f"move the notes and their index to {EVERYWHERE_STORE} yourself, as "
        f"{quoted(store or '.')} holds more than notes; change its import and any `stores` setting "
        "to match, then `memguard init --everywhere`"
    )


def _named_or_main(scope: Scope, settings: Settings, found: list[str]) -> str:
    """The named store, else the repository's main one, or "" if it has none."""
    refuse_files(scope)
    snapshot = scope.snapshot
    guessed = guessed_stores(snapshot, settings)
    store = scope.named[0] if scope.named else main_store(snapshot, found, "as DIR", guessed)
    if store is None:
        return ""
    if not store or store.split("/")[0] == ".git":
        raise MemguardError(f"name a folder for the notes alone, such as {DEFAULT_STORE}")
    is_new = store not in found and not is_conventional(store)
    if is_new and (kinds_by_name([f"{store}/MEMORY.md"]) or holds_another_kind(snapshot, store)):
        raise MemguardError(
            f"{store} is for memory of another kind, which needs no index and is checked as it "
            f"is; for a store, name a folder of its own, such as {DEFAULT_STORE}"
        )
    return store
