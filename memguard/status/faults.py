"""What is wrong in this clone, and the step that fixes each thing.

The general remedy is `init`, which says for itself if something keeps it from its work.
"""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memguard import system
from memguard.clients import claude_code
from memguard.clients.claude import settings
from memguard.clients.claude.forecast import LoadPrediction, Start, has_rule, importer, predict
from memguard.clients.claude_code import FALLBACK_FILE, PRIVATE_FILE
from memguard.display.quoting import counted, printable, quoted
from memguard.display.terminal import command_line
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import has_index_link
from memguard.places import EVERYWHERE_STORE, INDEX_LINK, USUAL_STORES
from memguard.setup.client_settings import allow_rule
from memguard.setup.installed import Hook
from memguard.setup.store_choice import how_to_go_everywhere
from memguard.status.home_folder import UnimportedNotes
from memguard.status.situations import INSTALL_THE_PLUGIN, Situation

INIT_AGENT_HOOKS = "`memguard init --agent-hooks`"
_INIT = "`memguard init`"
_WRONG_DESTINATIONS = {"main checkout": "the main checkout", "home": "the home folder"}


class Fault(NamedTuple):
    place: str  # A situation, a hook or a folder.
    problem: str
    remedy: str


def of_situation(
    situation: Situation, prediction: LoadPrediction, store: str, here: Snapshot
) -> Iterator[Fault]:
    """Yields the first fault of a situation. `here` is the work tree of this run."""
    name, start = situation.name, situation.start
    problem = _problem(prediction, here.root)
    if not prediction.loaded_by and (obstacle := _obstacle(start, store)):
        yield Fault(name, *obstacle)
    elif problem and _lacks_only_a_commit(start, prediction, store, here):
        step = "merge" if start.snapshot.is_local else "commit"
        yield Fault(name, "the set-up of this checkout is missing", f"{step} the set-up")
    elif prediction.permission == "refused":
        yield Fault(name, "a `deny` rule refuses notes", "take that rule out of the settings")
    elif _needs_approval(prediction) and has_rule(start, "ask", posixpath.join(store, "note.md")):
        yield Fault(name, "an `ask` rule covers notes", "take that rule out of the settings")
    elif problem and store == EVERYWHERE_STORE:
        yield Fault(name, problem, _how_to_finish_everywhere(start, prediction))
    elif problem:
        yield Fault(name, problem, _how_to_set_up(start, store, here))


def of_settings(situations: list[Situation], root: str) -> Iterator[Fault]:
    """Yields each settings file that the client ignores, once for all checkouts."""
    files = [file for situation in situations for file in situation.start.settings]
    problems = {short_path(file.path, root): file.problem for file in files if file.problem}
    for path, problem in problems.items():
        yield Fault(printable(path), f"the client ignores it, as {problem}", "correct the file")


def of_hooks(hooks: dict[str, Hook]) -> Iterator[Fault]:
    """Yields the hooks that should run. A workflow in the place of a hook is a team's choice."""
    hook = hooks["pre-commit"]
    if hook.state == "not installed" or hook.state == hooks["workflow"].state == "not set up":
        yield Fault("pre-commit", "commits are not checked", hook.remedy)
    if hooks["merge driver"].state == "not installed":
        yield Fault("merge driver", "git merges the index as text", _INIT)


def of_agent_hooks(situations: list[Situation]) -> Iterator[Fault]:
    """Yields each place of this clone where the hook fails, or is missing though another has it."""
    own = [situation for situation in situations if situation.name != "fresh clone"]
    runs_somewhere = any(situation.agent_hook.through for situation in own)
    for name, start, _, hook in own:
        if hook.problem:
            yield Fault(name, hook.problem, hook.remedy)
        elif runs_somewhere and not hook.through:
            remedy = INSTALL_THE_PLUGIN if start.misses_local_settings else INIT_AGENT_HOOKS
            if not (start.folder or settings.shares_local_settings(start.main_root)):
                remedy += ", and commit what it writes"
            yield Fault(name, "the agent's hook does not run", remedy)


def of_dead_link(link: str) -> Fault:
    problem = "the client's memory folder is a symlink that leads nowhere"
    return Fault("home folder", problem, remove_symlink(link))


def of_home_notes(waiting: UnimportedNotes, here: Snapshot, has_store: bool) -> Iterator[Fault]:
    folder = printable(short_path(waiting.folder))
    if waiting.notes:
        named = [] if waiting.folder == settings.home_memory(here) else [waiting.folder]
        command = shell_command("memguard", "import", *named)
        problem = f"the repository lacks {counted(waiting.notes, 'note')}"
        yield Fault("home folder", problem, command if has_store else f"{_INIT}, then {command}")
    for name in waiting.edited:
        remedy = f"carry what is new into the store's copy, then delete the one in {folder}"
        yield Fault("home folder", f"{quoted(name)} differs from the store's, and is newer", remedy)
    if waiting.listed_twice:
        notes = counted(waiting.listed_twice, "note")
        problem = f"its index still loads, so the agent is told twice of {notes}"
        remedy = f"in {folder}, delete the notes that the store has, and their entries"
        yield Fault("home folder", problem, remedy)


