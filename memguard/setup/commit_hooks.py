"""Adds the hooks to pre-commit's settings or, where another tool is in charge, says what to add."""

import os
import shlex
import shutil
import sys
import textwrap
from typing import Any

from memguard.display.quoting import printable
from memguard.edit.yaml_text import yaml_value
from memguard.markdown.document import Document
from memguard.setup.changes import Changes
from memguard.setup.configured import (
    hook_types_to_install,
    lefthook_script,
    others_would_run_at_merges,
    our_repositories,
    our_stages,
    parsed_yaml,
    runs_memguard,
    runs_pre_commit,
)
from memguard.setup.pre_commit_config import with_repository
from memguard.setup.shell_commands import guarded
from memguard.setup.source import Source

CONFIG = ".pre-commit-config.yaml"
_COMMANDS = {"format": "format", "index": "index", "validate": "check", "fix": "fix"}
LEFTHOOK_FILES = (
    *("lefthook.yml", "lefthook.yaml", "lefthook.toml", "lefthook.json"),
    *(".lefthook.yml", ".lefthook.yaml", ".lefthook.toml", ".lefthook.json"),
)
_SKIPPED = '"memguard is not installed; skipped"'
_SCRIPT = f"""\
if command -v memguard >/dev/null; then
  memguard format --staged && memguard index --staged && memguard check --staged || exit 1
else echo {_SKIPPED}; fi"""
_LEFTHOOK_COMMAND = """\
pre-commit:
  commands:
    memguard:
      run: |
"""


def has_hooks(changes: Changes) -> bool:
    """Whether the repository has our hooks for pre-commit, or for the tool that is in charge."""
    manager = other_manager(changes)
    return bool(_ours_in_config(changes)) or runs_memguard(_script_of(changes, manager))


def add_hooks(changes: Changes, source: Source | None) -> None:
    if not (other_manager(changes) or _ours_in_config(changes)):
        _add_to_config(changes, _repository_lines(source))


def take_hooks_from(changes: Changes, source: Source) -> None:
    """Swap the local hooks that `init` wrote for the source's. Any others are the team's choice."""
    lines = _repository_lines(source)
    as_we_wrote_them = parsed_yaml("\n".join(_repository_lines(None)))
    for place, repository in _ours_in_config(changes).items():
        if repository.get("repo") != "local":
            if (repository.get("repo"), repository.get("rev")) != (source.url, source.ref):
                changes.remarks.append(
                    f"{CONFIG} keeps its own `repo` and `rev` for the hooks; edit them there."
                )
            continue
        document = changes.read(CONFIG)
        is_untouched = [repository] == as_we_wrote_them
        content = with_repository(document, lines, place) if document and is_untouched else None
        if content:
            changes.write(CONFIG, content, "takes the hooks from the source, not from each clone")
        else:
            changes.remarks.append(
                f"{CONFIG} has local hooks of your own, which stay. With these in their place, "
                f"teammates need not install memguard:\n\n{_indented(lines)}\n"
            )


def activate_hooks(changes: Changes) -> None:
    """Have git run the hooks in this clone, or say what another tool needs for that."""
    manager = other_manager(changes)
    is_in_config = bool(_ours_in_config(changes))
    if manager:
        script = _script_of(changes, manager)
        if not (runs_memguard(script) or (is_in_config and runs_pre_commit(script))):
            lines = "pre-commit run || exit 1" if is_in_config else _SCRIPT
            changes.tasks.append(_lines_for(manager, lines))
    elif is_in_config:
        _install_where_free(changes)


