"""Tells which of memguard's checks a repository has set up, and which really run in this clone.

`init` and `status` both ask here. A comment, a title or a message that names memguard runs nothing.
"""

import json
import os
import posixpath
import re
import shutil
import sys
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import yaml

from memguard.clients.claude.settings import LOCAL, SHARED
from memguard.clients.claude.stores import find_loadings, introduction_of
from memguard.display.quoting import printable, quoted
from memguard.display.terminal import command_line
from memguard.errors import UnreadableError
from memguard.git.clone import merge_driver_of
from memguard.git.history import History
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import has_index_link, is_subagent
from memguard.memory.former_imports import was_ever_imported
from memguard.places import USUAL_STORES
from memguard.system import path_from

CONFIG = ".pre-commit-config.yaml"
WORKFLOWS = ".github/workflows"
PATH_SETTING = "memguard.path"  # in git's settings, for a memguard that is not on PATH
FOLDER_KEY = "autoMemoryDirectory"  # in the client's settings
# The command that each hook id of `.pre-commit-hooks.yaml` runs.
HOOK_COMMANDS = {
    "memguard": "pre-commit",
    "memguard-format": "format",
    "memguard-index": "index",
    "memguard-validate": "check",
    "memguard-fix": "fix",
}

_INIT = "`memguard init`"
_LEFTHOOK_FILES = [
    f"{dot}lefthook.{ending}" for dot in ("", ".") for ending in ("yml", "yaml", "toml", "json")
]
_CI_OF_OTHER_FORGES = re.compile(
    r"\.gitlab-ci\.yml|bitbucket-pipelines\.yml|\.(?:gitea|forgejo)/workflows/.+"
)
# The Action of any owner, a copy of it in a folder, or a shared workflow of that name.
_OUR_ACTION = re.compile(r"/memguard(?:\.ya?ml)?/?(?:@|$)", re.IGNORECASE)
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#.*")
_MESSAGE = re.compile(r"""\b(?:echo|printf)\s(?:"[^"]*"|'[^']*'|[^;&|\n"'])*""")
_MEMGUARD = re.compile(
    r"""(?<![\w-])memguard(?:\.exe)?["']?[ \t]+(?:pre-commit|check|format|index|fix|action)\b"""
)
# The hook that pre-commit or prek installs calls `hook-impl`.
_PRE_COMMIT = re.compile(r"\bhook-impl\b|\b(?:pre[-_]commit|prek)[ \t]+run\b")
_PACKAGE_SCRIPT = re.compile(
    r"\b(?:npm|pnpm|yarn|bun)(?: +(?:run|run-script|-[\w-]+))* +([\w:.-]+)"
)


class Checkout:
    """Reads the files of a work tree, whether or not git ignores them."""

    def __init__(self, git: Git, snapshot: Snapshot) -> None:
        self.git = git
        self.snapshot = snapshot

    def real(self, path: str) -> str:
        """The path that symlinks lead to. It starts with `../` if outside the repository."""
        # Where git writes symlinks as plain files, as on Windows, only git knows what they are.
        path = self.snapshot.resolve(path) or path
        return path_from(self.git.root, os.path.realpath(os.path.join(self.git.root, path)))

    def look_into(self, path: str) -> str:
        """The text of a file in any encoding, or "" if there is none to read."""
        try:
            return (self._content(self.real(path)) or b"").decode("utf-8-sig", errors="replace")
        except UnreadableError:
            return ""

    def is_tracked(self, path: str) -> bool:
        return bool(self.snapshot.files.get(path))

    def _content(self, path: str) -> bytes | None:
        return self.snapshot.read_uncommitted(path)


class Hook(NamedTuple):
    """The state of one hook. "not installed" is what the repository has and this clone lacks."""

    state: Literal["installed", "partly installed", "not installed", "not set up"]
    through: str = ""  # the tool or file that runs it, or should
    remedy: str = ""  # the step that makes it run
    missing_events: tuple[str, ...] = ()  # the agent's hook may run at some events only


class PreCommitConfig:
    """What `.pre-commit-config.yaml` says of memguard."""

    def __init__(self, checkout: Checkout) -> None:
        self._settings = _parsed(checkout.look_into(CONFIG), yaml.safe_load)
        repositories = _list(self._settings, "repos")
        self._hooks = [(item, hook) for item in repositories for hook in _list(item, "hooks")]
        # The items of `repos` that run memguard, by their place in that list.
        self.ours: dict[int, dict[str, Any]] = {
            place: item
            for place, item in enumerate(repositories)
            if any(map(_is_our_hook, _list(item, "hooks")))
        }

    def runs_us_at(self, stage: str) -> bool:
        stages: list[Any] = []
        for repository, hook in self._hooks:
            default = ["pre-commit", "pre-merge-commit"]
            if _value(repository, "repo") == "local":
                default = _list(self._settings, "default_stages") or default
            elif _value(hook, "id") == "memguard-fix":
                default = ["manual"]
            if _is_our_hook(hook):
                stages += _list(hook, "stages") or default
        # pre-commit still takes `commit` for `pre-commit`, and `merge-commit` likewise.
        return stage in stages or stage.removeprefix("pre-") in stages

    @property
    def runs_others_at_merges(self) -> bool:
        """Whether someone else's hook names no stages, and so runs at every installed git hook."""
        return not _list(self._settings, "default_stages") and any(
            not _is_our_hook(hook) and not _list(hook, "stages") for _, hook in self._hooks
        )

    @property
    def hook_types(self) -> list[Any]:
        """The git hooks that the team asks a plain `pre-commit install` to write."""
        return _list(self._settings, "default_install_hook_types")


