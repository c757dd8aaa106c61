"""What the guards say to a shell command or a reply of the agent."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from memguard import system
from memguard.display.quoting import printable, quoted
from memguard.memory.guards import Guard, reason_of
from memguard.system import path_from
from memguard.text import regex

_FOLDER = r"""("[^"\n]+"|'[^'\n]+'|[^\s;&|()]+)"""
_CHANGE_OF_FOLDER = regex(
    rf"\s*(?i:cd|pushd|chdir|sl|(?:set|push)-location)(?i:[ \t]+-(?:literal)?path)?[ \t]+{_FOLDER}"
)
# One simple command or one separator. Quotes and escapes keep a separator within its command.
_PART = regex(r"""(?:"[^"]*"|'[^']*'|\\.|[^;&|()\n])+|[;&|()\n]""", re.DOTALL)
_DRIVE_IN_GIT_BASH = regex(r"^/([A-Za-z])(?:/|$)")
_FOLDER_OPTION = regex(rf"\s(?:-C|--prefix|--cwd|--dir|--directory)[ =]{_FOLDER}")


def objection(guards: Iterable[Guard], call: dict[str, Any], root: str) -> str:
    """Returns why the command or reply in a hook's input is refused, or ""."""
    working_folder = os.path.realpath(call.get("cwd") or root)
    if call["hook_event_name"] == "PreToolUse":
        when, text = "command", str(call["tool_input"]["command"])
        parts = list(_parts_of_command(text, working_folder))
    else:
        when, text = "reply", str(call["last_assistant_message"])
        parts = [(text, [working_folder])]
    agent_type = str(call.get("agent_type") or "")

    for guard in guards:
        line = guard.forbidden_line(text) if guard.when == when else None
        if line is None:
            continue
        bound = [
            part for part, folders in parts if guard.binds(agent_type, _from_root(folders, root))
        ]
        if guard.forbidden_line("".join(bound)) is not None:
            return _explain(guard, line)
    return ""


def _from_root(folders: list[str], root: str) -> list[str]:
    return [path_from(root, folder) for folder in folders]


def _parts_of_command(command: str, start: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each part of a command line, with the folders in which the text says that it runs."""
    current = start
    outside_subshells = []
    for part in _PART.findall(command):
        if part == "(":
            outside_subshells.append(current)
        elif change := _CHANGE_OF_FOLDER.match(part):
            current = _enter(current, change[1])
        yield part, [current, *(_enter(current, name) for name in _FOLDER_OPTION.findall(part))]
        if part == ")" and outside_subshells:
            current = outside_subshells.pop()


def _enter(folder: str, typed: str) -> str:
    name = typed.strip("\"'")
    if system.IS_WINDOWS:
        name = _DRIVE_IN_GIT_BASH.sub(r"\1:/", name)
    return os.path.realpath(os.path.join(folder, name))


def _explain(guard: Guard, line: str) -> str:
    note = guard.note
    rule = printable(note.description or note.name)[:500]
    parts = [f"This {guard.when} breaks a rule in the team's memory ({quoted(note.path)}): {rule}"]
    if reason := reason_of(note):
        parts.append(f"Why: {printable(reason)[:1000]}")
    parts.append(f"It is this line: {quoted(line)}")
    if guard.unless:
        escape = quoted(guard.unless.pattern)
        parts.append(f"A justified exception passes with text that matches {escape}.")
    return "\n".join(parts)
