"""References to the package scripts, make targets and other tasks that manifests declared.

A mention's name has the form `runner package task`, where the package may be empty. To support
another task runner, add a reader and a row to `_RUNNERS`.
"""

import glob
import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from memguard.errors import AbsentError
from memguard.git.blobs import blob_id
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.declared_names import Language, find_removed_names
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search
from memguard.stale.pipeline import describe_removed_names
from memguard.stale.source import table_at
from memguard.stale.vocabulary import Absence
from memguard.text import regex

_RULE = "stale-command"
_TASKFILE = regex(r"(?:taskfile[^/]*|(?:^|/)\.?taskfiles/.*)\.ya?ml$")
_MISE_SETTINGS = regex(r"(?:^|/)\.?mise(?:/config)?(?:\.\w+)*\.toml$")
_MISE_SCRIPT = regex(r"(?:^|/)\.?mise[/-]tasks/(.+)")

_MAKE_RULE = regex(r"(?m)^(?!\.PHONY)([^\s:#=][^:#=\n]*)::?(?!=)")
_MAKE_VARIABLE = regex(r"(?m)^\w+ *[:+?]?=(.*)")
_JUST_RECIPE = regex(
    r"""(?mx)
    ^(?: alias\ +([\w-]+)\ *:=
       | mod\??\ +([\w-]+)
       | @?([\w-]+)[^\n:]*:(?!=) )
    """
)


class _Tasks(NamedTuple):
    """What one manifest defines."""

    defined: Collection[str]
    # Globs for what else the manifest may define, by a pattern rule or in a file that it includes.
    possible: Collection[str] = ()
    package: str = ""  # The name by which a command can choose this manifest.


class _Program(NamedTuple):
    """The command line of a program that runs tasks."""

    package_options: tuple[str, ...] = ()  # The word after one of these is a package or a folder.
    run_words: tuple[str, ...] = ()  # The word after one of these is a task.
    own_commands: tuple[str, ...] = ()  # Without a run word, these are no tasks.
    only_shortcuts: tuple[str, ...] = ()  # If there are any, all other tasks need a run word.

    def runs_directly(self, task: str) -> bool:
        """Whether the word names a task without a run word before it."""
        return task in self.only_shortcuts if self.only_shortcuts else task not in self.own_commands


class _Runner(NamedTuple):
    """A format of manifests, with the programs that read it."""

    programs: dict[str, _Program]
    file_names: tuple[str, ...]  # Globs that cover its manifests' names, in lower case.
    read: Callable[[str, str], _Tasks]  # It takes a manifest's path and text.
    is_manifest: Callable[[str, str], object]  # It takes a file's path and name, in lower case.


def mentions_in(document: Document) -> Iterator[Mention]:
    text = document.text
    if not any(f"{name} " in text for name in _RUNNER_OF_PROGRAM):
        return  # This is much quicker than the pattern.
    for command in _COMMAND.finditer(text):
        # "make sure" and "just run" are English, and "npm run" is not.
        program = _RUNNERS[_RUNNER_OF_PROGRAM[command["program"]]].programs[command["program"]]
        is_plain = "run" in program.run_words and command["arguments"].startswith(" run ")
        mention = _read_command(command, program)
        if mention and (is_plain or mention.start in document.markdown.code):
            yield mention


def _read_command(command: re.Match[str], program: _Program) -> Mention | None:
    """Returns the command up to the last word that it takes to name its task, if it has one."""
    arguments, package, task = command["arguments"], command["folder"] or "", ""
    has_run_word = False
    length = 0
    words = re.finditer(r"\S+", arguments)
    for found in words:
        word, _, value = found[0].partition("=")
        if word == "--":
            break
        if word in program.package_options:
            last = found if value else next(words, found)
            package = (value or last[0]).strip("\"'")
            length = last.end()
        elif word in program.run_words and not (has_run_word or task):
            has_run_word = True
        elif not (task or value or word.startswith("-")):
            task = word.rstrip(".:")
            length = found.start() + len(task)
    if not task or not (has_run_word or program.runs_directly(task)):
        return None
    runner, package = _RUNNER_OF_PROGRAM[command["program"]], posixpath.normpath(package)
    text = command["program"] + arguments[:length]
    return Mention(command.start("program"), text, f"{runner} {package.lstrip('./')} {task}")


def triggers_of(mention: Mention) -> Iterator[str]:
    runner, _, task = mention.name.split(" ")
    yield from map(triggers.file_changes, _RUNNERS[runner].file_names)
    if runner == "mise":
        # A task may be a script with the task's name.
        yield triggers.path_comes_or_goes(task.rpartition(":")[2])


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    language = Language("manifests", lambda path: bool(_runner_of(path)), declared)
    return find_removed_names(repo, mentions, language, partial(_absent_names, repo.snapshot))


def declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Returns those of the commands that a manifest defines."""
    asked = _for_runner_of(path, names)
    if not asked:
        return set()
    tasks = _tasks_in(path, content)
    return {name for name in asked if _is_defined(name, path, tasks)}


def _absent_names(snapshot: Snapshot, names: set[str]) -> Absence:
    """Returns those of the commands that no manifest can define, and why that may be wrong."""
    absent, gap = set(names), ""
    runners = {name.partition(" ")[0] for name in names}
    manifests = [path for path in snapshot.files if _runner_of(path) in runners]
    for path, content in snapshot.read_many(manifests):
        asked = _for_runner_of(path, absent)
        if isinstance(content, AbsentError):
            gap = "this clone lacks the content of some manifests"
        elif asked and isinstance(content, bytes):
            tasks = _cached_tasks_in(snapshot, path, content)
            for name in asked:
                task = name.rpartition(" ")[2]
                is_possible = any(fnmatchcase(task, pattern) for pattern in tasks.possible)
                if is_possible or _is_defined(name, path, tasks):
                    absent.remove(name)
    return Absence(absent, gap)


def _for_runner_of(path: str, names: Collection[str]) -> list[str]:
    prefix = f"{_runner_of(path)} "
    return [name for name in names if name.startswith(prefix)]


def _is_defined(name: str, path: str, tasks: _Tasks) -> bool:
    _, package, task = name.split(" ")
    # A command may give only the end of a package's folder or name: `web` for `@shop/web`.
    full_names = (posixpath.dirname(path), tasks.package)
    is_chosen = not package or any(f"/{full}".endswith(f"/{package}") for full in full_names)
    return is_chosen and task in tasks.defined


def _runner_of(path: str) -> str:
    """Returns the task runner whose tasks a file defines, or ""."""
    path = path.lower()
    for name, runner in _RUNNERS.items():
        if runner.is_manifest(path, path.rpartition("/")[2]):
            return name
    return ""


def _cached_tasks_in(snapshot: Snapshot, path: str, content: bytes) -> _Tasks:
    def compute(keys: list[str]) -> dict[str, Any]:
        defined, possible, package = _tasks_in(path, content)
        return {keys[0]: (list(defined), list(possible), package)}

    if not path.endswith((".yml", ".yaml")):  # Only YAML is slower to parse than to look up.
        return _tasks_in(path, content)
    key = f"{blob_id(content)} {path}"
    return _Tasks(*snapshot.cache.get_or_compute("tasks", [key], compute)[key])


def _tasks_in(path: str, content: bytes) -> _Tasks:
    text = content.decode("utf-8-sig", errors="replace")
    try:
        return _RUNNERS[_runner_of(path)].read(path, text)
    except (ValueError, RecursionError):
        # A manifest that does not parse may define any task whose name it holds.
        words = re.findall(r"[\w:.-]*\w", text)
        parts = [word.rpartition(".")[2] for word in words]
        return _Tasks(defined=(), possible={*words, *parts})


def _read_package_json(path: str, text: str) -> _Tasks:
    package = json.loads(text)
    return _Tasks(table_at(package, "scripts"), package=str(table_at(package).get("name", "")))


def _read_makefile(path: str, text: str) -> _Tasks:
    targets = set(" ".join(_MAKE_RULE.findall(text)).split())
    pattern_rules = [target for target in targets if "%" in target and target != "%"]
    possible = [glob.escape(rule).replace("%", "*") for rule in pattern_rules]
    if any("$" in target for target in targets):
        # A rule such as `$(SERVICES):` defines each word of a variable.
        words = " ".join(_MAKE_VARIABLE.findall(text)).split()
        possible += map(glob.escape, words)
    return _Tasks(targets, possible)


def _read_justfile(path: str, text: str) -> _Tasks:
    return _Tasks(
        {alias or module or recipe for alias, module, recipe in _JUST_RECIPE.findall(text)}
    )


def _read_mise(path: str, text: str) -> _Tasks:
    script = _MISE_SCRIPT.search(path)
    if script:
        # The script db/seed.sh is the task db:seed, and db/_default is the task db.
        name = script[1].removesuffix("/_default").replace("/", ":")
        return _Tasks({name, posixpath.splitext(name)[0]})
    settings = _parse(path, text)
    names = _with_aliases(table_at(settings, "tasks"), "alias")
    if "includes" in table_at(settings, "task_config"):
        return _Tasks(names, possible=["*"])
    return _Tasks(names)


def _read_taskfile(path: str, text: str) -> _Tasks:
    taskfile = _parse(path, text)
    names = _with_aliases(table_at(taskfile, "tasks"), "aliases")
    namespace = _usual_namespace(path)
    if namespace:
        names |= {f"{namespace}:{name}" for name in names}
    possible = [name for name in names if "*" in name]
    for prefix, include in table_at(taskfile, "includes").items():
        included = str(table_at(include).get("taskfile", include))
        if not included.endswith((".yml", ".yaml")):
            included = posixpath.join(included, "Taskfile.yml")
        is_read_here = _runner_of(included) == "task" and _usual_namespace(included) == prefix
        if not is_read_here:
            possible.append("*" if "flatten" in table_at(include) else f"{prefix}:*")
    return _Tasks(names, possible)


def _usual_namespace(path: str) -> str:
    """Returns `db` for db/Taskfile.yml, Taskfile.db.yml and taskfiles/db.yml."""
    folder, name = posixpath.split(path.lower())
    stem = posixpath.splitext(name)[0]
    return stem.replace("taskfile", "").strip("._-") or posixpath.basename(folder)


def _read_poe(path: str, text: str) -> _Tasks:
    document = _parse(path, text)
    # A file of poe's own may leave out the tables around its settings.
    settings = table_at(document, "tool", "poe") or table_at(document)
    names = set(table_at(settings, "tasks"))
    for group in table_at(settings, "groups").values():
        names.update(table_at(group, "tasks"))
    if "include" in settings or "include_script" in settings:
        return _Tasks(names, possible=["*"])
    return _Tasks(names)


def _with_aliases(tasks: dict[str, Any], key: str) -> set[str]:
    names = set(tasks)
    for task in tasks.values():
        aliases = table_at(task).get(key)
        if isinstance(aliases, str):
            names.add(aliases)
        elif isinstance(aliases, list):
            names.update(alias for alias in aliases if isinstance(alias, str))
    return names


def _parse(path: str, text: str) -> object:
    """Parses a text in the format of its extension, or raises ValueError."""
    if path.endswith(".json"):
        return json.loads(text)
    if path.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)
    import yaml

    try:
        # This loader makes only strings, so a task called `on` or `1` keeps its name.
        return yaml.load(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(path) from error


_RUN = ("run", "run-script")
_WORKSPACE = ("--workspace", "workspace", "--filter", "-F", "-C", "--prefix", "--cwd", "--dir")
_OF_PACKAGE_MANAGERS = tuple("install add remove exec dlx init publish pack update audit".split())
_OF_MISE = tuple(
    "activate config doctor env exec fmt generate install lock ls outdated prune set settings "
    "shell sync tasks trust upgrade use version watch".split()
)
_POE_FILES = ("pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json")
_RUNNERS = {
    "npm": _Runner(
        {
            "npm": _Program((*_WORKSPACE, "-w"), _RUN, (), ("test", "start", "stop", "restart")),
            "pnpm": _Program(_WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
            "yarn": _Program(_WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
            "bun": _Program(_WORKSPACE, _RUN, (*_OF_PACKAGE_MANAGERS, "test")),
        },
        ("package.json",),
        _read_package_json,
        lambda path, name: name == "package.json" and "node_modules/" not in path,
    ),
    "make": _Runner(
        {"make": _Program(("-C", "--directory"))},
        ("*makefile", "*.mk"),
        _read_makefile,
        lambda _, name: name in ("makefile", "gnumakefile") or name.endswith(".mk"),
    ),
    "just": _Runner(
        {"just": _Program()},
        ("*justfile", "*.just"),
        _read_justfile,
        lambda _, name: name == "justfile" or name.endswith((".just", ".justfile")),
    ),
    "poe": _Runner(
        {"poe": _Program(("-C", "--directory"))},
        _POE_FILES,
        _read_poe,
        lambda _, name: name in _POE_FILES,
    ),
    "task": _Runner(
        {"task": _Program(("-d", "--dir"))},
        ("*.yml", "*.yaml"),  # An included Taskfile may have any name.
        _read_taskfile,
        lambda path, _: "taskfile" in path and _TASKFILE.search(path),
    ),
    "mise": _Runner(
        {"mise": _Program(("-C", "--cd"), ("run", "r"), _OF_MISE)},
        ("*mise*.toml", "config*.toml", "_default"),
        _read_mise,
        lambda path, _: (
            "mise" in path and (_MISE_SETTINGS.search(path) or _MISE_SCRIPT.search(path))
        ),
    ),
}
_RUNNER_OF_PROGRAM = {program: name for name in _RUNNERS for program in _RUNNERS[name].programs}
_COMMAND = regex(
    rf"""(?x)
    (?: \bcd\ +(?P<folder>[\w./@-]+)\ *&&\ * )?
    (?<![\w./-]) (?P<program>{"|".join(_RUNNER_OF_PROGRAM)})
    # The arguments are only looked at, so that "the task npm run seed" does not hide a command.
    (?= (?P<arguments>(?:\ +[\w@./:="'-]+){{1,8}}) )
    """
)

COMMANDS = ReferenceKind(
    _RULE, mentions_in, triggers_of, find_candidates, partial(describe_removed_names, _RULE)
)