def _install_where_free(changes: Changes) -> None:
    """Plan the git hooks that this clone lacks.

    pre-commit would rename an existing hook to `.legacy`, over any file of that name, and a script
    that goes by its own name stops working there. So an existing hook is never touched.
    """
    folder = os.path.join(changes.git.common_dir, "hooks")
    config = changes.look_into(CONFIG)
    stages = ["pre-commit"]
    if not runs_pre_commit(changes.look_into(f"{folder}/pre-commit")):
        stages += hook_types_to_install(config)
    if "pre-merge-commit" in our_stages(config) and not others_would_run_at_merges(config):
        stages.append("pre-merge-commit")
    for stage in dict.fromkeys(stages):
        path = os.path.join(folder, stage)
        if not os.path.lexists(path):
            changes.hook_stages.append(stage)
            continue
        script = changes.look_into(path)
        if runs_pre_commit(script) or runs_memguard(script):
            continue
        left_alone = f"Your own hook {printable(os.path.relpath(path))} was left as it is"
        if stage == "pre-commit":
            changes.tasks.append(
                f"{left_alone}, so commits are not checked yet. Have it run this, before any "
                f"`exit` or `exec`:\n\n    {_pre_commit_program()} run || exit 1\n"
            )
        else:
            changes.remarks.append(f"{left_alone}, so pre-commit does not run at that stage.")


def _pre_commit_program() -> str:
    """As a hook starts it. git runs hooks in sh on Windows too."""
    if shutil.which("pre-commit"):
        return "pre-commit"
    return shlex.join([sys.executable.replace(os.sep, "/"), "-P", "-m", "pre_commit"])


def other_manager(changes: Changes) -> str:
    """The file in which another tool keeps what runs before a commit."""
    if os.path.isdir(os.path.join(changes.git.root, ".husky")):
        return ".husky/pre-commit"
    for path in LEFTHOOK_FILES:
        if changes.read(path):
            return path
    folder = changes.git.setting("core.hooksPath")
    return f"{folder.rstrip('/')}/pre-commit" if folder else ""


def _ours_in_config(changes: Changes) -> dict[int, dict[str, Any]]:
    return our_repositories(changes.look_into(CONFIG))


def _script_of(changes: Changes, path: str) -> str:
    text = changes.look_into(os.path.expanduser(path))
    return lefthook_script(path, text) if path in LEFTHOOK_FILES else text


def _indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def _lines_for(manager: str, lines: str) -> str:
    if "lefthook" in manager:
        tool = "lefthook"
        lines = _LEFTHOOK_COMMAND + textwrap.indent(lines, " " * 8)
    elif "husky" in manager:
        tool = "husky"
    else:
        tool = "core.hooksPath"
    listed = textwrap.indent(lines, "    ")
    return f"{tool} is in charge of the hooks here. Add this to {manager}:\n\n{listed}\n"


def _repository_lines(source: Source | None) -> list[str]:
    """Our item of `repos`. Without a source, the hooks run the memguard that a clone has."""
    if source:
        head = [f"- repo: {yaml_value(source.url)}", f"  rev: {yaml_value(source.ref)}", "  hooks:"]
        return head + [f"    - id: memguard-{name}" for name in _COMMANDS]
    lines = ["- repo: local", "  hooks:"]
    for name, command in _COMMANDS.items():
        script = guarded(f"{command} --auto", _SKIPPED)
        lines += [
            f"    - id: memguard-{name}",
            f"      name: memguard {name}",
            f"      entry: sh -c '{script}'",
            "      language: system",
            "      always_run: true",
            "      pass_filenames: false",
        ]
        if name in ("validate", "fix"):
            lines.append("      verbose: true")
        stages = "manual" if name == "fix" else "pre-commit, pre-merge-commit, manual"
        lines.append(f"      stages: [{stages}]")
    return lines


def _add_to_config(changes: Changes, lines: list[str]) -> None:
    document = changes.read(CONFIG) or Document(CONFIG, b"")
    content = with_repository(document, lines)
    if content is not None:
        changes.write(CONFIG, content, "runs the hooks before each commit")
        return
    changes.tasks.append(
        f"{CONFIG} cannot be edited safely. Add this to its `repos`:\n\n{_indented(lines)}\n"
    )
