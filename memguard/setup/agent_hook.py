"""Registers `memguard hook` with the client, and recognises a command that runs it.

The shared settings serve every clone, but the client reads them only if it starts at the repository
root. It reads the local settings from a subfolder too, so they get a copy. Equal hooks run once.

Clients run the command in sh or in PowerShell, and some deny the tool call if it fails. So it uses
only what the two shells share, and always ends with status 0.
"""

import os
import re
import shutil
from typing import Any, NamedTuple

from memguard.clients.claude.settings import LOCAL, SHARED, command_line, items
from memguard.display.quoting import printable
from memguard.setup.client_settings import read_settings, set_setting
from memguard.setup.installed import PATH_SETTING, commands_in
from memguard.setup.plan import SetupPlan

# Each event of the client that the hook answers, with the tools around which it is asked.
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Bash|PowerShell",
    "PostToolUse": "Write|Edit|MultiEdit|NotebookEdit|Read",
    "Stop": "",
}
_TIMEOUT = 30  # In seconds. The hook gives up by itself before that.
_ENDING = "; exit 0"
# The command of a release first finds memguard, and keeps it in a variable.
_PROGRAM = r"(?<![\w-])memguard(?:\.\w+|@\S+)?|\bmemguard\b.*\$\w+"
_CALL = re.compile(rf"""(?m)(?:{_PROGRAM})["']? +hook *(?:$|[;&|)>'"\d])""")
_HARMLESS_ENDING = r"(?:;| ?(?:;|\|\|) ?(?:exit 0|true))?"
# Such as `uv run memguard hook`, whose program is its first word.
_WITH_A_LAUNCHER = re.compile(rf"(?!exec )(?:[\w-]+ )*memguard hook{_HARMLESS_ENDING}")
# One call with no comment, after which the shell reaches our ending.
_ONE_CALL = re.compile(rf"(?!exec |.*(?<!\S)#)([^;&|<>()`\n]* hook){_HARMLESS_ENDING}")
_RELATIVE_PATH = re.compile(r"""["']?[\w.-]+[/\\]""")
_APOSTROPHES = "'‘’‚‛"  # PowerShell takes each of these for a single quote.
_NEEDS_QUOTES = re.compile(rf"[{_APOSTROPHES}]+|[^\w/:.{_APOSTROPHES}-]+")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


class _Registration(NamedTuple):
    """One of our hooks in a settings file."""

    event: str
    keys: list[str | int]  # the way to it in the JSON
    matcher: object
    hook: dict[str, Any]
    command: str


def register_for_the_team(plan: SetupPlan) -> None:
    """Adds the events that the shared settings lack."""
    registered = _registrations(plan, SHARED)
    # Someone who runs memguard through a launcher needs that for every event.
    command = _copy_of(registered[0].command) if registered else _command()
    hook = {"type": "command", "command": command, "timeout": _TIMEOUT}
    missing = [event for event in EVENTS if all(found.event != event for found in registered)]
    for event in missing:
        _add(plan, SHARED, event, EVENTS[event], hook)
    if missing and registered and not _ONE_CALL.fullmatch(registered[0].command):
        plan.remarks.append(
            "Your own command for the agent's hook is more than one call, so the other events run "
            f"the `memguard` on PATH. If they need another, edit them in {SHARED}."
        )


def register_in_this_clone(plan: SetupPlan) -> None:
    """Copies the team's registration into the local settings, with this clone's path to us."""
    owner, program = plan.settings_owner, _program_outside_path(plan)
    shared, local = _registrations(plan, SHARED), _registrations(owner, LOCAL)
    if owner.is_tracked(LOCAL):
        if shared and program:
            plan.tasks.append(
                f"The agent's hook will not find memguard, as git tracks {LOCAL}. "
                f"Put {printable(os.path.dirname(program))} on PATH."
            )
        return
    command = _command(program or "memguard")
    ours = {_command(), _command(plan.git.setting(PATH_SETTING) or "memguard")}
    for found in local:
        is_dead = _is_ours_with_a_path(found.command) and not finds_its_program(found.command)
        if found.command != command and (found.command in ours or is_dead):
            set_setting(owner, LOCAL, [*found.keys, "command"], command, "updates `memguard hook`")
    for found in shared:
        if all(found.event != other.event for other in local):
            copy = _copy_of(found.command)
            if copy == _command() or _RELATIVE_PATH.match(copy):  # That fails in a subfolder.
                copy = command
            # Without `args` a shell runs it, and only a shell can end it with status 0.
            hook = {key: value for key, value in found.hook.items() if key != "args"}
            _add(owner, LOCAL, found.event, found.matcher, hook | {"command": copy})


def runs_the_hook(command: str) -> bool:
    """Whether a command runs the hook. A comment or a message that speaks of it does not."""
    return _is_ours_with_a_path(command) or _CALL.search(commands_in(command)) is not None


def finds_its_program(command: str) -> bool:
    """Whether the shell has a command's program. One that is more than a plain call is trusted."""
    if _is_ours_with_a_path(command) or _WITH_A_LAUNCHER.fullmatch(command):
        program = command.removesuffix(f" hook{_ENDING}") if "/" in command else command.split()[0]
        return shutil.which(_QUOTED.sub(r"\1\2", program)) is not None
    return True


def _registrations(plan: SetupPlan, path: str) -> list[_Registration]:
    events = read_settings(plan, path).get("hooks")
    found = []
    for event in events if isinstance(events, dict) else ():
        for group_number, group in enumerate(items(events, event)):
            for number, hook in enumerate(items(group, "hooks")):
                if runs_the_hook(command := command_line(hook)):
                    keys = ["hooks", event, group_number, "hooks", number]
                    found.append(_Registration(event, keys, group.get("matcher"), hook, command))
    return found


def _add(plan: SetupPlan, path: str, event: str, tools: object, hook: dict[str, Any]) -> None:
    group = {"matcher": tools, "hooks": [hook]} if tools else {"hooks": [hook]}
    set_setting(plan, path, ["hooks", event], group, "registers `memguard hook`", appends=True)


def _is_ours_with_a_path(command: str) -> bool:
    """Whether this is the command that `init` writes for a memguard that is not on PATH."""
    program = _QUOTED.sub(r"\1\2", command.removesuffix(f" hook{_ENDING}"))
    is_named = os.path.basename(program) in ("memguard", "memguard.exe", "memguard.EXE")
    return is_named and os.path.isabs(program) and command == _command(program)


def _program_outside_path(plan: SetupPlan) -> str:
    """The memguard that this clone's git settings name, unless PATH has another one."""
    recorded = plan.git_settings.get(PATH_SETTING) or plan.git.setting(PATH_SETTING)
    if not (recorded and os.path.isabs(recorded) and shutil.which(recorded)):
        return ""
    # The same one may be on PATH only for now, in an activated environment.
    on_path = shutil.which("memguard")
    if on_path and not os.path.samefile(on_path, recorded):
        return ""
    return recorded


def _command(program: str = "memguard") -> str:
    """Our command. `program` is a name on PATH, or an absolute path with forward slashes."""

    def quote(found: re.Match[str]) -> str:
        return f'"{found[0]}"' if found[0][0] in _APOSTROPHES else f"'{found[0]}'"

    # PowerShell does not run a word that starts with a quote, so the quotes go inside the word.
    return f"{_NEEDS_QUOTES.sub(quote, program)} hook{_ENDING}"


def _copy_of(command: str) -> str:
    """A team's command, made to end with status 0, or ours if theirs is more than one call."""
    call = _ONE_CALL.fullmatch(command)
    return call[1] + _ENDING if call else _command()
