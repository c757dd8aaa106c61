"""Registers `memguard hook` with the client.

The shared settings serve every clone, but the client reads them only if it starts at the top. It
reads the local settings from a subfolder too, so they get a copy. Equal hooks in both run once.
"""

import os
import re
import shutil
from typing import Any, NamedTuple

from memguard.clients.claude.settings import LOCAL, SHARED, command_line, items
from memguard.display.quoting import printable, quoted
from memguard.setup import ignoring
from memguard.setup.changes import Changes
from memguard.setup.hook_command import (
    hook_command,
    program_of,
    runs_the_hook,
    safe_copy,
)
from memguard.setup.loading import set_in_json, settings_in
from memguard.setup.shell_commands import PATH_SETTING

# Each event of the client that the hook answers, with the tools around which it is asked.
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Bash|PowerShell",
    "PostToolUse": "Write|Edit|MultiEdit|NotebookEdit|Read",
    "Stop": "",
}
_NAMES_A_PATH = re.compile(r"[/\\$]")
_TIMEOUT = 30  # In seconds. The hook gives up by itself before that.
_REGISTERS = "registers `memguard hook`"
_UPDATES = "updates `memguard hook`"


class _Registration(NamedTuple):
    """One of our hooks in a settings file."""

    event: str
    group_number: int
    hook_number: int
    group: dict[str, Any]

    @property
    def hook(self) -> dict[str, Any]:
        return dict(self.group["hooks"][self.hook_number])

    @property
    def command(self) -> str:
        return command_line(self.hook)

    def hook_with(self, command: str) -> dict[str, Any]:
        """A copy that has the shell run this command, as only a shell can end it with status 0."""
        kept = {key: value for key, value in self.hook.items() if key != "args"}
        return kept | {"command": command}


def register_for_the_team(changes: Changes) -> None:
    """Add the events that the shared settings lack."""
    registered = _registrations(changes, SHARED)
    # Someone who runs memguard in a way of their own needs that for every event.
    command = safe_copy(registered[0].command) if registered else hook_command()
    hook = {"type": "command", "command": command, "timeout": _TIMEOUT}
    missing = [event for event in EVENTS if not any(found.event == event for found in registered)]
    for event in missing:
        _add(changes, SHARED, event, EVENTS[event], hook)
    launcher = program_of(registered[0].command) if registered else "memguard"
    if missing and command == hook_command() and launcher != "memguard":
        changes.remarks.append(
            "Your own command for the agent's hook could not be copied safely, so the other events "
            f"run the `memguard` on PATH. Edit them in {SHARED} if they need {quoted(launcher)}."
        )


def register_in_this_clone(changes: Changes) -> None:
    """Copy the team's registration into the local settings, which the main checkout has."""
    owner = changes.main_checkout or changes
    shared = _registrations(changes, SHARED)
    program = _program_outside_path(changes)
    if owner.snapshot.files.get(LOCAL):
        if shared and program:
            changes.tasks.append(
                f"The agent's hook will not find memguard, as git tracks {LOCAL}. "
                f"Put {printable(os.path.dirname(program))} on PATH."
            )
        return
    was_edited = owner.real(LOCAL) in owner.edits  # Whoever did that has kept it out of git.
    command = hook_command(program or "memguard")
    outdated = {hook_command()}
    if former_program := changes.git.setting(PATH_SETTING):
        outdated.add(hook_command(former_program))
    local = _registrations(owner, LOCAL)
    outdated.update(found.command for found in local if _is_ours_with_a_dead_path(found.command))

    local_events = {found.event for found in local}
    for found in shared:
        if found.event in local_events:
            continue
        copy = safe_copy(found.command)
        # A path in the team's own command would lead nowhere from a subfolder.
        if copy == hook_command() or _NAMES_A_PATH.search(copy):
            copy = command
        _add(owner, LOCAL, found.event, found.group.get("matcher"), found.hook_with(copy))
    _update(owner, LOCAL, outdated, command)
    if owner.real(LOCAL) in owner.edits and not was_edited:
        ignoring.keep_local(owner, is_set_up=True)


def _is_ours_with_a_dead_path(command: str) -> bool:
    program = program_of(command)
    return command == hook_command(program) and os.path.isabs(program) and not shutil.which(program)


def _program_outside_path(changes: Changes) -> str:
    """The memguard that this clone's git settings name, unless PATH has another one."""
    recorded = changes.git_settings.get(PATH_SETTING) or changes.git.setting(PATH_SETTING)
    if not (recorded and os.path.isabs(recorded) and shutil.which(recorded)):
        return ""
    # The same one may be on PATH only for now, in an activated environment.
    on_path = shutil.which("memguard")
    if on_path and not os.path.samefile(on_path, recorded):
        return ""
    return recorded


def _update(changes: Changes, path: str, outdated: set[str], command: str) -> None:
    for found in _registrations(changes, path):
        if found.command in outdated and found.command != command:
            group: list[str | int] = ["hooks", found.event, found.group_number]
            keys = [*group, "hooks", found.hook_number, "command"]
            set_in_json(changes, path, keys, command, _UPDATES)


def _add(changes: Changes, path: str, event: str, tools: object, hook: dict[str, Any]) -> None:
    group = {"matcher": tools, "hooks": [hook]} if tools else {"hooks": [hook]}
    set_in_json(changes, path, ["hooks", event], group, _REGISTERS, appends=True)


def _registrations(changes: Changes, path: str) -> list[_Registration]:
    events = settings_in(changes, path).get("hooks")
    if not isinstance(events, dict):
        return []
    found = []
    for event in events:
        for group_number, group in enumerate(items(events, event)):
            for hook_number, hook in enumerate(items(group, "hooks")):
                if runs_the_hook(command_line(hook)):
                    found.append(_Registration(event, group_number, hook_number, group))
    return found
