"""The package scripts, make targets and other tasks that manifests declared.

A command's name has the form `runner package task`, where the package may be empty.
"""

import posixpath
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import partial

from memguard.errors import AbsentError
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.command_syntax import invocations_in
from memguard.stale.declared_names import describe_removed_names, find_removed_names
from memguard.stale.declarers import Language
from memguard.stale.manifests import Tasks, runner_of, tasks_in
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search
from memguard.stale.vocabulary import Absence

_RULE = "stale-command"
_MANIFEST_NAMES = {
    "npm": ("package.json",),
    "make": ("*makefile", "*.mk"),
    "just": ("*justfile", "*.just"),
    "mise": ("*mise*.toml", "config*.toml", "_default"),
    "task": ("*.yml", "*.yaml"),  # An included Taskfile may have any name.
    "poe": ("pyproject.toml", "poe_tasks.*"),
}


def mentions_in(document: Document) -> Iterator[Mention]:
    for command in invocations_in(document.text):
        if not command.may_be_prose or command.start in document.markdown.code:
            name = f"{command.runner} {command.package} {command.task}"
            yield Mention(command.start, command.text, name)


def triggers_of(mention: Mention) -> Iterator[str]:
    runner, _, task = mention.name.split(" ")
    yield from map(triggers.file_changes, _MANIFEST_NAMES[runner])
    if runner == "mise":
        # A task may be a script with the task's name.
        yield triggers.path_comes_or_goes(task.rpartition(":")[2])


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    language = Language("manifests", _is_manifest, _declared)
    return find_removed_names(repo, mentions, language, partial(_absent_names, repo.snapshot))


def _is_manifest(path: str) -> bool:
    return runner_of(path) != ""


def _declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Those of the commands that a manifest defines."""
    asked = _for_runner_of(path, names)
    if not asked:
        return set()
    tasks = tasks_in(path, content)
    return {name for name in asked if _is_defined(name, path, tasks)}


def _absent_names(snapshot: Snapshot, names: set[str]) -> Absence:
    """Those of the commands that no manifest can define, and why that may be wrong."""
    absent, gap = set(names), ""
    runners = {name.partition(" ")[0] for name in names}
    if not runners:
        return Absence(absent, gap)
    manifests = [path for path in snapshot.files if runner_of(path) in runners]
    for path, content in snapshot.read_many(manifests):
        asked = _for_runner_of(path, absent)
        if isinstance(content, AbsentError):
            gap = "this clone lacks the content of some manifests"
        elif asked and isinstance(content, bytes):
            tasks = tasks_in(path, content)
            for name in asked:
                if _is_defined(name, path, tasks) or _is_possible(name, tasks):
                    absent.remove(name)
    return Absence(absent, gap)


def _for_runner_of(path: str, names: Collection[str]) -> list[str]:
    prefix = f"{runner_of(path)} "
    return [name for name in names if name.startswith(prefix)]


def _is_defined(name: str, path: str, tasks: Tasks) -> bool:
    _, package, task = name.split(" ")
    if task not in tasks.defined:
        return False
    if not package:
        return True
    # A command may give only the end of a package's folder or name: `web` for `@shop/web`.
    full_names = (posixpath.dirname(path), tasks.package)
    return any(f"/{full_name}".endswith(f"/{package}") for full_name in full_names)


def _is_possible(name: str, tasks: Tasks) -> bool:
    task = name.rpartition(" ")[2]
    return any(fnmatchcase(task, pattern) for pattern in tasks.possible)


COMMANDS = ReferenceKind(
    _RULE, mentions_in, triggers_of, find_candidates, partial(describe_removed_names, _RULE)
)
