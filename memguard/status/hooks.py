"""Which of memguard's hooks really run in this clone."""

import contextlib
import os
import re
from typing import Literal, NamedTuple

from memguard.display.quoting import memguard_command, printable
from memguard.errors import MemguardError
from memguard.git.runner import split_paths
from memguard.setup import commit_hooks, workflow
from memguard.setup.changes import Changes
from memguard.setup.configured import (
    lefthook_script,
    others_would_run_at_merges,
    our_stages,
    runs_memguard,
    runs_pre_commit,
)
from memguard.setup.source import choose_source
from memguard.status.remedies import INIT, shell_command

# "not installed" is what the repository has set up and this clone lacks.
State = Literal["installed", "partly installed", "not installed", "not set up"]


class Hook(NamedTuple):
    state: State
    through: str = ""  # The tool or file that runs it, or should.
    remedy: str = ""  # The step that makes it run.
    missing_events: tuple[str, ...] = ()  # The agent's hook may run at some events only.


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
        if script and is_huskys:
            return Hook("installed", "husky")
        return Hook("not installed", "husky", "`npx husky`")
    for name in commit_hooks.LEFTHOOK_FILES:
        if leads_to_us(lefthook_script(name, files.look_into(name), stage)):
            if "lefthook" in script:
                return Hook("installed", "lefthook")
            return Hook("not installed", "lefthook", "`lefthook install`")
    if leads_to_us(files.look_into(path)):
        remedy = shell_command("chmod", "+x", os.path.relpath(os.path.join(git.root, path)))
        return Hook("not installed", "a script that is not executable", remedy)
    remedy = _how_to_add(files, stage, path, is_in_config)
    if is_in_config:
        return Hook("not installed", "pre-commit", remedy)
    return Hook("not set up", remedy=remedy)


def _how_to_add(files: Changes, stage: str, path: str, is_in_config: bool) -> str:
    """`init` edits neither another tool's settings nor someone's own hook."""
    manager = commit_hooks.other_manager(files)
    if stage == "pre-commit" and manager:
        return f"add the lines that `memguard init` prints to {printable(manager)}"
    is_taken = os.path.lexists(os.path.join(files.git.root, path))
    if stage == "pre-commit" and is_taken and is_in_config:
        return "add the line that `memguard init` prints to your own pre-commit hook"
    if stage == "pre-commit":
        return INIT
    if manager or not is_in_config:
        return ""
    if is_taken:
        return "`memguard check --staged` in the script that you have there"
    if others_would_run_at_merges(files.look_into(commit_hooks.CONFIG)):
        return f"`default_stages: [pre-commit]` in {commit_hooks.CONFIG}, and then `memguard init`,"
    return INIT


def _runner_of(script: str, files: Changes) -> str:
    if not runs_memguard(script):
        return "prek" if re.search(r"\bprek\b", script) else "pre-commit"
    return "core.hooksPath" if files.git.setting("core.hooksPath") else "a script of its own"


def merge_driver(files: Changes, index: str) -> Hook:
    _, _, driver = split_paths(files.git.run("check-attr", "-z", "merge", "--", index))
    if driver != "memguard":
        return Hook("not set up", remedy="`memguard init --merge-driver`")
    if files.git.setting("merge.memguard.driver"):
        return Hook("installed")
    return Hook("not installed", remedy=INIT)


def pull_request_workflow(files: Changes) -> Hook:
    if workflow.has_action(files, None):
        return Hook("installed", "the Action")
    if workflow.runs_the_command(files):
        return Hook("installed", "the command")
    return Hook("not set up", remedy=_how_to_add_a_workflow(files))


def _how_to_add_a_workflow(files: Changes) -> str:
    if workflow.is_on_another_forge(files):
        return "`memguard check --since BASE` in your CI"
    with contextlib.suppress(MemguardError):  # It is for `init` to refuse a bad source.
        source = choose_source(None).source
        if source and not workflow.obstacle_to(files, source):
            return memguard_command("init", "--source", f"{source.url}@{source.ref}")
    return "`memguard init --source GITHUB_URL@REF`"
