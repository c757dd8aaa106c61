"""The step that mends the wiring in one situation. `init` is named only where it would help."""

import os
from pathlib import Path

from memguard import system
from memguard.clients.claude.outlook import LoadPrediction
from memguard.clients.claude.settings import LOCAL, SHARED, users_settings_path
from memguard.clients.claude.start import Start
from memguard.display.quoting import memguard_command, printable, quoted
from memguard.display.shell import command_line
from memguard.git.listing import at_commit
from memguard.git.runner import Git
from memguard.places import EVERYWHERE_STORE, INDEX_LINK, USUAL_STORES
from memguard.setup import everywhere
from memguard.setup.changes import Changes
from memguard.setup.local_settings import allow_rule
from memguard.setup.store_choice import how_to_go_everywhere
from memguard.system import from_git

INIT = "`memguard init`"
INIT_AGENT_HOOKS = "`memguard init --agent-hooks`"
_INIT_EVERYWHERE = "`memguard init --everywhere`"
INSTALL_THE_PLUGIN = (
    "in a clone of memguard, `claude plugin marketplace add ./`, "
    "then `claude plugin install memguard@memguard`"
)


def shell_command(*words: str) -> str:
    """A command to paste into this system's shell."""
    return quoted(command_line(map(_with_slashes, words)), width=2000)


def _with_slashes(path: str) -> str:
    """No way to quote a backslash suits all of the shells on Windows."""
    return path.replace("\\", "/") if system.IS_WINDOWS else path


def short_path(path: str, root: str = "") -> str:
    """From the top of the checkout or from the home folder, if it is in one of them."""
    for folder, name in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path.startswith(os.path.join(folder, "")):
            return name + os.path.relpath(path, folder).replace(os.sep, "/")
    return path


def for_wiring(start: Start, seen: LoadPrediction, store: str, files: Changes) -> str:
    """`files` are those of the work tree in which the command runs."""
    if store == EVERYWHERE_STORE and everywhere.is_wired(files):
        return _to_finish_everywhere(start, seen, files)
    from_here = os.path.relpath(os.path.join(files.git.root, store))
    named = [] if store in USUAL_STORES else [_with_slashes(from_here)]
    is_in_main_checkout = start.snapshot.is_local and start.root == start.main_root
    if is_in_main_checkout and not start.misses_local_settings:
        return with_local_settings(memguard_command("init", *named), files)
    return with_local_settings(how_to_go_everywhere(store, *named), files)


def _to_finish_everywhere(start: Start, seen: LoadPrediction, files: Changes) -> str:
    folder = seen.memory_folder
    if folder.set_in and (seen.saves_to != "store" or len(seen.loaded_by) > 1):
        return _to_unset_the_folder(start, folder.set_in, files)
    if folder.leads_to in ("store", "main checkout") and os.path.islink(folder.path):
        return remove_symlink(folder.path)
    if not seen.loaded_by and everywhere.has_own_file_for_link(files.snapshot):
        return f"move the text of {INDEX_LINK} into CLAUDE.md, delete it, then {_INIT_EVERYWHERE}"
    if not seen.loaded_by or seen.saves_to != "store":
        return _INIT_EVERYWHERE
    if start.misses_local_settings:
        rule = quoted(allow_rule(Path(start.root, EVERYWHERE_STORE)), width=2000)
        settings = printable(short_path(users_settings_path()))
        return f"add {rule} to `permissions.allow` in {settings}"
    return with_local_settings(INIT, files)


def _to_unset_the_folder(start: Start, settings_file: str, files: Changes) -> str:
    path = start.full_path(settings_file)
    main = files.git.main_checkout()
    if path == start.full_path(SHARED):
        return _INIT_EVERYWHERE
    if main and path == os.path.normpath(os.path.join(main.root, LOCAL)):
        # A main checkout that has not moved its store yet still needs the setting.
        if not os.path.exists(os.path.join(main.root, EVERYWHERE_STORE, "MEMORY.md")):
            return f"merge the set-up into the main checkout, then {INIT}"
        return with_local_settings(INIT, files)
    if path == start.full_path(LOCAL):
        return with_local_settings(INIT, files)
    return f"take that setting out of {printable(short_path(path, start.root))}"


def with_local_settings(step: str, files: Changes) -> str:
    """`init` writes no path of this clone into a file that git tracks."""
    owner = files.git.main_checkout() or files.git
    if not owner.run("ls-files", "--", LOCAL):
        return step
    where = [] if os.path.samefile(owner.root, ".") else ["-C", owner.root]
    return f"{shell_command('git', *where, 'rm', '--cached', LOCAL)}, then {step}"


def remove_symlink(path: str) -> str:
    if system.IS_WINDOWS:  # Its shells share no command for that.
        return f"remove the symlink {quoted(path, width=2000)}"
    return f"remove the symlink: {shell_command('rm', path)}"


def get_symlinks(start: Start) -> str:
    links = sorted(path for path in start.plain_links if path.endswith(".md")) or [INDEX_LINK]
    checkout = shell_command("git", "checkout", "--", *(f":/{link}" for link in links))
    return f"`git config core.symlinks true`, then {checkout}"


def merge_the_move(main: Git) -> str:
    """For a worktree whose branch predates the move of the store."""
    head = main.heads[0] if main.heads else None
    branch = from_git(main.run("branch", "--show-current")).strip()
    if head and at_commit(main, head).exists(f"{EVERYWHERE_STORE}/MEMORY.md"):
        return shell_command("git", "merge", branch or head)
    return "commit the move in the main checkout, then merge it here"
