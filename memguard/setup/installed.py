"""Tells which of memguard's checks a repository has set up, and which really run in this clone.

`init` and `status` both ask here. A comment, a title or a message that names memguard runs nothing.
"""

import json
import os
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import yaml

from memguard.clients.claude.settings import LOCAL, SHARED, items
from memguard.clients.claude.stores import find_loadings, introduction_of
from memguard.errors import UnreadableError
from memguard.git.clone import merge_driver_of
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import has_index_link, is_subagent
from memguard.places import USUAL_STORES
from memguard.system import path_from

CONFIG = ".pre-commit-config.yaml"
WORKFLOWS = ".github/workflows"
PATH_SETTING = "memguard.path"  # in git's settings, for a memguard that is not on PATH
FOLDER_KEY = "autoMemoryDirectory"  # in the client's settings
_HOOK_IDS = ("memguard", "memguard-format", "memguard-index", "memguard-validate", "memguard-fix")
INIT = "`memguard init`"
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
        repositories = items(self._settings, "repos")
        self._hooks = [(item, hook) for item in repositories for hook in items(item, "hooks")]
        # The items of `repos` that run memguard, by their place in that list.
        self.ours: dict[int, dict[str, Any]] = {
            place: item
            for place, item in enumerate(repositories)
            if any(map(_is_our_hook, items(item, "hooks")))
        }

    def runs_us_at(self, stage: str) -> bool:
        stages: list[Any] = []
        for repository, hook in self._hooks:
            default = ["pre-commit", "pre-merge-commit"]
            if _value(repository, "repo") == "local":
                default = items(self._settings, "default_stages") or default
            elif _value(hook, "id") == "memguard-fix":
                default = ["manual"]
            if _is_our_hook(hook):
                stages += items(hook, "stages") or default
        # pre-commit still takes `commit` for `pre-commit`, and `merge-commit` likewise.
        return stage in stages or stage.removeprefix("pre-") in stages

    @property
    def wants_merge_hook(self) -> bool:
        """Whether memguard runs at merges, and that git hook would start nobody else's hook."""
        # A hook that names no stages runs at every git hook that is installed.
        starts_others = not items(self._settings, "default_stages") and any(
            not _is_our_hook(hook) and not items(hook, "stages") for _, hook in self._hooks
        )
        return self.runs_us_at("pre-merge-commit") and not starts_others


def runs_memguard(script: str) -> bool:
    return _MEMGUARD.search(commands_in(script)) is not None


def runs_pre_commit(script: str) -> bool:
    return _PRE_COMMIT.search(commands_in(script)) is not None


def other_hook_runner(checkout: Checkout, stage: str = "pre-commit") -> str:
    """The file in which a tool other than pre-commit keeps what runs before a commit, or ""."""
    if os.path.isdir(os.path.join(checkout.git.root, ".husky")):
        return f".husky/{stage}"
    for path in filter(checkout.snapshot.is_taken_on_disk, _LEFTHOOK_FILES):
        return path
    folder = checkout.git.setting("core.hooksPath")
    return f"{folder.rstrip('/')}/{stage}" if folder else ""


def name_of_runner(file: str) -> str:
    """The tool that reads a file which `other_hook_runner` has returned."""
    return next((name for name in ("lefthook", "husky") if name in file), "core.hooksPath")


def hook_script(checkout: Checkout, path: str, stage: str = "pre-commit") -> str:
    """The commands that a script or lefthook's settings run, and the npm scripts that they call."""
    script = checkout.look_into(os.path.expanduser(path))
    if path in _LEFTHOOK_FILES:
        settings = _parsed(script, tomllib.loads if path.endswith(".toml") else yaml.safe_load)
        script = "\n".join(_lefthook_commands(_value(settings, stage)))
    if names := _PACKAGE_SCRIPT.findall(commands_in(script)):
        scripts = _table(_parsed(checkout.look_into("package.json"), json.loads), "scripts")
        script += "".join(f"\n{scripts.get(name, '')}" for name in names)
    return script


def has_commit_hook(checkout: Checkout) -> bool:
    """Whether the repository has memguard in pre-commit's settings, or in the tool in charge."""
    in_runner = runs_memguard(hook_script(checkout, other_hook_runner(checkout)))
    return in_runner or bool(PreCommitConfig(checkout).ours)


