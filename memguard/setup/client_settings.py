"""Edits the client's settings: where this clone's agent saves notes, and that it may."""

import os
import re
from pathlib import Path, PurePath

from memguard.clients.claude.settings import (
    LOCAL,
    SHARED,
    Values,
    effective,
    parse_object,
    strings,
)
from memguard.display.quoting import printable, quoted
from memguard.errors import MemguardError, UnreadableError
from memguard.git.snapshot import work_tree
from memguard.places import EVERYWHERE_STORE
from memguard.setup.installed import FOLDER_KEY
from memguard.setup.json_text import with_value, without_key
from memguard.setup.plan import SetupPlan


def read_settings(plan: SetupPlan, path: str) -> Values:
    """The client's settings with the edits so far. Only an edit refuses a malformed file."""
    try:
        return parse_object(plan.look_into(path).encode())
    except UnreadableError:
        return {}


def set_setting(
    plan: SetupPlan,
    path: str,
    keys: list[str | int],
    value: object,
    message: str,
    appends: bool = False,
) -> None:
    """Plans to set a key, or to add to its list. Raises MemguardError for a malformed file."""
    document = plan.read(path)
    raw = document.raw if document else b""
    try:
        parse_object(raw)  # It says what is wrong in the words of `status`.
        text = with_value(raw.decode(), keys, value, appends)
    except (UnreadableError, ValueError, RecursionError) as error:
        raise MemguardError(
            f"{path} is not as the client reads it, so nothing was done: {error}"
        ) from error
    plan.write(path, text.encode(errors="surrogateescape"), message)


def plan_for_main_checkout(plan: SetupPlan) -> SetupPlan | None:
    """For a linked worktree, a plan for the main checkout, whose local settings the client reads.

    On Windows it reads those of the folder in which it starts.
    """
    main = plan.git.main_checkout()
    if main is None or main is plan.git or os.name == "nt":
        return None
    return SetupPlan(main, work_tree(main, with_untracked=False))


def save_into(plan: SetupPlan, store: str) -> bool:
    """Makes the store the client's own memory folder. Returns False if nothing changes."""
    owner = plan.settings_owner
    if owner is not plan and not owner.snapshot.is_taken_on_disk(f"{store}/MEMORY.md"):
        plan.tasks.append(
            "This worktree shares the local settings of the main checkout, which has no "
            f"{printable(store)}. Merge until both have the same store, and then run "
            f"`memguard init` in {printable(owner.git.root)}."
        )
    elif _can_take_a_path(plan):
        folder = os.path.normpath(os.path.join(owner.git.root, store))
        message = "makes this clone's agent save into the store"
        set_setting(owner, LOCAL, [FOLDER_KEY], folder, message)
    return owner.real(LOCAL) in owner.edits


def save_everywhere(plan: SetupPlan, may_edit_shared: bool) -> bool:
    """Lets the agent write into each checkout's own store. Returns False if nothing changes."""
    if may_edit_shared:
        _unset_memory_folder(plan, SHARED)
    if not _can_take_a_path(plan):
        return False
    owner = plan.settings_owner
    for root in dict.fromkeys([owner.git.root, plan.git.root]):
        rule = allow_rule(Path(root, EVERYWHERE_STORE))
        if rule not in strings(read_settings(owner, LOCAL), "permissions", "allow"):
            message = "lets this clone's agent save notes without asking"
            set_setting(owner, LOCAL, ["permissions", "allow"], rule, message, appends=True)
    _unset_memory_folder(plan, LOCAL)
    if owner.snapshot.is_taken_on_disk(f"{EVERYWHERE_STORE}/MEMORY.md"):
        _unset_memory_folder(owner, LOCAL)
    elif FOLDER_KEY in read_settings(owner, LOCAL):
        plan.tasks.append(
            f"The main checkout has no {EVERYWHERE_STORE} yet, so it keeps its `{FOLDER_KEY}`. "
            f"After the merge, run `memguard init` in {printable(owner.git.root)}."
        )
    return owner.real(LOCAL) in owner.edits


def allow_rule(folder: PurePath) -> str:
    """The client's rule for a folder: a gitignore pattern, in which `//` starts at the root."""
    path = folder.as_posix()
    if folder.drive.endswith(":"):
        path = f"/{path[0].lower()}{path[2:]}"
    # The client takes backslashes out twice. It finds nothing with `\?`, so `?` stays a wildcard.
    path = re.sub(r"[*\[\]]", r"\\\g<0>", path.replace("\\", "\\" * 4))
    return f"Edit(/{path}/**)"


def former_store(plan: SetupPlan) -> str:
    """The folder of this checkout that the agent has saved into so far, or ""."""
    folder = effective(plan.snapshot).get(FOLDER_KEY)
    if isinstance(folder, str) and Path(folder).is_relative_to(plan.git.root):
        return Path(folder).relative_to(plan.git.root).as_posix()
    return ""


def _unset_memory_folder(plan: SetupPlan, path: str) -> None:
    """Removes the setting, with which a worktree loads the index twice and saves elsewhere."""
    settings, document = read_settings(plan, path), plan.read(path)
    if document and FOLDER_KEY in settings:
        message = f"no longer sets `{FOLDER_KEY}`, which was {quoted(str(settings[FOLDER_KEY]))}"
        plan.write(path, without_key(document.raw.decode(), FOLDER_KEY).encode(), message)


def _can_take_a_path(plan: SetupPlan) -> bool:
    """Whether the local settings are this clone's alone. If git tracks them, it adds a task."""
    is_tracked = plan.settings_owner.is_tracked(LOCAL)
    if is_tracked:
        plan.tasks.append(
            f"git tracks {LOCAL}, so it did not get this clone's path, which the agent needs to "
            f"save here. Run `git rm --cached {LOCAL}`, then `memguard init` again."
        )
    return not is_tracked
