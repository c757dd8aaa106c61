"""Decides which store `init` sets up, if any, and which one it moves there."""

import os
import re
from collections.abc import Sequence

from memguard.display.quoting import memguard_command, printable, quoted
from memguard.errors import MemguardError
from memguard.git.scope import Scope, refuse_files
from memguard.memory.after_move import leftovers
from memguard.memory.discovery import (
    guessed_stores,
    has_index_link,
    holds_another_kind,
    is_conventional,
    is_for_memory,
    is_subagent,
    main_store,
)
from memguard.memory.index import Index
from memguard.memory.kinds import kinds_by_name
from memguard.memory.retired import is_retired_note
from memguard.memory.settings import Settings
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE, USUAL_STORES
from memguard.setup.installed import Checkout, store_importers

_RETIRES_THE_STORE = re.compile(
    r"\bthis (?:\w+ )?(?:folder|directory|store|memory|index|file) (?:is|was|has been) (?:now )?"
    r"(?:deprecated|retired|obsolete|archived|superseded|no longer)\b",
    re.IGNORECASE,
)


def how_to_get_a_store(store: str | None) -> str:
    """The step from the checks alone to a store, which is the default one if there is none."""
    return memguard_command("init", store or DEFAULT_STORE)


def is_new_store_for_worktrees(checkout: Checkout, found: Sequence[str]) -> bool:
    """Whether the repository uses worktrees, and no checkout has a store that must move."""
    snapshot, checkouts = checkout.snapshot, checkout.git.worktrees()
    if len(checkouts) < 2 and ".worktreeinclude" not in snapshot.files:
        return False
    is_loaded = has_index_link(snapshot) or store_importers(snapshot, [*found, *USUAL_STORES])
    if is_loaded or not all(map(is_subagent, found)):
        return False
    return not any(os.path.exists(f"{root}/{DEFAULT_STORE}/MEMORY.md") for root in checkouts)


def retires_its_store(index: Index) -> bool:
    """Whether an index says, above its entries, that the whole store is no longer in use."""
    outline, document = index.outline, index.document
    if index.has_retired_title or (document.front_matter and is_retired_note(document)):
        return True
    if outline.root in index.banners or outline.title in index.banners:
        return True
    opening = document.lines[: index.entries[0].line - 1] if index.entries else document.lines
    return _RETIRES_THE_STORE.search(" ".join(opening).replace("*", "")) is not None


def store_to_move(scope: Scope, settings: Settings, found: list[str], may_move: bool) -> str:
    """The store that `--everywhere` moves to its own folder, or "". An unasked move is refused."""
    # Discovery misses a store that git ignores, and a new one would split the notes.
    usual = (EVERYWHERE_STORE, DEFAULT_STORE)
    on_disk = (store for store in usual if scope.snapshot.is_taken_on_disk(f"{store}/MEMORY.md"))
    present = named_or_main(scope, settings, found) or next(on_disk, "")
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


def named_or_main(scope: Scope, settings: Settings, found: list[str]) -> str:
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
