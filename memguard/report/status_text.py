"""`memguard status` for people: one screen for a repository."""

import textwrap
from collections.abc import Iterator
from typing import Any

from memguard.clients.claude.budget import NEAR, percent
from memguard.display.quoting import bar, counted, printable
from memguard.display.terminal import paint, runnable

_IN_FULL = 2  # with more stores, only those that are running out of room show their savings
_WIDTH = 100
_WIRINGS = {
    "import": "whole, in every conversation, through {}",
    "auto": "up to the budget, through {}",
    "none": "never; `memguard explain not-loaded` says what that takes",
    "unknown": "unknown: by another agent, or from outside git",
}


def render(summary: dict[str, Any], gaps: list[str]) -> str:
    stores = summary["stores"]
    lines: list[str] = []
    for store in stores:
        is_brief = len(stores) > _IN_FULL and _share(store) < NEAR
        lines += _brief(store) if is_brief else _full(store)
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in gaps)
    return "\n".join(lines).rstrip("\n") + "\n"


def _full(store: dict[str, Any]) -> Iterator[str]:
    yield paint(printable(store["path"]), "bold")
    if index := store["index"]:
        for label, key in (("lines", "lines"), ("characters", "units")):
            used, limit = index[key], index[f"max_{key}"]
            yield f"  {label:11} {_bar(used / limit)}  {used:,} of {limit:,}"
    yield from _row("room", _room(store))
    types = ", ".join(f"{count:,} {name}" for name, count in store["types"].items())
    below = (
        counted(store["sub_indexes"], "sub-index", "sub-indexes") if store["sub_indexes"] else ""
    )
    yield from _row(
        "notes", f"{store['notes']:,}" + f" ({types})" * bool(types) + f", {below}" * bool(below)
    )
    yield from _row(
        "loads", runnable(_WIRINGS[store["wiring"]].format(printable(store["loaded_by"] or "")))
    )
    yield from _row("findings", _findings(store) or "none")
    yield from _extras(store)
    savings = store["savings"]
    cut = len(store["path"]) + 1 if store["path"] != "." else 0
    for label, items in (
        (
            "longest",
            [f"{one['title'][:40]} ({one['units']:,})" for one in savings["longest_entries"]],
        ),
        ("duplicates", [_place(one, cut) for one in savings["duplicates"][:3]]),
        ("stalest", [f"{one['path'][cut:]} ({one['stale']})" for one in savings["stalest_notes"]]),
        ("oldest", [f"{one['path'][cut:]} ({one['date']})" for one in savings["oldest_notes"]]),
    ):
        yield from _row(label, printable(", ".join(items)))
    yield ""


def _brief(store: dict[str, Any]) -> Iterator[str]:
    index = store["index"] or {"lines": 0, "units": 0, "max_lines": 1, "max_units": 1}
    bars = " ".join(_bar(index[key] / index[f"max_{key}"], 5) for key in ("lines", "units"))
    loads = {"none": ", not loaded", "unknown": ""}.get(store["wiring"], ", loaded")
    size = f"{counted(store['notes'], 'note')}, room for {store['entries_left']:,}{loads}"
    yield f"{bars}  {paint(printable(store['path']), 'bold')}: {size}"
    yield from _row("findings", _findings(store))
    yield from _extras(store)


def _extras(store: dict[str, Any]) -> Iterator[str]:
    for guard in store["guards"]:
        yield from _row(
            "guard", f"{guard['summary']} ({printable(guard['note'].rpartition('/')[2])})"
        )
    for other in store["split_with"]:
        yield from _row(
            "split", f"this subagent's memory is split: it also saved to {printable(other)}"
        )


def _room(store: dict[str, Any]) -> str:
    if not store["index"]:
        return "there is no MEMORY.md yet"
    if _share(store) > 1:
        line = store["index"]["first_lost_entry_line"]
        cut = f"; the cut falls at line {line}" if store["wiring"] != "import" else ""
        return runnable(f"none, it is over budget{cut}; `memguard fix --fold` makes room")
    return f"about {counted(store['entries_left'], 'more entry', 'more entries')}"


def _findings(store: dict[str, Any]) -> str:
    return ", ".join(f"{one['count']:,}\xa0{one['rule']}" for one in store["findings"])


def _place(finding: dict[str, Any], cut: int) -> str:
    return str(finding["path"][cut:]) + (f":{finding['line']}" if finding["line"] else "")


def _row(label: str, text: str) -> Iterator[str]:
    lines = textwrap.wrap(text, _WIDTH - 14, break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines):
        yield f"  {label if number == 0 else '':11} " + line.replace("\xa0", " ")


def _share(store: dict[str, Any]) -> float:
    index = store["index"]
    return max(index[key] / index[f"max_{key}"] for key in ("lines", "units")) if index else 0.0


def _bar(share: float, width: int = 20) -> str:
    style = "error" if share > 1 else "warning" if share >= NEAR else "good"
    return f"{paint(bar(share, width), style)} {percent(share):3}%"
