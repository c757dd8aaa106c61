"""Sets up what git runs: the commit hook, through any hook runner, and the merge driver."""

import contextlib
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from memguard.display.quoting import printable
from memguard.edit.diff import line_changes
from memguard.errors import MemguardError
from memguard.git.clone import merge_driver_of
from memguard.git.runner import Git
from memguard.markdown import yaml_editor
from memguard.markdown.document import Document
from memguard.setup.installed import (
    CONFIG,
    PATH_SETTING,
    PreCommitConfig,
    hook_script,
    name_of_runner,
    other_hook_runner,
    runs_memguard,
    runs_pre_commit,
)
from memguard.setup.plan import SetupPlan
from memguard.setup.source import Source

_FIND_MEMGUARD = f'm=$(command -v memguard || git config {PATH_SETTING}) && [ -x "$m" ]'
_SKIPPED = 'echo "memguard is not installed; skipped"'
_SCRIPT = f"""\
if command -v memguard >/dev/null; then
  memguard pre-commit --staged || exit 1
else {_SKIPPED}; fi"""
_LEFTHOOK_COMMAND = "pre-commit:\n  commands:\n    memguard:\n      run: |\n"
# Unless memguard merges or leaves markers, git's own text merge takes over.
_MERGE_DRIVER = (
    f'{{ {_FIND_MEMGUARD} && "$m" merge %O %A %B %L %P; }} || '
    "{ ! grep -q '^<<<<<<*< ours' %A && "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; } || exit 1"
)
_COMMENT = " # or memguard-validate, which never edits"
# What a local hook does depends on its `entry`, and not on its id.
_LOCAL_COMMENT = " # or `check --auto` (memguard-validate), which never edits"
_LOCAL_HOOK = {
    "id": "memguard",
    "name": "memguard",
    "entry": f"sh -c '{_FIND_MEMGUARD} || {{ {_SKIPPED}; exit 0; }}; "
    """exec "$m" pre-commit --auto'""",
    "language": "system",
    "always_run": True,
    "pass_filenames": False,
    "verbose": True,  # pre-commit hides the warnings of a hook that passes.
    "stages": ["pre-commit", "pre-merge-commit", "manual"],
}
_OUR_PRE_COMMIT = [sys.executable, "-P", "-m", "pre_commit"]
# pre-commit builds the hooks' environment with its own Python. These are the floors of our hooks.
_IS_NEW_ENOUGH = """\
import sys
from pre_commit.constants import VERSION
release = tuple(map(int, VERSION.split(".")[:2]))
sys.exit(sys.version_info < (3, 11) or release < (3, 2))
"""


def add_hook(plan: SetupPlan, source: Source | None) -> None:
    """Adds our hook to pre-commit's settings, unless it is there or another tool is in charge."""
    if other_hook_runner(plan) or PreCommitConfig(plan).ours:
        return
    edited = yaml_editor.with_item(plan.text(CONFIG), ["repos"], _repository(source))
    if not _write_config(plan, edited, source, "runs memguard before each commit"):
        plan.tasks.append(
            f"{CONFIG} cannot be edited safely. Add this to its `repos`:\n\n{_shown(source)}\n"
        )


def take_hooks_from(plan: SetupPlan, source: Source) -> None:
    """Swaps the local hook that `init` wrote for the source's. Others are the team's choice."""
    for place, present in PreCommitConfig(plan).ours.items():
        edited = None
        if present == _repository(None):
            text = plan.text(CONFIG).replace(_LOCAL_COMMENT, "")  # The editor drops no comment.
            edited = yaml_editor.with_value(text, ["repos", place], _repository(source))
        is_current = (present.get("repo"), present.get("rev")) == source
        if not (is_current or _write_config(plan, edited, source, "takes the source's hook")):
            plan.remarks.append(
                f"{CONFIG} keeps its own hooks for memguard. To take the source's, put this in "
                f"their place:\n\n{_shown(source)}\n"
            )


def activate_hook(plan: SetupPlan) -> None:
    """Has git run the hook in this clone, or says what another tool needs for that."""
    runner, config = other_hook_runner(plan), PreCommitConfig(plan)
    if not runner:
        if config.ours:
            _plan_missing_git_hooks(plan, config)
        return
    script = hook_script(plan, runner)
    if runs_memguard(script) or (config.ours and runs_pre_commit(script)):
        return
    lines = "pre-commit run || exit 1" if config.ours else _SCRIPT
    tool = name_of_runner(runner)
    if tool == "lefthook":
        lines = _LEFTHOOK_COMMAND + textwrap.indent(lines, " " * 8)
    shown = textwrap.indent(lines, "    ")
    plan.tasks.append(f"{tool} is in charge of the hooks here. Add this to {runner}:\n\n{shown}\n")


def add_merge_driver(plan: SetupPlan, store: str, others: list[str], is_asked: bool) -> None:
    """Names the driver for the store if asked, and sets its command if any store names it."""

    def names_driver(folder: str) -> bool:
        return merge_driver_of(plan.git, posixpath.join(folder, "MEMORY.md")) == "memguard"

    pattern = posixpath.join(store.replace(" ", "[[:space:]]"), "MEMORY*.md")
    # git cannot see the lines that a move is about to rewrite.
    is_planned = f"{pattern} merge=memguard" in plan.look_into(".gitattributes")
    is_wanted = is_asked or (plan.move and names_driver(plan.move.old))
    if is_wanted and not (is_planned or names_driver(store)):
        plan.append(".gitattributes", [f"{pattern} merge=memguard"], "merges the index by entry")
    if is_asked or any(map(names_driver, {store, *others})):
        # A driver with a name and no command stops every merge, so the command comes first.
        plan.set_git("merge.memguard.driver", _MERGE_DRIVER)
        plan.set_git("merge.memguard.name", "memguard: merge a memory index entry by entry")


