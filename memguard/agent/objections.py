"""What the guards say to a shell command or a reply of the agent."""

import os
import re
from collections.abc import Iterable
from typing import Any

from memguard.display.quoting import printable, quoted
from memguard.memory.guards import Guard, reason_of

_FOLDER = r"""("[^"\n]+"|'[^'\n]+'|[^\s;&|()]+)"""
_CHANGE_OF_FOLDER = re.compile(rf"(?:^|[;&|(\n])[ \t]*(?:cd|pushd)[ \t]+{_FOLDER}")
_FOLDER_OPTION = re.compile(rf"\s(?:-C|--prefix|--cwd|--dir|--directory)[ =]{_FOLDER}")


def objection(guards: Iterable[Guard], call: dict[str, Any], root: str) -> str:
    """Why the command or reply in a hook's input is refused, or "" if no guard minds it."""
    working_folder = os.path.realpath(call.get("cwd") or root)
    if call["hook_event_name"] == "PreToolUse":
        when, text = "command", str(call["tool_input"]["command"])
        folders = _folders_of_command(text, working_folder)
    else:
        when, text = "reply", str(call["last_assistant_message"])
        folders = [working_folder]
    relative_folders = [os.path.relpath(folder, root).replace(os.sep, "/") for folder in folders]
    agent_type = str(call.get("agent_type") or "")

    for guard in guards:
        if guard.when == when and guard.binds(agent_type, relative_folders):
            line = guard.forbidden_line(text)
            if line is not None:
                return _explain(guard, line)
    return ""


def _folders_of_command(command: str, start: str) -> list[str]:
    """The folders in which the parts of a command run, as far as its text shows."""
    folders = []
    if not _CHANGE_OF_FOLDER.match(command):
        folders.append(start)
    current = start
    for target in _CHANGE_OF_FOLDER.findall(command):
        current = _enter(current, target)
        folders.append(current)
    return folders + [_enter(current, target) for target in _FOLDER_OPTION.findall(command)]


def _enter(folder: str, typed: str) -> str:
    return os.path.realpath(os.path.join(folder, typed.strip("\"'")))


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
