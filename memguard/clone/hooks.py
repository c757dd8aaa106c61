"""Which of memguard's hooks really run in this clone."""

import os
import re
from typing import Literal, NamedTuple

from memguard.clients.claude.our_plugin import plugin_state
from memguard.clients.claude.start import Start
from memguard.repo.git import split_paths
from memguard.setup import commit_hooks, workflow
from memguard.setup.agent_hooks import EVENTS
from memguard.setup.changes import Changes
from memguard.setup.configured import (
    lefthook_script,
    our_stages,
    runs_memguard,
    runs_pre_commit,
)

_RUNS_THE_AGENTS_HOOK = re.compile(r"memguard.* hook\b", re.DOTALL)

# "not installed" is what the repository has set up and this clone lacks.
State = Literal["installed", "not installed", "not set up"]


class Hook(NamedTuple):
    state: State
    through: str = ""  # The tool or file that runs it, or should.


def git_hook(files: Changes, stage: str) -> Hook:
    """Follows the script that git runs at this stage to the settings of the tool that wrote it."""
    git = files.git
    path = git.path_of(f"hooks/{stage}")  # This follows core.hooksPath.
    script = files.look_into(path) if os.access(path, os.X_OK) else ""
    is_in_config = stage in our_stages(files.look_into(commit_hooks.CONFIG))

    def leads_to_us(commands: str) -> bool:
        return runs_memguard(commands) or (is_in_config and runs_pre_commit(commands))

    is_huskys = ".husky" in path.replace(os.sep, "/").split("/")
    if leads_to_us(script):
        return Hook("installed", "husky" if is_huskys else _runner_of(script, files))
    if leads_to_us(files.look_into(f".husky/{stage}")):
        return Hook("installed" if script and is_huskys else "not installed", "husky")
    for name in commit_hooks.LEFTHOOK_FILES:
        if leads_to_us(lefthook_script(name, files.look_into(name), stage)):
            return Hook("installed" if "lefthook" in script else "not installed", "lefthook")
    if leads_to_us(files.look_into(path)):
        return Hook("not installed", "a script that is not executable")
    return Hook("not installed", "pre-commit") if is_in_config else Hook("not set up")


def _runner_of(script: str, files: Changes) -> str:
    if not runs_memguard(script):
        return "prek" if re.search(r"\bprek\b", script) else "pre-commit"
    return "core.hooksPath" if files.git.setting("core.hooksPath") else "a script of its own"


def agent_hooks(start: Start) -> str:
    """What has the client run `memguard hook` there: "settings", "plugin", or ""."""
    if start.values.get("disableAllHooks") is True:
        return ""
    commands = [command for event in EVENTS for command in start.hook_commands(event)]
    if any(map(_RUNS_THE_AGENTS_HOOK.search, commands)):
        return "settings"
    return "plugin" if plugin_state(start) == "runs" else ""


def merge_driver(files: Changes, index: str) -> Hook:
    _, _, driver = split_paths(files.git.run("check-attr", "-z", "merge", "--", index))
    if driver != "memguard":
        return Hook("not set up")
    has_command = files.git.setting("merge.memguard.driver")
    return Hook("installed" if has_command else "not installed")


def pull_request_workflow(files: Changes) -> Hook:
    if workflow.has_action(files, None):
        return Hook("installed", "the Action")
    if workflow.runs_the_command(files):
        return Hook("installed", "the command")
    return Hook("not set up")
