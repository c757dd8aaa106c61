"""Adds the hooks to pre-commit's settings or, where another tool is in charge, says what to add."""

import os
import subprocess
import sys
import textwrap

import yaml

from memguard.basics.errors import MemguardError
from memguard.fixes.yaml_text import yaml_value
from memguard.markdown.document import Document, Splice
from memguard.setup.changes import Changes
from memguard.setup.source import Source, guarded

CONFIG = ".pre-commit-config.yaml"
_COMMANDS = {"format": "format", "index": "index", "validate": "check", "fix": "fix"}
_LEFTHOOK = [
    f"{dot}lefthook.{kind}" for dot in ("", ".") for kind in ("yml", "yaml", "toml", "json")
]
_SKIPPED = '"memguard is not installed; skipped"'


def has_hooks(changes: Changes) -> bool:
    files = (CONFIG, ".husky/pre-commit", *_LEFTHOOK)
    return any("memguard" in changes.text(path) for path in files)


def add_hooks(changes: Changes, source: Source | None, is_set_up: bool) -> None:
    if manager := _other_manager(changes):
        if not has_hooks(changes) and "memguard" not in changes.text(manager):
            changes.remarks.append(_lines_for(manager))
        return
    if not (is_set_up or has_hooks(changes)):
        _add_to_config(changes, _repository_lines(source))
    hook = os.path.join(changes.git.common_dir, "hooks", "pre-commit")
    is_installed = CONFIG in changes.text(hook) or "prek" in changes.text(hook)
    changes.installs_hooks = "memguard" in changes.text(CONFIG) and not is_installed


def install(root: str) -> None:
    command = [sys.executable, "-P", "-m", "pre_commit", "install"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise MemguardError(f"`pre-commit install` failed: {(done.stdout + done.stderr).strip()}")


def _other_manager(changes: Changes) -> str:
    """The file in which another tool keeps what runs before a commit."""
    if os.path.isdir(os.path.join(changes.git.root, ".husky")):
        return ".husky/pre-commit"
    if lefthook := next((path for path in _LEFTHOOK if changes.read(path)), None):
        return lefthook
    folder = changes.git.setting("core.hooksPath")
    return folder and f"{folder.rstrip('/')}/pre-commit"


def _lines_for(manager: str) -> str:
    script = (
        "if command -v memguard >/dev/null; then\n"
        "  memguard format --staged && memguard index --staged && memguard check --staged || exit "
        "1\n"
        f"else echo {_SKIPPED}; fi"
    )
    if "lefthook" in manager:
        script = (
            "pre-commit:\n  commands:\n    memguard:\n      run: "
            f"|\n{textwrap.indent(script, ' ' * 8)}"
        )
    tool = next((name for name in ("husky", "lefthook") if name in manager), "core.hooksPath")
    return (
        f"{tool} is in charge of the hooks here. Add this to "
        f"{manager}:\n\n{textwrap.indent(script, '    ')}\n"
    )


def _repository_lines(source: Source | None) -> list[str]:
    if source:
        head = [f"- repo: {yaml_value(source.url)}", f"  rev: {yaml_value(source.ref)}", "  hooks:"]
        return head + [f"    - id: memguard-{name}" for name in _COMMANDS]
    lines = ["- repo: local", "  hooks:"]
    for name, command in _COMMANDS.items():
        stages = "manual" if name == "fix" else "pre-commit, pre-merge-commit, manual"
        lines += [
            f"    - id: memguard-{name}",
            f"      name: memguard {name}",
            f"      entry: sh -c '{guarded(f'{command} --auto', _SKIPPED)}'",
            "      language: system",
            "      always_run: true",
            "      pass_filenames: false",
            *["      verbose: true"] * (name in ("validate", "fix")),
            f"      stages: [{stages}]",
        ]
    return lines


def _add_to_config(changes: Changes, lines: list[str]) -> None:
    document = changes.read(CONFIG) or Document(CONFIG, b"")
    try:
        before = yaml.safe_load(document.text) or {}
        after = Document(CONFIG, document.spliced([_splice(document, lines)]))
        repositories = [*(before.get("repos") or []), *yaml.safe_load("\n".join(lines))]
        is_right = yaml.safe_load(after.text) == {**before, "repos": repositories}
    except (yaml.YAMLError, ValueError, AttributeError, TypeError, RecursionError):
        is_right = False
    if is_right:
        changes.write(CONFIG, after.raw, "runs the hooks before each commit")
    else:
        listed = textwrap.indent("\n".join(lines), "    ")
        changes.remarks.append(
            f"{CONFIG} cannot be edited safely. Add this to its `repos`:\n\n{listed}\n"
        )


def _splice(document: Document, lines: list[str]) -> Splice:
    top = yaml.compose(document.text, Loader=yaml.SafeLoader)
    pairs = (pair for pair in (top.value if top else ()) if pair[0].value == "repos")
    key, repositories = next(pairs, (None, None))
    indented = [f"  {line}" for line in lines]
    if key is None or repositories is None:
        return Splice(len(document.lines), len(document.lines), ["repos:", *indented])
    if not repositories.value:
        line = key.start_mark.line
        return Splice(line, line + 1, [document.lines[line].replace(" []", "", 1), *indented])
    end = min(repositories.end_mark.line + (repositories.end_mark.column > 0), len(document.lines))
    while not document.lines[end - 1].strip() or document.lines[end - 1].startswith("#"):
        end -= 1  # such a comment is about the next key
    return Splice(end, end, [" " * repositories.start_mark.column + line for line in lines])