def runs_memguard(script: str) -> bool:
    return _MEMGUARD.search(_commands_in(script)) is not None


def runs_pre_commit(script: str) -> bool:
    return _PRE_COMMIT.search(_commands_in(script)) is not None


def other_hook_runner(checkout: Checkout) -> str:
    """The file in which a tool other than pre-commit keeps what runs before a commit, or ""."""
    if os.path.isdir(os.path.join(checkout.git.root, ".husky")):
        return ".husky/pre-commit"
    for path in filter(checkout.snapshot.is_taken_on_disk, _LEFTHOOK_FILES):
        return path
    folder = checkout.git.setting("core.hooksPath")
    return f"{folder.rstrip('/')}/pre-commit" if folder else ""


def hook_script(checkout: Checkout, path: str, stage: str = "pre-commit") -> str:
    """The commands that a script or lefthook's settings run, and the npm scripts that they call."""
    script = checkout.look_into(os.path.expanduser(path))
    if path in _LEFTHOOK_FILES:
        settings = _parsed(script, tomllib.loads if path.endswith(".toml") else yaml.safe_load)
        script = "\n".join(_lefthook_commands(_value(settings, stage), seen=set()))
    if names := _PACKAGE_SCRIPT.findall(_commands_in(script)):
        scripts = _table(_parsed(checkout.look_into("package.json"), json.loads), "scripts")
        script += "".join(f"\n{scripts.get(name, '')}" for name in names)
    return script


def has_commit_hook(checkout: Checkout) -> bool:
    """Whether the repository has memguard in pre-commit's settings, or in the tool in charge."""
    in_runner = runs_memguard(hook_script(checkout, other_hook_runner(checkout)))
    return in_runner or bool(PreCommitConfig(checkout).ours)


def git_hook(checkout: Checkout, stage: str) -> Hook:
    """Whether the script that git runs at this stage leads to memguard, and through which tool."""
    git, config = checkout.git, PreCommitConfig(checkout)
    path = git.path_of(f"hooks/{stage}")  # This follows core.hooksPath.
    script = hook_script(checkout, path) if os.access(path, os.X_OK) else ""
    is_huskys = ".husky" in path.replace(os.sep, "/").split("/")

    def leads_to_us(file: str) -> bool:
        commands = hook_script(checkout, file, stage)
        return runs_memguard(commands) or (config.runs_us_at(stage) and runs_pre_commit(commands))

    if script and leads_to_us(path):
        return Hook("installed", "husky" if is_huskys else _runner_of(script, git))
    if leads_to_us(f".husky/{stage}"):
        if script and is_huskys:
            return Hook("installed", "husky")
        return Hook("not installed", "husky", "`npx husky`")
    if any(map(leads_to_us, _LEFTHOOK_FILES)):
        if "lefthook" in script:
            return Hook("installed", "lefthook")
        return Hook("not installed", "lefthook", "`lefthook install`")
    full_path = os.path.join(git.root, path)
    if leads_to_us(path):
        chmod = command_line(["chmod", "+x", os.path.relpath(full_path).replace(os.sep, "/")])
        return Hook("not installed", "a script that is not executable", quoted(chmod, 10_000))
    remedy = _how_to_add(checkout, config, stage, os.path.lexists(full_path))
    if config.runs_us_at(stage):
        return Hook("not installed", "pre-commit", remedy)
    return Hook("not set up", remedy=remedy)


def _runner_of(script: str, git: Git) -> str:
    if not runs_memguard(script):
        return "prek" if re.search(r"\bprek\b", script) else "pre-commit"
    return "core.hooksPath" if git.setting("core.hooksPath") else "a script of its own"


def _how_to_add(checkout: Checkout, config: PreCommitConfig, stage: str, is_taken: bool) -> str:
    """The step that adds a git hook. `init` edits no other tool's settings and nobody's script."""
    runner, is_in_config = other_hook_runner(checkout), config.runs_us_at(stage)
    if stage == "pre-commit":
        if runner:
            return f"add the lines that {_INIT} prints to {printable(runner)}"
        if is_taken and is_in_config:
            return f"add the line that {_INIT} prints to your own pre-commit hook"
        return _INIT
    if runner or not is_in_config:
        return ""
    if is_taken:
        return "`memguard check --staged` in the script that you have there"
    if config.runs_others_at_merges:
        return f"`default_stages: [pre-commit]` in {CONFIG}, and then {_INIT},"
    return _INIT


