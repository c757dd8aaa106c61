"""Adds the hooks to pre-commit's settings or, where another tool is in charge, says what to add."""

import os
import subprocess
import sys
import textwrap

from memguard.basics.errors import MemguardError
from memguard.fixes.yaml_text import yaml_value
from memguard.markdown.document import Document
from memguard.setup.changes import Changes
from memguard.setup.pre_commit_config import with_repository
from memguard.setup.source import Source, guarded

CONFIG = ".pre-commit-config.yaml"
_COMMANDS = {"format": "format", "index": "index", "validate": "check", "fix": "fix"}
_LEFTHOOK = (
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
    files = (CONFIG, ".husky/pre-commit", *_LEFTHOOK)
    return any(changes.names(path, "memguard") for path in files)


def add_hooks(changes: Changes, source: Source | None, is_set_up: bool) -> None:
    if manager := _other_manager(changes):
        if not has_hooks(changes) and not changes.names(manager, "memguard"):
            changes.remarks.append(_lines_for(manager))
        return
    if not (is_set_up or has_hooks(changes)):
        _add_to_config(changes, _repository_lines(source))
    hook = os.path.join(changes.git.common_dir, "hooks", "pre-commit")
    is_installed = changes.names(hook, CONFIG) or changes.names(hook, "prek")
    changes.installs_hooks = changes.names(CONFIG, "memguard") and not is_installed


def install(root: str) -> None:
    command = [sys.executable, "-P", "-m", "pre_commit", "install"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise MemguardError(f"`pre-commit install` failed: {(done.stdout + done.stderr).strip()}")


def _other_manager(changes: Changes) -> str:
    """The file in which another tool keeps what runs before a commit."""
    if os.path.isdir(os.path.join(changes.git.root, ".husky")):
        return ".husky/pre-commit"
    for path in _LEFTHOOK:
        if changes.read(path):
            return path
    folder = changes.git.setting("core.hooksPath")
    return f"{folder.rstrip('/')}/pre-commit" if folder else ""


def _lines_for(manager: str) -> str:
    lines = _SCRIPT
    if "lefthook" in manager:
        tool = "lefthook"
        lines = _LEFTHOOK_COMMAND + textwrap.indent(_SCRIPT, " " * 8)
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
    listed = textwrap.indent("\n".join(lines), "    ")
    changes.remarks.append(
        f"{CONFIG} cannot be edited safely. Add this to its `repos`:\n\n{listed}\n"
    )
