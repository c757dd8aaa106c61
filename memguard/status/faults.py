"""What is wrong in this clone, and the step that fixes each thing."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from memguard.clients.claude.instructions import PRIVATE_FILE
from memguard.clients.claude.outlook import LoadPrediction, outlook
from memguard.clients.claude.permissions import has_ask_rule
from memguard.clients.claude.settings import home_memory
from memguard.clients.claude.start import Start, shares_local_settings
from memguard.display.quoting import counted, printable, quoted
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot
from memguard.places import EVERYWHERE_STORE
from memguard.setup.changes import Changes
from memguard.status import remedies
from memguard.status.agent_hook import AgentHook
from memguard.status.home import UnimportedNotes
from memguard.status.hooks import Hook
from memguard.status.places import Situation
from memguard.status.remedies import short_path


class Fault(NamedTuple):
    place: str  # A situation, a hook or a folder.
    problem: str
    remedy: str


_WRONG_DESTINATIONS = {
    "main checkout": "notes go to the main checkout",
    "home": "notes go to the home folder",
}
_OBSTACLES = {
    "excluded": ("`claudeMdExcludes` excludes the index", "take that pattern out of the settings"),
    "private file": (
        f"{PRIVATE_FILE} hides AGENTS.md, which imports the index",
        f"add the line `@AGENTS.md` to {PRIVATE_FILE}",
    ),
}


def of_situation(
    situation: Situation, seen: LoadPrediction, store: str, files: Changes
) -> Iterator[Fault]:
    """`files` are those of the work tree in which the command runs."""
    name, start = situation.name, situation.start
    if not seen.loaded_by and seen.obstacle in _OBSTACLES:
        yield Fault(name, *_OBSTACLES[seen.obstacle])
    elif seen.obstacle == "plain link":
        yield Fault(name, "git wrote a symlink as a plain file", remedies.get_symlinks(start))
    elif _lacks_only_a_commit(start, seen, store, files.snapshot):
        where = "merge" if start.snapshot.is_local else "commit"
        yield Fault(name, "the set-up of this checkout is missing", f"{where} the set-up")
    elif seen.permission == "refused":
        yield Fault(name, "a `deny` rule refuses notes", "take that rule out of the settings")
    elif _needs_approval(seen) and has_ask_rule(start, posixpath.join(store, "note.md")):
        yield Fault(name, "an `ask` rule covers notes", "take that rule out of the settings")
    elif problem := _problem(seen, files.git.root):
        yield Fault(name, problem, remedies.for_wiring(start, seen, store, files))


def of_an_older_branch(situation: Situation, main: Git) -> Fault:
    problem = f"this branch predates the move of the store to {EVERYWHERE_STORE}"
    return Fault(situation.name, problem, remedies.merge_the_move(main))


def _needs_approval(seen: LoadPrediction) -> bool:
    return seen.saves_to == "store" and seen.permission == "asked"


def _problem(seen: LoadPrediction, root: str) -> str:
    problems = []
    if not seen.loaded_by:
        problems.append("the index does not load")
    elif len(seen.loaded_by) > 1:
        problems.append("the index loads twice")
    if seen.saves_to == "elsewhere":
        folder = seen.memory_folder
        path, file = (printable(short_path(path, root)) for path in (folder.path, folder.set_in))
        problems.append(f"`autoMemoryDirectory` in {file} sends notes to {path}")
    elif seen.saves_to in _WRONG_DESTINATIONS:
        problems.append(_WRONG_DESTINATIONS[seen.saves_to])
    elif _needs_approval(seen):
        problems.append("each note needs approval")
    return ", and ".join(problems)


def _lacks_only_a_commit(start: Start, seen: LoadPrediction, store: str, now: Snapshot) -> bool:
    """Whether another checkout would do better with the files that this one shares."""
    if start.snapshot is now or not _problem(seen, now.root):
        return False
    shared = now.overlaid({})
    shared.is_local = False  # That leaves out what git ignores.
    with_them = outlook(start._replace(snapshot=shared), store)
    is_newly_imported = len(with_them.loaded_by) > len(seen.loaded_by)
    return is_newly_imported or not _problem(with_them, now.root)


def of_settings(situations: list[Situation], root: str) -> Iterator[Fault]:
    """A file is named once, although several checkouts have it."""
    problems: dict[str, str] = {}
    for situation in situations:
        for file in situation.start.settings:
            if file.problem:
                problems.setdefault(short_path(file.path, root), file.problem)
    for path, problem in problems.items():
        yield Fault(printable(path), f"the client ignores it, as {problem}", "correct the file")


def of_hooks(hooks: dict[str, Hook]) -> Iterator[Fault]:
    """The others are a team's choice, and so is a workflow in the place of a hook."""
    hook = hooks["pre-commit"]
    has_no_check = hook.state == hooks["workflow"].state == "not set up"
    if hook.state == "not installed" or has_no_check:
        yield Fault("pre-commit", "commits are not checked", hook.remedy)
    if hooks["merge driver"].state == "not installed":
        yield Fault("merge driver", "git merges the index as text", remedies.INIT)


def of_agent_hooks(hooks: list[tuple[Situation, AgentHook]], files: Changes) -> Iterator[Fault]:
    """A hook that is registered should run, and one that runs in one place is missed in others."""
    own = [(situation, hook) for situation, hook in hooks if situation.name != "fresh clone"]
    runs_somewhere = any(hook.through for _, hook in own)
    for situation, hook in own:
        if hook.problem:
            yield Fault(situation.name, hook.problem, hook.remedy)
        elif runs_somewhere and not hook.through:
            remedy = _how_to_get_the_agents_hook(situation.start, files)
            yield Fault(situation.name, "the agent's hook does not run", remedy)


def _how_to_get_the_agents_hook(start: Start, files: Changes) -> str:
    if start.misses_local_settings:
        return remedies.INSTALL_THE_PLUGIN
    step = remedies.INIT_AGENT_HOOKS
    if not shares_local_settings(start.main_root):
        return f"{step}, and commit what it writes"
    return remedies.with_local_settings(step, files)


def of_dead_links(links: list[str]) -> Iterator[Fault]:
    for link in links:
        problem = "the client's memory folder is a symlink that leads nowhere"
        yield Fault("home folder", problem, remedies.remove_symlink(link))


def of_piles(piles: list[UnimportedNotes], snapshot: Snapshot, has_store: bool) -> Iterator[Fault]:
    for pile in piles:
        place = printable(short_path(pile.folder))
        if pile.notes:
            folder = [] if pile.folder == home_memory(snapshot) else [pile.folder]
            remedy = remedies.shell_command("memguard", "import", *folder)
            if not has_store:
                remedy = f"{remedies.INIT}, then {remedy}"
            problem = f"the repository lacks {counted(pile.notes, 'note')}"
            yield Fault("home folder", problem, remedy)
        for name in pile.edited:
            remedy = f"carry what is new into the store's copy, then delete the one in {place}"
            yield Fault(
                "home folder", f"{quoted(name)} differs from the store's, and is newer", remedy
            )
        if pile.listed_twice:
            notes = counted(pile.listed_twice, "note")
            problem = f"its index still loads, so the agent is told twice of {notes}"
            remedy = f"in {place}, delete the notes that the store has, and their entries"
            yield Fault("home folder", problem, remedy)