def merge_driver(checkout: Checkout, index: str) -> Hook:
    """Whether git merges this index with memguard."""
    if merge_driver_of(checkout.git, index) != "memguard":
        return Hook("not set up", remedy="`memguard init --merge-driver`")
    if checkout.git.setting("merge.memguard.driver"):
        return Hook("installed")
    return Hook("not installed", remedy=_INIT)


def workflow_files(checkout: Checkout) -> list[str]:
    """The workflows that GitHub reads: it takes no other ending, and no subfolder."""
    files = (path for path in checkout.snapshot.files if posixpath.dirname(path) == WORKFLOWS)
    return [path for path in files if path.endswith((".yml", ".yaml"))]


def other_ci_files(checkout: Checkout) -> list[str]:
    """The CI settings of forges other than GitHub."""
    return list(filter(_CI_OF_OTHER_FORGES.fullmatch, checkout.snapshot.files))


def has_action(checkout: Checkout, fork: str = "") -> bool:
    """Whether a workflow uses the Action. `fork` is the `owner/name` of a renamed copy."""
    return any(
        _OUR_ACTION.search(action) or (fork and action.startswith(f"{fork}@"))
        for action in _workflow_values(checkout, "uses")
    )


def ci_runs_the_command(checkout: Checkout) -> bool:
    other_scripts = map(checkout.look_into, other_ci_files(checkout))
    return any(map(runs_memguard, [*_workflow_values(checkout, "run"), *other_scripts]))


def has_checks(checkout: Checkout, fork: str = "") -> bool:
    """Whether a hook or a workflow of the repository runs memguard."""
    return has_commit_hook(checkout) or has_action(checkout, fork) or ci_runs_the_command(checkout)


def is_checks_only(
    checkout: Checkout, stores: Sequence[str], history: History | None = None, fork: str = ""
) -> bool:
    """Whether the team runs memguard, and nobody has set up a store for the agent to save in.

    An import alone is no such set-up, as a team may have had it before the checks. A store that
    has lost its import is a broken one.
    """
    if not has_checks(checkout, fork) or has_index_link(checkout.snapshot):
        return False
    if stores and any(FOLDER_KEY in checkout.look_into(path) for path in (SHARED, LOCAL)):
        return False
    importers = store_importers(checkout.snapshot, [*stores, *USUAL_STORES])
    for store, importer in importers.items():
        words = " ".join(checkout.look_into(importer).split())
        if introduction_of(store) in words or explains_notes(words):
            return False
    if importers or history is None:
        return True
    return not any(was_ever_imported(history, f"{store}/MEMORY.md") for store in stores)


def store_importers(snapshot: Snapshot, stores: Sequence[str]) -> dict[str, str]:
    """For each of these stores that the main agent loads in every clone, the importing file."""
    found = find_loadings(snapshot, [store for store in stores if not is_subagent(store)])
    return {store: loading.source for store, loading in found.items() if loading.is_committed}


def explains_notes(instructions: str) -> bool:
    """Whether instructions tell the agent how to write a note, as those from `init` do."""
    return "how to apply" in instructions.lower()


def script_outside_path() -> str:
    """This memguard's own script if a shell would not find one, or else ""."""
    script = shutil.which("memguard", path=os.path.dirname(sys.executable))
    if script is None or shutil.which("memguard"):
        return ""
    return script.replace(os.sep, "/")


def _is_our_hook(hook: Any) -> bool:
    command = [_value(hook, "entry"), *_list(hook, "args")]
    words = " ".join(word for word in command if isinstance(word, str))
    return str(_value(hook, "id")) in HOOK_COMMANDS or runs_memguard(words)


def _workflow_values(checkout: Checkout, key: str) -> Iterator[str]:
    """What the workflows' jobs and their steps have under `uses` or `run`."""
    for path in workflow_files(checkout):
        for job in _table(_parsed(checkout.look_into(path), yaml.safe_load), "jobs").values():
            values = (_value(part, key) for part in (job, *_list(job, "steps")))
            yield from (value for value in values if isinstance(value, str))


def _lefthook_commands(section: Any, seen: set[int]) -> Iterator[str]:
    if id(section) in seen:  # An alias can make a group hold itself.
        return
    seen.add(id(section))
    for job in (*_table(section, "commands").values(), *_list(section, "jobs")):
        if isinstance(_value(job, "run"), str):
            yield job["run"]
        yield from _lefthook_commands(_value(job, "group"), seen)


def _commands_in(script: str) -> str:
    return _MESSAGE.sub("", _COMMENT.sub("", script))


def _parsed(text: str, parse: Callable[[str], Any]) -> Any:
    """What a settings file holds, or None if it is malformed."""
    try:
        return parse(text)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def _value(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _list(table: Any, key: str) -> list[Any]:
    value = _value(table, key)
    return value if isinstance(value, list) else []


def _table(table: Any, key: str) -> dict[Any, Any]:
    value = _value(table, key)
    return value if isinstance(value, dict) else {}
