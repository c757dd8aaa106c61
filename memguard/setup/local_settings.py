"""This clone's own part: the client's local settings, which say where the agent may save."""

import os
import re
from pathlib import Path, PurePath

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.settings import LOCAL, SHARED
from memguard.clients.claude.start import shares_local_settings
from memguard.display.quoting import printable, quoted
from memguard.git.listing import work_tree
from memguard.memory.after_move import predates_move
from memguard.places import EVERYWHERE_STORE
from memguard.setup import ignoring
from memguard.setup.changes import Changes
from memguard.setup.json_text import without_key
from memguard.setup.loading import set_in_json, settings_in

_FOLDER_KEY = "autoMemoryDirectory"


def main_checkout(changes: Changes) -> Changes | None:
    """For a linked worktree, a plan for the main checkout, whose local settings the client reads.

    On Windows it reads those of the folder in which it starts.
    """
    main = changes.git.main_checkout()
    if main is None or main is changes.git or os.name == "nt":
        return None
    plan = Changes(main, work_tree(main, with_untracked=False))
    plan.remarks, plan.tasks = changes.remarks, changes.tasks
    return plan


def save_into(changes: Changes, store: str, is_set_up: bool) -> bool:
    """Make the store the client's own memory folder. Return False if nothing changes."""
    owner = changes.main_checkout or changes
    if owner is not changes and predates_move(changes.snapshot, owner.snapshot, store):
        changes.tasks.append(
            f"This branch predates the move of the store to {EVERYWHERE_STORE}. To save notes "
            "here, merge the main checkout's branch into it."
        )
        return False
    if owner is not changes and not owner.snapshot.is_taken_on_disk(f"{store}/MEMORY.md"):
        changes.tasks.append(
            "This is a linked worktree, which shares the main checkout's local settings, and its "
            f"folder will go. So the agent saves to the home folder until {printable(store)} is "
            f"merged, and you run `memguard init` in {printable(owner.git.root)}."
        )
        return False
    if _is_tracked(owner):
        return False
    folder = os.path.normpath(os.path.join(owner.git.root, store))
    set_in_json(owner, LOCAL, [_FOLDER_KEY], folder, "makes this clone's agent save into the store")
    if client_settings.effective(owner.snapshot).get("autoMemoryEnabled") is False:
        changes.remarks.append(
            "`autoMemoryEnabled` is false: the agent will read the notes, and save none by itself."
        )
    ignoring.keep_local(owner, is_set_up or owner is not changes)
    return owner.real(LOCAL) in owner.edits


def allow_saving(changes: Changes, is_set_up: bool) -> bool:
    """Let the agent write into each checkout's own store. Return False if nothing changes."""
    owner = changes.main_checkout or changes
    if _is_tracked(owner):
        return False
    for root in dict.fromkeys([owner.git.root, changes.git.root]):
        rule = allow_rule(Path(root, EVERYWHERE_STORE))
        if rule not in client_settings.strings(settings_in(owner, LOCAL), "permissions", "allow"):
            done = "lets this clone's agent save notes without asking"
            set_in_json(owner, LOCAL, ["permissions", "allow"], rule, done, appends=True)
    forget_memory_folder(changes, LOCAL)
    if owner is changes or owner.snapshot.is_taken_on_disk(f"{EVERYWHERE_STORE}/MEMORY.md"):
        forget_memory_folder(owner, LOCAL)
    elif _FOLDER_KEY in settings_in(owner, LOCAL):
        changes.tasks.append(
            f"The main checkout has no {EVERYWHERE_STORE} yet, so it keeps its `{_FOLDER_KEY}`. "
            f"After the merge, run `memguard init` in {printable(owner.git.root)}."
        )
    ignoring.keep_local(owner, is_set_up or owner is not changes)
    return owner.real(LOCAL) in owner.edits


def allow_rule(folder: PurePath) -> str:
    """The client's rule for a folder: a gitignore pattern, in which `//` starts at the root."""
    path = folder.as_posix()
    if folder.drive.endswith(":"):
        path = f"/{path[0].lower()}{path[2:]}"
    # The client takes backslashes out twice. It finds nothing with `\?`, so `?` stays a wildcard.
    path = re.sub(r"[*\[\]]", r"\\\g<0>", path.replace("\\", "\\" * 4))
    return f"Edit(/{path}/**)"


def forget_memory_folder(changes: Changes, path: str) -> None:
    """With the setting, a worktree loads the index twice and saves into the main checkout."""
    settings = settings_in(changes, path)
    document = changes.read(path)
    if document and _FOLDER_KEY in settings:
        done = f"no longer sets `{_FOLDER_KEY}`, which was {quoted(str(settings[_FOLDER_KEY]))}"
        changes.write(path, without_key(document.raw.decode(), _FOLDER_KEY).encode(), done)


def former_store(changes: Changes) -> str:
    """The folder of this checkout that the agent has saved into so far, or ""."""
    folder = client_settings.effective(changes.snapshot).get(_FOLDER_KEY)
    if isinstance(folder, str) and Path(folder).is_relative_to(changes.git.root):
        return Path(folder).relative_to(changes.git.root).as_posix()
    return ""


def tell_of_shared_memory_folder(changes: Changes) -> None:
    if _FOLDER_KEY in settings_in(changes, SHARED):
        changes.tasks.append(
            f"{SHARED} sets `{_FOLDER_KEY}`, which sends notes to another folder. "
            "`memguard init --everywhere` takes it out."
        )


def tell_of_subfolders(changes: Changes) -> None:
    main = changes.git.main_checkout()
    if changes.real(LOCAL) in changes.edits and not shares_local_settings(
        main.root if main else ""
    ):
        changes.remarks.append(
            f"Here the client reads {LOCAL} only if it starts at the top. `memguard status` tells "
            "what an agent in a subfolder lacks, and how to mend that."
        )


def _is_tracked(changes: Changes) -> bool:
    if changes.snapshot.files.get(LOCAL):
        changes.tasks.append(
            f"git tracks {LOCAL}, so it did not get this clone's path, which the agent needs to "
            f"save here. Run `git rm --cached {LOCAL}`, then `memguard init` again."
        )
        return True
    return False
