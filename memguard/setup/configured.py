# OBSOLETE
"""Reads what a repository really runs. A comment, a title or a message that names us is nothing."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

_HOOK_IDS = ("memguard-format", "memguard-index", "memguard-validate", "memguard-fix")
_HOOK_TYPES = (
    *("pre-commit", "pre-merge-commit", "pre-push", "pre-rebase", "prepare-commit-msg"),
    *("commit-msg", "post-checkout", "post-commit", "post-merge", "post-rewrite"),
)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_MESSAGE = re.compile(r"""\b(?:echo|printf)\s(?:"[^"]*"|'[^']*'|[^;&|\n"'])*""")
_MEMGUARD = re.compile(
    r"""(?<![\w-])memguard(?:\.exe)?["']?[ \t]+(?:check|format|index|fix|action)\b"""
)
# The hook that pre-commit or prek installs calls `hook-impl`.
_PRE_COMMIT = re.compile(r"\bhook-impl\b|\b(?:pre[-_]commit|prek)[ \t]+run\b")


def parsed_yaml(text: str) -> Any:
    """What the text holds: an empty table if that is nothing, and None if it is not YAML."""
    try:
        value = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError):  # The last is for a date such as 0-0-0.
        return None
    return {} if value is None else value


def runs_memguard(script: str) -> bool:
    return _MEMGUARD.search(_commands_of(script)) is not None


def runs_pre_commit(script: str) -> bool:
    return _PRE_COMMIT.search(_commands_of(script)) is not None


def our_repositories(config: str) -> dict[int, dict[str, Any]]:
    """The items of pre-commit's `repos` that run memguard, by their place in that list."""
    found = {}
    for place, repository in enumerate(_list(parsed_yaml(config), "repos")):
        if any(map(_is_ours, _list(repository, "hooks"))):
            found[place] = repository
    return found


def our_stages(config: str) -> set[str]:
    """The git hooks at which pre-commit's settings run memguard."""
    settings = parsed_yaml(config)
    stages: set[str] = set()
    for repository in _list(settings, "repos"):
        for hook in filter(_is_ours, _list(repository, "hooks")):
            default = ["pre-commit", "pre-merge-commit"]
            if _value(repository, "repo") == "local":
                default = _list(settings, "default_stages") or default
            elif _value(hook, "id") == "memguard-fix":
                default = ["manual"]  # As our manifest has it.
            stages.update(map(str, _list(hook, "stages") or default))
    # pre-commit still takes `commit` for `pre-commit`, and `merge-commit` likewise.
    return {f"pre-{stage}" if stage in ("commit", "merge-commit") else stage for stage in stages}


def others_would_run_at_merges(config: str) -> bool:
    """A hook that names no stages runs at every git hook that pre-commit is installed as."""
    settings = parsed_yaml(config)
    return not _list(settings, "default_stages") and any(
        not _is_ours(hook) and not _list(hook, "stages")
        for repository in _list(settings, "repos")
        for hook in _list(repository, "hooks")
    )


def hook_types_to_install(config: str) -> list[str]:
    """The git hooks that a plain `pre-commit install` would write, by the team's settings."""
    named = _list(parsed_yaml(config), "default_install_hook_types")
    return [name for name in _HOOK_TYPES if name in named]


def _is_ours(hook: Any) -> bool:
    command = [_value(hook, "entry"), *_list(hook, "args")]
    words = " ".join(word for word in command if isinstance(word, str))
    return _value(hook, "id") in _HOOK_IDS or runs_memguard(words)


def lefthook_script(path: str, text: str, stage: str = "pre-commit") -> str:
    """The commands that lefthook's settings run at this stage, one on each line."""
    try:
        settings = tomllib.loads(text) if path.endswith(".toml") else parsed_yaml(text)
    except tomllib.TOMLDecodeError:
        return ""
    section = _value(settings, stage)
    return "\n".join(_lefthook_commands(section, seen=set()))


def workflow_values(workflow: str, key: str) -> list[str]:
    """What the jobs of a workflow and their steps have under `uses` or `run`."""
    values = []
    for job in _table(parsed_yaml(workflow), "jobs").values():
        values += [_value(part, key) for part in (job, *_list(job, "steps"))]
    return [value for value in values if isinstance(value, str)]


def _lefthook_commands(section: Any, seen: set[int]) -> Iterator[str]:
    if id(section) in seen:  # An alias can make a group hold itself.
        return
    seen.add(id(section))
    for job in (*_table(section, "commands").values(), *_list(section, "jobs")):
        if isinstance(_value(job, "run"), str):
            yield job["run"]
        yield from _lefthook_commands(_value(job, "group"), seen)


def _commands_of(script: str) -> str:
    lines = [_COMMENT.sub("", line) for line in script.splitlines()]
    return _MESSAGE.sub("", "\n".join(lines))


def _value(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _list(table: Any, key: str) -> list[Any]:
    value = _value(table, key)
    return value if isinstance(value, list) else []


def _table(table: Any, key: str) -> dict[Any, Any]:
    value = _value(table, key)
    return value if isinstance(value, dict) else {}
