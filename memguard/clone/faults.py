"""What is wrong in this clone, and the step that mends each thing."""

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from memguard.basics.places import DEFAULT_STORE, EVERYWHERE_STORE, INDEX_LINK
from memguard.clients.claude.instructions import PRIVATE_FILE
from memguard.clients.claude.outlook import Outlook, outlook
from memguard.clients.claude.settings import home_memory
from memguard.clients.claude.start import Start
from memguard.clone.home import Pile
from memguard.clone.hooks import Hook, agent_hooks
from memguard.clone.places import Situation
from memguard.display.quoting import counted, listed, memguard_command, printable, quoted
from memguard.memory.discovery import has_index_link
from memguard.repo.snapshot import Snapshot


class Fault(NamedTuple):
    place: str  # A situation, a hook or a folder.
    problem: str
    remedy: str


_INIT = "`memguard init`"
_WRONG_DESTINATIONS = {
    "main checkout": "notes go to the main checkout",
    "home": "notes go to the home folder",
    "elsewhere": "notes go to another folder",
}
_OBSTACLES = {
    "excluded": ("`claudeMdExcludes` excludes the index", "take that pattern out of the settings"),
    "private file": (
        f"{PRIVATE_FILE} hides AGENTS.md, which imports the index",
        f"add the line `@AGENTS.md` to {PRIVATE_FILE}",
    ),
}


def of_situation(situation: Situation, seen: Outlook, store: str, now: Snapshot) -> Iterator[Fault]:
    """`now` is the work tree in which the command runs."""
    name, start = situation.name, situation.start
    if not seen.loaded_by and seen.obstacle in _OBSTACLES:
        yield Fault(name, *_OBSTACLES[seen.obstacle])
    elif seen.obstacle == "plain link":
        yield Fault(name, "git wrote a symlink as a plain file", _how_to_get_symlinks(start))
    elif _lacks_only_a_commit(start, seen, store, now):
        where = "merge" if start.snapshot.is_local else "commit"
        yield Fault(name, "it lacks the set-up of this checkout", f"{where} the set-up")
    elif seen.permission == "refused":
        yield Fault(name, "a `deny` rule refuses notes", "take that rule out of the settings")
    elif problem := _problem(seen):
        yield Fault(name, problem, _init_for(situation, store))


def _problem(seen: Outlook) -> str:
    problems = []
    if not seen.loaded_by:
        problems.append("the index does not load")
    elif len(seen.loaded_by) > 1:
        problems.append("the index loads twice")
    if seen.saves_to in _WRONG_DESTINATIONS:
        problems.append(_WRONG_DESTINATIONS[seen.saves_to])
    elif seen.saves_to == "store" and seen.permission == "asked":
        problems.append("each note needs approval")
    return ", and ".join(problems)


def _lacks_only_a_commit(start: Start, seen: Outlook, store: str, now: Snapshot) -> bool:
    """Whether another checkout would do better with the files that this one shares."""
    if start.snapshot is now or not _problem(seen):
        return False
    shared = now.overlaid({})
    shared.is_local = False  # That leaves out what git ignores.
    with_them = outlook(start._replace(snapshot=shared), store)
    is_newly_imported = len(with_them.loaded_by) > len(seen.loaded_by)
    return is_newly_imported or not _problem(with_them)


def _how_to_get_symlinks(start: Start) -> str:
    links = sorted(path for path in start.plain_links if path.endswith(".md")) or [INDEX_LINK]
    checkout = shlex.join(["git", "checkout", "--", *(f":/{link}" for link in links)])
    return f"`git config core.symlinks true`, then {quoted(checkout, width=2000)}"


def _init_for(situation: Situation, store: str) -> str:
    """Plain `init` wires up the main checkout, and finishes a repository's `--everywhere`."""
    start = situation.start
    folder = []
    if store not in (DEFAULT_STORE, EVERYWHERE_STORE):
        folder = [os.path.relpath(os.path.join(start.snapshot.root, store))]
    is_in_main_checkout = start.snapshot.is_local and start.root == start.main_root
    if is_in_main_checkout or (situation.name != "fresh clone" and has_index_link(start.snapshot)):
        return memguard_command("init", *folder)
    move = [] if store == EVERYWHERE_STORE else ["--move"]
    return memguard_command("init", *folder, "--everywhere", *move)


def of_settings(situations: list[Situation], root: str) -> Iterator[Fault]:
    """A file is named once, although several checkouts have it."""
    problems: dict[str, str] = {}
    for situation in situations:
        for file in situation.start.settings:
            if file.problem:
                problems.setdefault(short_path(file.path, root), file.problem)
    for path, problem in problems.items():
        yield Fault(printable(path), f"the client ignores it, as {problem}", "correct the file")


def short_path(path: str, root: str = "") -> str:
    """From the top of the checkout or from the home folder, if it is in one of them."""
    for folder, name in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path.startswith(os.path.join(folder, "")):
            return name + os.path.relpath(path, folder).replace(os.sep, "/")
    return path


def of_hooks(hooks: dict[str, Hook]) -> Iterator[Fault]:
    """The others are a team's choice, and so is a workflow in the place of a hook."""
    hook = hooks["pre-commit"]
    has_no_check = hook.state == hooks["workflow"].state == "not set up"
    if hook.state == "not installed" or has_no_check:
        yield Fault("pre-commit", "commits are not checked", how_to_install("pre-commit", hook))
    if hooks["merge driver"].state == "not installed":
        yield Fault("merge driver", "git merges the index as text", _INIT)


def how_to_install(stage: str, hook: Hook) -> str:
    if hook.through == "husky":
        return "`npx husky`"
    if hook.through == "lefthook":
        return "`lefthook install`"
    if hook.through not in ("", "pre-commit"):
        return f"`chmod +x` git's {stage} hook"
    return _INIT if stage == "pre-commit" else f"`pre-commit install -t {stage}`"


def of_agent_hooks(situations: list[Situation]) -> Iterator[Fault]:
    """Hooks that run in one place of this clone are missed in the others."""
    own = [situation for situation in situations if situation.name != "fresh clone"]
    if not any(agent_hooks(situation.start) for situation in own):
        return
    without = [situation.name for situation in own if not agent_hooks(situation.start)]
    if without:
        remedy = "`memguard init --agent-hooks`"
        yield Fault(listed(without), "the agent's hooks do not run", remedy)


def of_piles(piles: list[Pile], snapshot: Snapshot, has_store: bool) -> Iterator[Fault]:
    for pile in piles:
        if not pile.notes:
            continue
        folder = [] if pile.folder == home_memory(snapshot) else [pile.folder]
        remedy = memguard_command("import", *folder)
        if not has_store:
            remedy = f"{_INIT}, then {remedy}"
        yield Fault("home folder", f"the repository lacks {counted(pile.notes, 'note')}", remedy)