def _problem(prediction: LoadPrediction, root: str) -> str:
    problems = []
    if len(prediction.loaded_by) != 1:
        problems.append(f"the index {'loads twice' if prediction.loaded_by else 'does not load'}")
    if prediction.saves_to == "elsewhere":
        folder = prediction.memory_folder
        path, file = (printable(short_path(path, root)) for path in (folder.path, folder.set_in))
        problems.append(f"`autoMemoryDirectory` in {file} sends notes to {path}")
    elif prediction.saves_to in _WRONG_DESTINATIONS:
        problems.append(f"notes go to {_WRONG_DESTINATIONS[prediction.saves_to]}")
    elif _needs_approval(prediction):
        problems.append("each note needs approval")
    return ", and ".join(problems)


def _needs_approval(prediction: LoadPrediction) -> bool:
    return prediction.saves_to == "store" and prediction.permission == "asked"


def _obstacle(start: Start, store: str) -> tuple[str, str] | None:
    """Returns what keeps an import that is there from loading, with its remedy."""
    if importer(start._replace(plain_links=frozenset()), store):
        links = sorted(path for path in start.plain_links if path.endswith(".md")) or [INDEX_LINK]
        checkout = shell_command("git", "checkout", "--", *(f":/{link}" for link in links))
        remedy = f"`git config core.symlinks true`, then {checkout}"
        return "git wrote a symlink as a plain file", remedy
    if importer(start._replace(settings=[]), store):
        return "`claudeMdExcludes` excludes the index", "take that pattern out of the settings"
    reader, index = start._replace(folder="").reader, posixpath.join(store, "MEMORY.md")
    without_private = reader.skipping(lambda path: path == PRIVATE_FILE)
    if claude_code.file_that_loads(without_private, index) and not claude_code.file_that_loads(
        reader, index
    ):
        problem = f"{PRIVATE_FILE} hides {FALLBACK_FILE}, which imports the index"
        return problem, f"add the line `@{FALLBACK_FILE}` to {PRIVATE_FILE}"
    return None


def _lacks_only_a_commit(start: Start, now: LoadPrediction, store: str, here: Snapshot) -> bool:
    """Whether another checkout would do better with the files that this one shares."""
    if start.snapshot is here:
        return False
    shared = here.overlaid({})
    shared.is_local = False  # That leaves out what git ignores.
    then = predict(start._replace(snapshot=shared), store)
    return len(then.loaded_by) > len(now.loaded_by) or not _problem(then, here.root)


def _how_to_set_up(start: Start, store: str, here: Snapshot) -> str:
    """Returns plain `init` for the main checkout. Other places need `--everywhere`."""
    from_here = os.path.relpath(os.path.join(here.root, store))
    named = [] if store in USUAL_STORES else [_with_slashes(from_here)]
    is_main_checkout = start.snapshot.is_local and start.root == start.main_root
    if is_main_checkout and not start.misses_local_settings:
        return shell_command("memguard", "init", *named)
    return how_to_go_everywhere(store, *named)


def _how_to_finish_everywhere(start: Start, prediction: LoadPrediction) -> str:
    """Returns `init`, unless the fault is in the home folder, which it does not edit."""
    folder = prediction.memory_folder
    users_settings = printable(short_path(settings.users_settings_path()))
    is_misled = prediction.saves_to != "store" or len(prediction.loaded_by) > 1
    if is_misled and folder.set_in == settings.users_settings_path():
        return f"take that setting out of {users_settings}"
    if folder.leads_to in ("store", "main checkout") and os.path.islink(folder.path):
        return remove_symlink(folder.path)
    if is_misled or not prediction.loaded_by:
        return how_to_go_everywhere(EVERYWHERE_STORE)
    if start.misses_local_settings:
        rule = quoted(allow_rule(Path(start.root, EVERYWHERE_STORE)), width=2000)
        return f"add {rule} to `permissions.allow` in {users_settings}"
    return _INIT if has_index_link(start.snapshot) else how_to_go_everywhere(EVERYWHERE_STORE)


def remove_symlink(path: str) -> str:
    if system.IS_WINDOWS:  # Its shells share no command for that.
        return f"remove the symlink {quoted(path, width=2000)}"
    return f"remove the symlink: {shell_command('rm', path)}"


def shell_command(*words: str) -> str:
    """Returns a command to paste into this system's shell."""
    return quoted(command_line(map(_with_slashes, words)), width=2000)


def _with_slashes(path: str) -> str:
    # No way to quote a backslash suits all of the shells on Windows.
    return path.replace("\\", "/") if system.IS_WINDOWS else path


def short_path(path: str, root: str = "") -> str:
    """Returns a path from the checkout's root or from the home folder, if it is in one of them."""
    for folder, name in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path.startswith(os.path.join(folder, "")):
            return name + os.path.relpath(path, folder).replace(os.sep, "/")
    return path
