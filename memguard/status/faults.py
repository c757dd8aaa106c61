"""What is wrong in this clone, and the step that fixes each thing.

The general remedy is `init`, which says for itself if something keeps it from its work.
"""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memguard.clients.claude import settings
from memguard.clients.claude.forecast import LoadPrediction, Start, has_rule
from memguard.clients.claude.stores import find_loading
from memguard.display.quoting import counted, memguard_command, printable, quoted
from memguard.git.snapshot import Snapshot
from memguard.places import EVERYWHERE_STORE, USUAL_STORES
from memguard.setup.client_settings import allow_rule
from memguard.setup.home_notes import UnimportedNotes
from memguard.setup.installed import INIT, Hook
from memguard.setup.store_choice import how_to_go_everywhere
from memguard.status.situations import Situation

_WRONG_DESTINATIONS = {"main checkout": "the main checkout", "home": "the home folder"}
_WHAT_HIDES_AN_IMPORT = (
    "look for what hides its import here: `claudeMdExcludes`, a CLAUDE.local.md that lacks "
    "`@AGENTS.md`, or a symlink that git wrote as a plain file (`core.symlinks`)"
)


class Fault(NamedTuple):
    place: str  # A situation, a hook or a folder.
    problem: str
    remedy: str


def of_situation(
    situation: Situation, prediction: LoadPrediction, store: str, here: Snapshot
) -> Iterator[Fault]:
    """Yields the first fault of a situation. `here` is the work tree of this run."""
    name, start = situation.name, situation.start
    is_asked = _needs_approval(prediction) and has_rule(start, "ask", posixpath.join(store, "a.md"))
    if is_asked or prediction.permission == "refused":
        rule = "an `ask` rule" if is_asked else "a `deny` rule"
        yield Fault(name, f"{rule} covers notes", "take that rule out of the settings")
    elif problem := _problem(prediction, here.root):
        remedy = _step_beyond_init(situation, prediction, store, here)
        yield Fault(name, problem, remedy or _init_for(start, store, here))


def of_settings(situations: list[Situation], root: str) -> Iterator[Fault]:
    """Yields each settings file that the client ignores, once for all checkouts."""
    files = [file for situation in situations for file in situation.start.settings]
    problems = {short_path(file.path, root): file.problem for file in files if file.problem}
    for path, problem in problems.items():
        yield Fault(printable(path), f"the client ignores it, as {problem}", "correct the file")


def of_hooks(hooks: dict[str, Hook], situations: list[Situation]) -> Iterator[Fault]:
    """Yields the hooks that should run. A workflow in the place of a hook is a team's choice."""
    hook = hooks["pre-commit"]
    if hook.state == "not installed" or hook.state == hooks["workflow"].state == "not set up":
        yield Fault("pre-commit", "commits are not checked", hook.remedy)
    if hooks["merge driver"].state == "not installed":
        yield Fault("merge driver", "git merges the index as text", INIT)
    for name, _, _, hook in situations if hooks["agent"].state != "not set up" else ():
        if not hook.through and name != "fresh clone":
            yield Fault(name, "the agent's hook does not run", hook.remedy)


def of_home_notes(waiting: UnimportedNotes, has_store: bool) -> Iterator[Fault]:
    """Yields what is to be done about the notes in the home folder."""
    folder = printable(short_path(waiting.folder))
    if waiting.notes:
        remedy = "`memguard import`" if has_store else f"{INIT}, then `memguard import`"
        yield Fault("home folder", f"the repository lacks {counted(waiting.notes, 'note')}", remedy)
    for name in waiting.edited:
        remedy = f"carry what is new into the store's copy, then delete the one in {folder}"
        yield Fault("home folder", f"{quoted(name)} differs from the store's, and is newer", remedy)
    if waiting.listed_twice:
        notes = counted(waiting.listed_twice, "note")
        problem = f"its index still loads, so the agent is told twice of {notes}"
        remedy = f"in {folder}, delete the notes that the store has, and their entries"
        yield Fault("home folder", problem, remedy)


def short_path(path: str, root: str = "") -> str:
    """Returns a path from the checkout's root or from the home folder, if it is in one of them."""
    for folder, name in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path.startswith(os.path.join(folder, "")):
            return name + os.path.relpath(path, folder).replace(os.sep, "/")
    return path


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


def _step_beyond_init(
    situation: Situation, prediction: LoadPrediction, store: str, here: Snapshot
) -> str:
    """Returns the remedy for a cause that `init` cannot remove, or ""."""
    start, folder = situation.start, prediction.memory_folder
    if not prediction.loaded_by:
        if find_loading(start.snapshot, store).is_committed:
            is_hidden = situation.name != "subfolder" or start.plain_links
            return _WHAT_HIDES_AN_IMPORT if is_hidden else ""
        if find_loading(here, store).is_committed:
            return "commit the set-up, and merge until every checkout has it"
    elif store == EVERYWHERE_STORE:
        users_settings = settings.users_settings_path()
        shown = printable(short_path(users_settings))
        if prediction.saves_to == "store" and len(prediction.loaded_by) == 1:
            rule = quoted(allow_rule(Path(start.root, store)), width=2000)
            remedy = f"add {rule} to `permissions.allow` in {shown}"
            return remedy if start.misses_local_settings else ""
        if folder.set_in == users_settings:
            return f"take that setting out of {shown}"
        if os.path.islink(folder.path):
            return f"remove the symlink {printable(folder.path)}"
    return ""


def _init_for(start: Start, store: str, here: Snapshot) -> str:
    """Returns plain `init` for the main checkout. Other places need `--everywhere`."""
    from_here = os.path.relpath(os.path.join(here.root, store)).replace(os.sep, "/")
    named = [] if store in USUAL_STORES else [from_here]
    if not start.snapshot.is_local:
        return f"{how_to_go_everywhere(store, *named)}, and commit the set-up"
    if start.root != start.main_root or start.misses_local_settings or store == EVERYWHERE_STORE:
        return how_to_go_everywhere(store, *named)
    return memguard_command("init", *named)
