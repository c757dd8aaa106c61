"""`memguard status` for people: one screen for a repository."""

import textwrap
from collections.abc import Iterable, Iterator

from memguard.clients.claude.budget import NEAR, percent
from memguard.display.quoting import bar, counted, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.status.memory import Data

# With more stores than this, only those that are running out of room are shown in full.
_MOST_STORES_IN_FULL = 2
_MOST_DUPLICATES = 3
_WIDTH = 100
_LABEL_WIDTH = 11
_WIRINGS = {
    "import": "whole, in every conversation, through {}",
    "auto": "up to the budget, through {}",
    "none": "never; `memguard explain not-loaded` says what that takes",
    "unknown": "unknown: by another agent, or from outside git",
}
_SEVERITY_LABELS = {"error": "errors", "warning": "warnings", "advice": "advice"}
_BRIEF_WIRINGS = {"import": ", loaded", "auto": ", loaded", "none": ", not loaded", "unknown": ""}


def render(summary: Data, report: Report, about_the_clone: Iterable[str]) -> str:
    stores = summary["stores"]
    lines: list[str] = []
    for store in stores:
        is_brief = len(stores) > _MOST_STORES_IN_FULL and max(_shares(store)) < NEAR
        lines += _brief(store) if is_brief else _full(store)
    if lines and lines[-1]:
        lines.append("")
    for kind in summary["kinds"]:
        lines += _kind(kind)
    lines += _context(summary["context"])
    lines.append("")
    lines += about_the_clone
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    lines.append(
        _tally(summary["totals"], sum(finding.is_only_likely for finding in report.findings))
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
    loading = _WIRINGS[store["wiring"]].format(printable(store["loaded_by"] or ""))
    if store["wiring"] == "unknown" and store["loaded_by"]:
        loading = f"unknown: the plugin {printable(store['loaded_by'])} is not in this repository"
    yield from _row("loads", runnable(loading))
    yield from _findings(store) or _row("findings", "none")
    yield from _guards_and_splits(store)
    for label, items in _savings(store).items():
        yield from _row(label, printable(", ".join(items)))
    yield ""


def _brief(store: Data) -> Iterator[str]:
    bars = " ".join(_bar(share, width=5) for share in _shares(store))
    name = paint(printable(store["path"]), "bold")
    size = f"{counted(store['notes'], 'note')}, room for {store['entries_left']:,}"
    yield f"{bars}  {name}: {size}{_BRIEF_WIRINGS[store['wiring']]}"
    yield from _findings(store)
    yield from _guards_and_splits(store)


def _kind(kind: Data) -> Iterator[str]:
    yield f"{paint(kind['kind'], 'bold')}: {counted(kind['files'], 'file')}"
    yield from _findings(kind) or _row("findings", "none")
    yield ""


def _context(clients: list[Data]) -> Iterator[str]:
    yield paint("At the start of every conversation", "bold")
    for client in clients:
        total = counted(client["loaded_bytes"], "byte") if client["files"] else "nothing"
        yield from _row(client["client"], total)
        for file in client["files"]:
            line = f"  {file['loaded_bytes']:{_LABEL_WIDTH},} {printable(file['path'])}"
            if file["loaded_bytes"] < file["bytes"]:
                line += paint(f" (of {file['bytes']:,}; the rest is not read)", "warning")
            if file["remark"]:
                line += f" ({file['remark']})"
            yield line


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
        cut = "" if store["wiring"] == "import" else f"; the cut falls at line {line}"
        return runnable(f"none, it is over budget{cut}; `memguard fix --fold` makes room")
    return f"about {counted(store['entries_left'], 'more entry', 'more entries')}"


def _findings(holder: Data) -> list[str]:
    """A row for each severity. The no-break space keeps a count on one line with its rule."""
    rows: list[str] = []
    for severity, label in _SEVERITY_LABELS.items():
        groups = [group for group in holder["findings"] if group["severity"] == severity]
        counts = (f"{group['tallied']:,}\xa0{group['rule']}" for group in groups)
        rows += _row(label, ", ".join(counts))
    return rows


def _tally(totals: dict[str, int], likely: int) -> str:
    faults = [counted(totals[name], name) for name in ("error", "warning") if totals[name]]
    text = f"`memguard check` reports {', '.join(faults) or 'no findings'}"
    if likely:
        text += f" ({likely:,} only likely)"
    if totals["advice"]:
        text += f"; `--advice` adds {counted(totals['advice'], 'piece', 'pieces')} of advice"
    return runnable(text) + "."


def _guards_and_splits(store: Data) -> Iterator[str]:
    for guard in store["guards"]:
        note = printable(guard["note"].rpartition("/")[2])
        yield from _row("guard", f"{guard['summary']} ({note})")
    for other in store["split_with"]:
        remark = f"this subagent's memory is split: it also saved to {printable(other)}"
        yield from _row("split", remark)


def _savings(store: Data) -> dict[str, list[str]]:
    def place(item: Data) -> str:
        name: str = item["path"].removeprefix(f"{store['path']}/")
        return f"{name}:{item['line']}" if item.get("line") else name

    savings = store["savings"]
    return {
        "longest": [
            f"{entry['title'][:40]} ({entry['units']:,})" for entry in savings["longest_entries"]
        ],
        "duplicates": [place(finding) for finding in savings["duplicates"][:_MOST_DUPLICATES]],
        "stalest": [f"{place(note)} ({note['stale']})" for note in savings["stalest_notes"]],
        "oldest": [f"{place(note)} ({note['date']})" for note in savings["oldest_notes"]],
    }


def _row(label: str, text: str) -> Iterator[str]:
    """A label and its text, wrapped. Without text there is no row."""
    width = _WIDTH - _LABEL_WIDTH - 3
    for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False):
        yield f"  {label:{_LABEL_WIDTH}} " + line.replace("\xa0", " ")
        label = ""


def _shares(store: Data) -> tuple[float, float]:
    """How full the index is, by its lines and by its characters."""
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