def record_our_path(plan: SetupPlan) -> None:
    """Tells the local hooks and the driver where a memguard is that is not on PATH."""
    script = shutil.which("memguard", path=os.path.dirname(sys.executable))
    if script is None or shutil.which("memguard"):
        return
    # Every checkout shares the setting, and a linked worktree's own environment is temporary.
    is_temporary = plan.main_checkout and Path(script).is_relative_to(plan.git.root)
    if not (is_temporary and plan.git.setting(PATH_SETTING)):
        plan.set_git(PATH_SETTING, script.replace(os.sep, "/"))


def install_git_hooks(git: Git, stages: list[str]) -> None:
    """Has pre-commit write these git hooks, which must not exist. Raises MemguardError.

    A hook names the Python that installed it. So the user's own pre-commit is preferred to ours,
    which is removed with memguard.
    """
    theirs = shutil.which("pre-commit") or ""
    if os.path.isabs(theirs):  # A relative path would be a program of the repository.
        with contextlib.suppress(MemguardError):
            _install([theirs], git, stages)
            if _can_run_memguard(Path(git.common_dir, "hooks", stages[0])):
                return
    _install(_OUR_PRE_COMMIT, git, stages)


def _repository(source: Source | None) -> dict[str, Any]:
    """Our item of `repos`. Without a source, the hook runs the memguard that a clone has."""
    if source:
        return {"repo": source.url, "rev": source.ref, "hooks": [{"id": "memguard"}]}
    return {"repo": "local", "hooks": [_LOCAL_HOOK]}


def _write_config(plan: SetupPlan, edited: str | None, source: Source | None, message: str) -> bool:
    """Plans the editor's result, if it has one, with the file's own line ends."""
    if edited is not None:
        document = plan.read(CONFIG) or Document(CONFIG, b"")
        lines = [
            line if line in document.lines else _with_comment(line, source)
            for line in edited.removesuffix("\n").split("\n")
        ]
        plan.write(CONFIG, document.spliced(line_changes(document.lines, lines)), message)
    return edited is not None


def _shown(source: Source | None) -> str:
    return textwrap.indent(_with_comment(yaml_editor.dump([_repository(source)]), source), "    ")


def _with_comment(text: str, source: Source | None) -> str:
    comment = _COMMENT if source else _LOCAL_COMMENT
    return re.sub(r"(?m)- +id: memguard$", lambda found: found[0] + comment, text)


def _plan_missing_git_hooks(plan: SetupPlan, config: PreCommitConfig) -> None:
    """Plans the git hooks that this clone lacks, and never touches one that it has.

    pre-commit would rename that to `.legacy`, over any file of that name, and a script that goes by
    its own name stops working there.
    """
    folder = os.path.join(plan.git.common_dir, "hooks")
    for stage in ["pre-commit", "pre-merge-commit"] if config.wants_merge_hook else ["pre-commit"]:
        path = os.path.join(folder, stage)
        script = hook_script(plan, path)
        left_alone = f"Your own hook {printable(os.path.relpath(path))} was left as it is"
        if not os.path.lexists(path):
            plan.hook_stages.append(stage)
        elif runs_pre_commit(script) or runs_memguard(script):
            continue
        elif stage == "pre-commit":
            ours = shlex.join([sys.executable.replace(os.sep, "/"), *_OUR_PRE_COMMIT[1:]])
            program = "pre-commit" if shutil.which("pre-commit") else ours
            plan.tasks.append(
                f"{left_alone}, so commits are not checked yet. Have it run this, before any "
                f"`exit` or `exec`:\n\n    {program} run || exit 1\n"
            )
        else:
            plan.remarks.append(f"{left_alone}, so pre-commit does not run at that stage.")


def _can_run_memguard(hook: Path) -> bool:
    """Whether the hook that the user's pre-commit has written starts one that is new enough."""
    script = hook.read_text(errors="replace") if hook.is_file() else ""
    python = re.search(r"(?m)^INSTALL_PYTHON=(.+)$", script)
    if python is None:
        # prek is often installed as `pre-commit`. Ours would move its hook aside and run both.
        return runs_pre_commit(script)
    program = "".join(shlex.split(python[1]))
    # Our own Python has the pre-commit that we need.
    return program == sys.executable or not _run([program, "-c", _IS_NEW_ENOUGH], str(hook.parent))


def _install(program: list[str], git: Git, stages: list[str]) -> None:
    for stage in stages:
        # A branch from before the set-up has no settings, and must still be able to merge.
        flags = ["--allow-missing-config"] if stage == "pre-merge-commit" else []
        if failure := _run([*program, "install", "--hook-type", stage, *flags], git.root):
            raise MemguardError(f"`pre-commit install` failed: {failure}")


def _run(command: list[str], folder: str) -> str:
    """Runs a program. Returns its error, or ""."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    except OSError as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return (done.stdout + done.stderr).strip() or f"it ended with status {done.returncode}"
