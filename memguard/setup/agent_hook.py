"""Registers `memguard hook` with the client, and recognises a command that runs it.

The shared settings serve every clone, but the client reads them only if it starts at the repository
root. It reads the local settings from a subfolder too, so they get a copy. Equal hooks run once.

Clients run the command in sh or in PowerShell, and some deny the tool call if it fails. So it uses
only what the two shells share, and always ends with status 0.
"""

import os
import re
import shlex
import shutil
from itertools import pairwise
from typing import Any, NamedTuple

from memguard.clients.claude.settings import LOCAL, SHARED, command_line, items
from memguard.display.quoting import printable, quoted
from memguard.setup.client_settings import read_settings, set_setting
from memguard.setup.installed import PATH_SETTING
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
_SEPARATORS = ";&|()\n"
_MEMGUARD = re.compile(r"(?:.*[/\\])?memguard(?:\.\w+|@\S+)?")
_HARMLESS_ENDING = re.compile(r"\s*(?:;|\|\|)\s*(?:exit 0|true)[;\s]*$")
# A `#` starts a comment only at the start of a word, and outside quotes.
_QUOTATION_OR_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_MESSAGES = ("echo", "printf", "Write-Host", "Write-Output", "Write-Error")
_BEFORE_A_PROGRAM = ("{", "!", "if", "then", "else", "exec", "command")
_PREPARATIONS = ("cd", "export", "source", ".")
_APOSTROPHES = "'‘’‚‛"  # PowerShell takes each of these for a single quote.
_NEEDS_QUOTES = re.compile(rf"[{_APOSTROPHES}]+|[^\w/:.{_APOSTROPHES}-]+")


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
    # Someone who runs memguard in a way of their own needs that for every event.
    own = registered[0].command if registered else _command()
    hook = {"type": "command", "command": _safe_copy(own), "timeout": _TIMEOUT}
    missing = [event for event in EVENTS if all(found.event != event for found in registered)]
    for event in missing:
        _add(plan, SHARED, event, EVENTS[event], hook)
    if missing and hook["command"] == _command() and program_of(own) != "memguard":
        plan.remarks.append(
            "Your own command for the agent's hook could not be copied safely, so the other events "
            f"run the `memguard` on PATH. Edit them in {SHARED} if they need "
            f"{quoted(program_of(own))}."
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
        if found.command != command and (found.command in ours or _has_dead_path(found.command)):
            set_setting(owner, LOCAL, [*found.keys, "command"], command, "updates `memguard hook`")
    for found in shared:
        if all(found.event != other.event for other in local):
            copy = _safe_copy(found.command)
            # A path in the team's own command would lead nowhere from a subfolder.
            if copy == _command() or re.search(r"[/\\$]", copy):
                copy = command
            # Without `args` a shell runs it, and only a shell can end it with status 0.
            hook = {key: value for key, value in found.hook.items() if key != "args"}
            _add(owner, LOCAL, found.event, found.matcher, hook | {"command": copy})


def runs_the_hook(command: str) -> bool:
    """Whether a command runs the hook. A comment or a message that speaks of it does not."""
    return bool(program_of(command))


def program_of(command: str) -> str:
    """The program by which a command runs the hook, such as `uv`. It is "" if none does."""
    for words in _simple_commands(command):
        if _calls_the_hook(words, command):
            return next(word for word in words if word not in _BEFORE_A_PROGRAM)
        for flag, script in pairwise(words):
            if flag in ("-c", "-lc", "-Command") and (program := program_of(script)):
                return program
    return ""


def finds_its_program(command: str) -> bool:
    """False if the shell surely lacks the program by which a command runs the hook."""
    activates = any(words[0] in ("source", ".") for words in _simple_commands(command))
    if activates or re.search(r"\bPATH=", _without_comments(command)):
        return True
    program = os.path.expanduser(program_of(command))
    # Only the client's shell can tell where a variable or a relative path leads.
    is_relative_path = os.path.dirname(program) and not os.path.isabs(program)
    return bool("$" in program or is_relative_path or shutil.which(program))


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


def _has_dead_path(command: str) -> bool:
    """Whether `init` wrote this command for a memguard that has since been removed."""
    program = program_of(command)
    return command == _command(program) and os.path.isabs(program) and not shutil.which(program)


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


def _safe_copy(command: str) -> str:
    """A team's own way to run the hook, made to end with status 0.

    A command that does more than that is meant for its own event, so ours stands in for it.
    """
    command = _HARMLESS_ENDING.sub("", command).strip().rstrip("; ")
    *before, last = _simple_commands(command) or [[]]
    only_prepares = all(words[0] in _PREPARATIONS for words in before)
    # After `exec`, a comment or an `&`, the ending would not be reached, or not be valid.
    has_a_comment = _without_comments(command) != command
    can_go_on = not ("exec" in last or has_a_comment or command.endswith("&"))
    if only_prepares and can_go_on and _calls_the_hook(last, command):
        return command + _ENDING
    return _command()


def _without_comments(script: str) -> str:
    return _QUOTATION_OR_COMMENT.sub(lambda found: found[1] or "", script)


def _calls_the_hook(words: list[str], command: str) -> bool:
    for word, following in pairwise(words):
        # A command may first find memguard and keep it in a variable.
        is_found_first = word.startswith("$") and "/" not in word and "memguard" in command
        if following == "hook" and (_MEMGUARD.fullmatch(word) or is_found_first):
            return True
    return False


def _simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a script, without assignments, comments and messages."""
    lexer = shlex.shlex(_without_comments(command), posix=True, punctuation_chars=_SEPARATORS)
    lexer.commenters = ""  # It would also take a `#` inside a word, as in a URL, for a comment.
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    lexer.escape = ""  # A path on Windows has backslashes.
    try:
        tokens = list(lexer)
    except ValueError:  # A quote is left open.
        return []
    commands: list[list[str]] = [[]]
    for token in tokens:
        if not token.strip(_SEPARATORS):
            commands.append([])
        elif commands[-1] or not _ASSIGNMENT.fullmatch(token):
            commands[-1].append(token)
    return [words for words in commands if words and not set(words).intersection(_MESSAGES)]
