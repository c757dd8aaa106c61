"""The part of `memguard status` that is about this clone, for people."""

from collections.abc import Iterator

from memguard.display.quoting import counted, listed, printable
from memguard.display.terminal import paint, runnable
from memguard.memory.discovery import is_subagent
from memguard.setup.store_choice import how_to_get_a_store
from memguard.status.memory import Data
from memguard.status.remedies import short_path

_LABEL_WIDTH = 21
_TIMES = ("no", "once", "twice")
_DESTINATIONS = {
    "store": "this checkout's store",
    "main checkout": "the main checkout's store (refused under `claude --worktree`)",
    "home": "the home folder",
    "elsewhere": "another folder, by `autoMemoryDirectory`",
    "nowhere": "nowhere, as `autoMemoryEnabled` is false",
}
_PERMISSIONS = {
    "allowed": "",
    "asked": ", after asking",
    "refused": ", but is refused",
    "unknown": "; unknown whether a hook allows it",
}
_AGENT_HOOKS = {"settings": "the client's settings", "plugin": "the plugin"}


def lines(clone: Data, stores: list[Data]) -> Iterator[str]:
    if clone["store"]:
        yield from _situations(clone, stores)
    elif len([store for store in stores if not is_subagent(store["path"])]) > 1:
        yield runnable("`memguard status PATH` tells what loads where for one of the stores.")
        yield ""
    yield paint("In this clone", "bold")
    if clone["checks_only"]:
        step = how_to_get_a_store(clone["store"])
        yield _row("set-up", runnable(f"only the checks; {step} sets up a store"))
    for hook in clone["hooks"]:
        yield _row(_hook_label(hook["hook"]), runnable(_hook(hook)))
    yield from _home_notes(clone["home_notes"])
    yield ""
    yield from _faults(clone["faults"])


def _row(label: str, text: str) -> str:
    return f"  {label:{_LABEL_WIDTH}} {text}"


def _situations(clone: Data, stores: list[Data]) -> Iterator[str]:
    yield paint(f"Claude Code and {printable(clone['store'])}", "bold")
    yield paint(_row("started in", "loads  a new note goes to"), "dim")
    for situation in clone["situations"]:
        name = situation["situation"]
        label = f"{name} (here)" if situation["is_here"] else name
        times = situation["times_loaded"]
        loads = paint(f"{_TIMES[times]:6}", "good" if times == 1 else "warning")
        yield _row(label, f"{loads} {_destination(situation)}")
    if any(is_subagent(store["path"]) for store in stores):
        yield "  A subagent finds its own store only if the client is started beside its `.claude`."
    yield ""


def _destination(situation: Data) -> str:
    text = _DESTINATIONS[situation["saves_to"]]
    permission = situation["write_to_store"]
    if situation["saves_to"] == "store":
        return paint(
            text + _PERMISSIONS[permission], "good" if permission == "allowed" else "warning"
        )
    if situation["saves_to"] == "home" and permission == "asked":
        text += ", or the store after asking"
    elif situation["saves_to"] == "home" and permission == "allowed":
        text += ", or the store without asking"
    return paint(text, "warning")


def _hook_label(name: str) -> str:
    return {"agent": "the agent's hook"}.get(name, name)


def _hook(hook: Data) -> str:
    name, state, through = hook["hook"], hook["state"], hook["through"]
    if state == "installed":
        return f"yes, through {_AGENT_HOOKS.get(through, through)}" if through else "yes"
    if state == "partly installed":
        return f"not at {listed(hook['missing_events'])}; {hook['remedy']} adds that"
    if state == "not installed" and name != "pre-merge-commit":
        return "no, although it is set up"  # A fault has the remedy.
    if name == "pre-commit" or not hook["remedy"]:
        return "no"
    return f"no; {hook['remedy']} adds it"


def _home_notes(piles: list[Data] | None) -> Iterator[str]:
    label = "home folder"
    if not piles:
        yield _row(label, "not compared with a store" if piles is None else "no notes are waiting")
        return
    for pile in piles:
        waiting = pile["notes"] + pile["held_back"] + len(pile["edited"])
        text = counted(waiting, "note") if waiting else "copies of the store's notes"
        text += f" in {printable(short_path(pile['folder']))}"
        if pile["held_back"]:
            text += f" (`import` holds back {pile['held_back']:,})"
        yield _row(label, text)
        label = ""


def _faults(faults: list[Data]) -> Iterator[str]:
    """Each step stands once, above all that it fixes."""
    by_remedy: dict[str, dict[str, list[str]]] = {}
    for fault in faults:
        places = by_remedy.setdefault(fault["remedy"], {}).setdefault(fault["problem"], [])
        places.append(fault["place"])
    if not by_remedy:
        return
    yield paint("To fix", "bold")
    for remedy, problems in by_remedy.items():
        yield f"  {runnable(remedy)}"
        for problem, places in problems.items():
            yield f"    {listed(places)}: {problem}"
    yield ""
