"""Whether the client really runs `memguard hook` where it is started, and if not, why."""

import os
import shutil
from typing import NamedTuple

from memguard.clients.claude.our_plugin import plugin_state
from memguard.clients.claude.start import Start
from memguard.display.quoting import printable, quoted
from memguard.setup.agent_hooks import EVENTS
from memguard.setup.changes import Changes
from memguard.setup.hook_command import may_change_the_path, program_of, runs_the_hook
from memguard.setup.shell_commands import script_outside_path
from memguard.status import remedies


class AgentHook(NamedTuple):
    through: str = ""  # It is "settings" or "plugin", or "" if the hook does not run.
    missing_events: tuple[str, ...] = ()
    problem: str = ""  # Why a hook that is registered does not run.
    remedy: str = ""


def agent_hook(start: Start, files: Changes) -> AgentHook:
    commands = {event: list(filter(runs_the_hook, start.hook_commands(event))) for event in EVENTS}
    registered = [command for found in commands.values() for command in found]
    plugin = plugin_state(start)
    if start.values.get("disableAllHooks") is True and (registered or plugin == "hooks disabled"):
        problem = "`disableAllHooks` turns the agent's hook off"
        return AgentHook(problem=problem, remedy="take that setting out")
    working = {command for command in registered if _finds_its_program(command)}
    missing = tuple(event for event, found in commands.items() if working.isdisjoint(found))
    if not missing:
        return AgentHook("settings")
    if plugin == "runs":
        return AgentHook("plugin")
    if broken := [command for event in missing for command in commands[event]]:
        return _without_its_program(broken[-1], start, files)
    if working:
        return AgentHook("settings", missing)
    if plugin == "no program":
        return AgentHook(problem="the plugin does not find `memguard`", remedy=_put_on_path())
    if plugin == "not installed":
        problem = "the plugin is enabled, but the client does not have it"
        return AgentHook(problem=problem, remedy=remedies.INSTALL_THE_PLUGIN)
    return AgentHook()


def _finds_its_program(command: str) -> bool:
    if may_change_the_path(command):
        return True
    program = os.path.expanduser(program_of(command))
    # Only the client's shell can tell where a variable or a relative path leads.
    is_relative_path = os.path.dirname(program) and not os.path.isabs(program)
    return bool("$" in program or is_relative_path or shutil.which(program))


def _without_its_program(command: str, start: Start, files: Changes) -> AgentHook:
    program = program_of(command)
    problem = f"the agent's hook does not find {quoted(program, width=200)}"
    if os.path.basename(program).lower().removesuffix(".exe") != "memguard":
        return AgentHook(problem=problem, remedy=f"install {quoted(program)}, or put it on PATH")
    can_find_us = shutil.which("memguard") or script_outside_path()
    if can_find_us and not start.misses_local_settings:
        return AgentHook(problem=problem, remedy=remedies.with_local_settings(remedies.INIT, files))
    return AgentHook(problem=problem, remedy=_put_on_path())


def _put_on_path() -> str:
    script = script_outside_path()
    return f"put {printable(os.path.dirname(script)) or 'memguard'} on PATH"
