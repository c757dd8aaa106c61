"""`memguard status` for people: one screen for a repository."""

import textwrap
from collections.abc import Iterator

from memguard.clients.claude.budget import NEAR, percent
from memguard.display.quoting import bar, counted, listed, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.memory.discovery import is_subagent
from memguard.setup.init import how_to_get_a_store
from memguard.status.summary import Data

# With more stores than this, only those that are running out of room are shown in full.
_MOST_STORES_IN_FULL = 2
_WIDTH = 100
_LABEL_WIDTH = 11
_CLONE_LABEL_WIDTH = 21
_LOADING = {
    "import": "whole, in every conversation, through {}",
    "auto": "up to the budget, through {}",
    "none": "never; `memguard explain not-loaded` says what that takes",
    "unknown": "unknown: by another agent, or from outside git",
}
_SEVERITY_LABELS = {"error": "errors", "warning": "warnings", "advice": "advice"}
_SHORT_LOADING = {"import": ", loaded", "auto": ", loaded", "none": ", not loaded", "unknown": ""}
_TIMES = ("no", "once", "twice")
_DESTINATIONS = {
    "store": "this checkout's store",
    "main checkout": "the main checkout's store (refused under `claude --worktree`)",
    "home": "the home folder",
    "elsewhere": "another folder, by `autoMemoryDirectory`",
    "nowhere": "nowhere, as `autoMemoryEnabled` is false",
}
# What follows a destination, by the permission to write to the store.
_PERMISSIONS = {
    ("store", "asked"): ", after asking",
    ("store", "refused"): ", but is refused",
    ("store", "unknown"): "; cannot tell whether a hook allows it",
    ("home", "asked"): ", or the store after asking",
    ("home", "allowed"): ", or the store without asking",
}


def render(summary: Data, report: Report) -> str:
    stores, clone = summary["stores"], summary["clone"]
    lines: list[str] = []
    for store in stores:
        is_short = len(stores) > _MOST_STORES_IN_FULL and max(_shares(store)) < NEAR
        lines += _short(store) if is_short else _full(store)
    if lines and lines[-1]:
        lines.append("")
    for kind in summary["kinds"]:
        lines += _kind(kind)
    lines += _context(summary["context"])
    if clone:
        lines += [*_situations(clone, stores), *_clone(clone), *_faults(clone["faults"])]
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    lines += _verification(**summary["verification"])
    lines.append(
        _summary_line(summary["totals"], sum(finding.is_only_likely for finding in report.findings))
    )
    return "\n".join(lines) + "\n"


def _full(store: Data) -> Iterator[str]:
    yield paint(printable(store["path"]), "bold")
    index = store["index"]
    if index:
        yield _gauge("lines", index["lines"], index["max_lines"])
        yield _gauge("characters", index["units"], index["max_units"])
    yield from _row("room", _room(store))
    yield from _row("notes", _notes(store))
    loading = _LOADING[store["wiring"]].format(printable(store["loaded_by"] or ""))
    if store["wiring"] == "unknown" and store["loaded_by"]:
        loading = f"unknown: that is up to the plugin {printable(store['loaded_by'])}"
    yield from _row("loads", runnable(loading))
    yield from _findings(store) or _row("findings", "none")
    yield from _guards_and_splits(store)
    if max(_shares(store)) >= NEAR:
        entries = store["savings"]["longest_entries"]
        longest = (f"line {entry['line']} ({entry['units']:,})" for entry in entries)
        yield from _row("longest", ", ".join(longest))
    yield ""


def _short(store: Data) -> Iterator[str]:
    bars = " ".join(_bar(share, width=5) for share in _shares(store))
    name = paint(printable(store["path"]), "bold")
    size = f"{counted(store['notes'], 'note')}, room for {store['entries_left']:,}"
    yield f"{bars}  {name}: {size}{_SHORT_LOADING[store['wiring']]}"
    yield from _findings(store)
    yield from _guards_and_splits(store)


def _kind(kind: Data) -> Iterator[str]:
    yield f"{paint(kind['kind'], 'bold')}: {counted(kind['files'], 'file')}"
    yield from _findings(kind) or _row("findings", "none")
    yield ""


def _context(clients: list[Data]) -> Iterator[str]:
    clients = [client for client in clients if client["files"]]
    if not clients:
        return
    yield paint("At the start of every conversation", "bold")
    for client in clients:
        yield from _row(client["client"], counted(client["loaded_bytes"], "byte"))
        for file in client["files"]:
            line = f"  {file['loaded_bytes']:{_LABEL_WIDTH},} {printable(file['path'])}"
            if file["loaded_bytes"] < file["bytes"]:
                line += paint(f" (of {file['bytes']:,}; the rest is not read)", "warning")
            if file["remark"]:
                line += f" ({file['remark']})"
            yield line
    yield ""


def _situations(clone: Data, stores: list[Data]) -> Iterator[str]:
    if clone["checks_only"] or all(is_subagent(store["path"]) for store in stores):
        return
    if not clone["store"]:
        yield runnable("`memguard status PATH` tells what loads where for one of the stores.")
        yield ""
        return
    yield paint(f"Claude Code and {printable(clone['store'])}", "bold")
    yield paint(_clone_row("started in", "loads  a new note goes to"), "dim")
    for row in clone["situations"]:
        times, outcome = row["times_loaded"], (row["saves_to"], row["write_to_store"])
        loads = paint(f"{_TIMES[times]:6}", "good" if times == 1 else "warning")
        saves = _DESTINATIONS[row["saves_to"]] + _PERMISSIONS.get(outcome, "")
        saves = paint(saves, "good" if outcome == ("store", "allowed") else "warning")
        yield _clone_row(
            row["situation"] + (" (here)" if row["is_here"] else ""), f"{loads} {saves}"
        )
    yield ""