def git_hook(checkout: Checkout, stage: str) -> Hook:
    """Whether the script that git runs at this stage leads to memguard, and through which tool."""
    config, runner = PreCommitConfig(checkout), other_hook_runner(checkout, stage)
    path = checkout.git.path_of(f"hooks/{stage}")  # This follows core.hooksPath.
    is_executable = os.access(path, os.X_OK)

    def leads_to_us(file: str) -> bool:
        commands = hook_script(checkout, file, stage)
        return runs_memguard(commands) or (config.runs_us_at(stage) and runs_pre_commit(commands))

    script, tool = checkout.look_into(path), name_of_runner(runner)
    if is_executable and leads_to_us(path):
        if runs_memguard(hook_script(checkout, path)):
            return Hook("installed", tool if runner else "a script of its own")
        return Hook("installed", "prek" if re.search(r"\bprek\b", script) else "pre-commit")
    if runner and leads_to_us(runner):
        if is_executable and tool in path + script:
            return Hook("installed", tool)
        return Hook("not installed", tool, f"install the hooks of {tool} in this clone")
    is_in_config, remedy = config.runs_us_at(stage), ""
    is_taken = runner or os.path.lexists(path)  # `init` edits nobody's script.
    if stage == "pre-commit":
        remedy = f"add what {INIT} prints to your own hook, which must be executable"
    if not is_taken and (stage == "pre-commit" or config.wants_merge_hook):
        remedy = INIT
    if is_in_config:
        return Hook("not installed", "pre-commit", remedy)
    return Hook("not set up", remedy=remedy)


def merge_driver(checkout: Checkout, index: str) -> Hook:
    """Whether git merges this index with memguard."""
    if merge_driver_of(checkout.git, index) != "memguard":
        return Hook("not set up", remedy="`memguard init --merge-driver`")
    if checkout.git.setting("merge.memguard.driver"):
        return Hook("installed")
    return Hook("not installed", remedy=INIT)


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


def is_checks_only(checkout: Checkout, stores: Sequence[str], fork: str = "") -> bool:
    """Whether the team runs memguard, and nobody has set up a store for the agent to save in.

    An import alone is no such set-up, as a team may have had it before the checks. A store that
    has lost its import, but not the words of `init`, is a broken one.
    """
    if not has_checks(checkout, fork) or has_index_link(checkout.snapshot):
        return False
    if stores and any(FOLDER_KEY in checkout.look_into(path) for path in (SHARED, LOCAL)):
        return False
    importers = store_importers(checkout.snapshot, [*stores, *USUAL_STORES])
    for store, importer in (dict.fromkeys(stores, "CLAUDE.md") | importers).items():
        words = " ".join(checkout.look_into(importer).split())
        if introduction_of(store) in words or explains_notes(words):
            return False
    return True


def store_importers(snapshot: Snapshot, stores: Sequence[str]) -> dict[str, str]:
    """For each of these stores that the main agent loads in every clone, the importing file."""
    found = find_loadings(snapshot, [store for store in stores if not is_subagent(store)])
    return {store: loading.source for store, loading in found.items() if loading.is_committed}


def explains_notes(instructions: str) -> bool:
    """Whether instructions tell the agent how to write a note, as those from `init` do."""
    return "how to apply" in instructions.lower()


def _is_our_hook(hook: Any) -> bool:
    command = [_value(hook, "entry"), *items(hook, "args")]
    words = " ".join(word for word in command if isinstance(word, str))
    return str(_value(hook, "id")) in _HOOK_IDS or runs_memguard(words)


def _workflow_values(checkout: Checkout, key: str) -> Iterator[str]:
    """What the workflows' jobs and their steps have under `uses` or `run`."""
    for path in workflow_files(checkout):
        for job in _table(_parsed(checkout.look_into(path), yaml.safe_load), "jobs").values():
            values = (_value(part, key) for part in (job, *items(job, "steps")))
            yield from (value for value in values if isinstance(value, str))


def _lefthook_commands(section: Any) -> list[str]:
    jobs = [*_table(section, "commands").values(), *items(section, "jobs")]
    jobs += [inner for job in jobs for inner in items(_value(job, "group"), "jobs")]
    return [job["run"] for job in jobs if isinstance(_value(job, "run"), str)]


def commands_in(script: str) -> str:
    """A shell script without its comments and messages."""
    return _MESSAGE.sub("", _COMMENT.sub("", script))


def _parsed(text: str, parse: Callable[[str], Any]) -> Any:
    """What a settings file holds, or None if it is malformed."""
    try:
        return parse(text)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def _value(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _table(table: Any, key: str) -> dict[Any, Any]:
    value = _value(table, key)
    return value if isinstance(value, dict) else {}