def _clone(clone: Data) -> Iterator[str]:
    yield paint("In this clone", "bold")
    if clone["checks_only"]:
        step = how_to_get_a_store(clone["store"])
        yield _clone_row("set-up", runnable(f"only the checks; {step} sets up a store"))
    has_store = clone["store"] and not clone["checks_only"]
    for hook in clone["hooks"]:
        is_of_use = has_store or hook["hook"] not in ("agent", "merge driver")
        if hook["state"] != "not set up" or (is_of_use and hook["remedy"]):
            label = "the agent's hook" if hook["hook"] == "agent" else hook["hook"]
            yield _clone_row(label, runnable(_hook(hook)))
    yield ""


def _hook(hook: Data) -> str:
    name, state, through = hook["hook"], hook["state"], hook["through"]
    if state == "installed":
        tool = {"settings": "the client's settings", "plugin": "the plugin"}.get(through, through)
        return f"yes, through {tool}" if tool else "yes"
    if state == "partly installed":
        return f"not at {listed(hook['missing_events'])}; {hook['remedy']} adds that"
    text = "configured, but not installed here" if state == "not installed" else "no"
    has_a_fault = name == "pre-commit" or (state == "not installed" and name != "pre-merge-commit")
    return text if has_a_fault or not hook["remedy"] else f"{text}; {hook['remedy']} adds it"


def _faults(faults: list[Data]) -> Iterator[str]:
    """Yields the problems, with each remedy once, below all that it fixes."""
    by_remedy: dict[str, dict[str, list[str]]] = {}
    for fault in faults:
        places = by_remedy.setdefault(fault["remedy"], {}).setdefault(fault["problem"], [])
        places.append(fault["place"])
    if not by_remedy:
        return
    yield paint("To fix", "bold")
    for remedy, problems in by_remedy.items():
        yield from (f"  {listed(places)}: {problem}" for problem, places in problems.items())
        yield f"    help: {runnable(remedy)}"
    yield ""


def _clone_row(label: str, text: str) -> str:
    return f"  {label:{_CLONE_LABEL_WIDTH}} {text}"


def _notes(store: Data) -> str:
    text = f"{store['notes']:,}"
    if store["types"]:
        types = ", ".join(f"{count:,} {name}" for name, count in store["types"].items())
        text += f" ({types})"
    if store["sub_indexes"]:
        text += ", " + counted(store["sub_indexes"], "sub-index", "sub-indexes")
    return text


def _room(store: Data) -> str:
    if not store["index"]:
        return "there is no MEMORY.md yet"
    if max(_shares(store)) > 1:
        line = store["index"]["first_lost_entry_line"]
        cut = "" if store["wiring"] == "import" else f"; line {line} is beyond the load limit"
        return runnable(f"none, it is over budget{cut}; `memguard fix --fold` makes room")
    return f"about {counted(store['entries_left'], 'more entry', 'more entries')}"


def _findings(holder: Data) -> list[str]:
    """Returns a row for each severity. A no-break space keeps a count beside its rule."""
    rows: list[str] = []
    for severity, label in _SEVERITY_LABELS.items():
        groups = [group for group in holder["findings"] if group["severity"] == severity]
        counts = (f"{group['tallied']:,}\xa0{group['rule']}" for group in groups)
        rows += _row(label, ", ".join(counts))
    return rows


def _verification(documents: int, verified: int) -> Iterator[str]:
    if documents:
        rest = "; `memguard verify` lists what is due" if verified < documents else ""
        share = f"{verified:,} of {counted(documents, 'document')}"
        yield runnable(f"{share} verified against the code{rest}.")


def _summary_line(totals: dict[str, int], likely: int) -> str:
    faults = [counted(totals[name], name) for name in ("error", "warning") if totals[name]]
    text = f"`memguard check` reports {', '.join(faults) or 'no findings'}"
    if likely:
        text += f" ({likely:,} only likely)"
    if totals["advice"]:
        advice = counted(totals["advice"], "piece", "pieces")
        text += f"; `memguard check --advice` adds {advice} of advice"
    return runnable(text) + "."


def _guards_and_splits(store: Data) -> Iterator[str]:
    for guard in store["guards"]:
        note = printable(guard["note"].rpartition("/")[2])
        yield from _row("guard", f"{guard['summary']} ({note})")
    for other in store["split_with"]:
        remark = f"this subagent's memory is split: it also saved to {printable(other)}"
        yield from _row("split", remark)


def _row(label: str, text: str) -> Iterator[str]:
    """Yields a label and its text, wrapped. Without text there is no row."""
    width = _WIDTH - _LABEL_WIDTH - 3
    for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False):
        yield f"  {label:{_LABEL_WIDTH}} " + line.replace("\xa0", " ")
        label = ""


def _shares(store: Data) -> tuple[float, float]:
    """Returns how full the index is, by its lines and by its characters."""
    index = store["index"]
    if not index:
        return 0, 0
    return index["lines"] / index["max_lines"], index["units"] / index["max_units"]


def _gauge(label: str, used: int, limit: int) -> str:
    return f"  {label:{_LABEL_WIDTH}} {_bar(used / limit)}  {used:,} of {limit:,}"


def _bar(share: float, width: int = 20) -> str:
    if share > 1:
        style = "error"
    elif share >= NEAR:
        style = "warning"
    else:
        style = "good"
    return f"{paint(bar(share, width), style)} {percent(share):3}%"
