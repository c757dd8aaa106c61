"""References to the package scripts, make targets and other tasks that manifests declared.

A mention's name has the form `runner package task`, where the package may be empty.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import Any

from memguard.git.blobs import blob_id
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.document_links import package_of
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.declared_names import Language, find_removed_names
from memguard.stale.model import Form, Mention, Mentions, ReferenceKind, Search
from memguard.stale.pipeline import describe_names
from memguard.stale.source import read_files
from memguard.stale.task_runners import RUNNERS, Program, Tasks, read_tasks
from memguard.stale.vocabulary import Absence
from memguard.text import regex

_RULE = "stale-command"
_RUNNER_OF_PROGRAM = {program: name for name in RUNNERS for program in RUNNERS[name].programs}
_ANY_MANIFEST = "|".join(runner.manifests for runner in RUNNERS.values())
_COMMAND = regex(
    rf"""(?x)
    (?: \bcd\ +(?P<folder>[\w./@-]+)\ *&&\ * )?
    (?<![\w./-]) (?:\./(?=gradlew))? (?P<program>{"|".join(_RUNNER_OF_PROGRAM)})
    # The arguments are only looked at, so that "the task npm run seed" does not hide a command.
    (?= (?P<arguments>(?:(?:\ +|,)[\w@./:="'-]+){{1,8}}) ) (?=\ )
    """
)
# A project's own program opens a line of a shell, or a code span that has arguments or is run.
_PROGRAM_IN_A_SHELL = regex(r"(?m)^[ \t]*(?:\$ )?([a-z][\w-]+)(?= [\w<\[\"'./#-]| *$)")
_PROGRAM_IN_A_SPAN = regex(r"`([a-z][\w-]+) [\w<\[\"'./-]|\b[Rr]un `([a-z][\w-]+)`")
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell", "")
# Looking a program up takes history, which these are not worth.
_COMMON_PROGRAMS = frozenset(
    "brew bundle cargo cat cd chmod cp curl docker dotnet echo export find gh git go grep java "
    "kubectl ls mkdir mv mvn mypy node npx pip pytest python python3 rg rm ruff sed "
    "sh bash source ssh sudo uvx class const def from function if import let return".split()
).union(_RUNNER_OF_PROGRAM)
_EARLIER_CD = regex(r"\bcd +(?:\.\./)*\w")
_REACH_OF_A_CD = 300  # In characters.


def mentions_in(document: Document) -> Iterator[Mention]:
    yield from _own_programs(document)
    text = document.text
    if not any(f"{name} " in text for name in _RUNNER_OF_PROGRAM):
        return  # This is much quicker than the pattern.
    for command in _COMMAND.finditer(text):
        # "make sure" and "just run" are English, and "npm run" is not.
        program = RUNNERS[_RUNNER_OF_PROGRAM[command["program"]]].programs[command["program"]]
        is_plain = command["arguments"].split()[0] in {"run", "-s", "-e"} & {*program.run_words}
        is_plain |= command["program"] == "gradlew"
        if is_plain or command.start("program") in document.markdown.code:
            yield from _read_command(command, program)


def _own_programs(document: Document) -> Iterator[Mention]:
    """Yields the first word of each command. Few are scripts, which only looking them up tells."""
    text = document.text
    found = list(_PROGRAM_IN_A_SPAN.finditer(text))
    for fence in document.markdown.fences if "```" in text else ():
        if fence.text.lower() in _SHELLS:
            found += _PROGRAM_IN_A_SHELL.finditer(text, fence.start, fence.end)
    for word in found:
        group = word.lastindex or 0
        if word[group] not in _COMMON_PROGRAMS and word.start(group) in document.markdown.code:
            name = f"script  {word[group]}"
            yield Mention(word.start(group), word[group], name, Form.PROJECT_SCRIPT)


def _read_command(command: re.Match[str], program: Program) -> Iterator[Mention]:
    """Yields the command as far as it takes to name its first task, and each further task alone."""
    arguments, package = command["arguments"], command["folder"] or ""
    tasks: dict[str, int] = {}  # Where each ends.
    has_run_word = False
    length = 0
    words = re.finditer(r"[^\s,]+", arguments)
    for found in words:
        word, _, value = found[0].partition("=")
        if word == "--":
            break
        if word in program.package_options:
            last = found if value else next(words, found)
            package = (value or last[0]).strip("\"'")
            length = last.end()
        elif word in program.run_words and not (has_run_word or tasks):
            has_run_word = True
        elif word.startswith("-") and tasks and program.takes_several:
            break  # What follows may be the option's value.
        elif not (value or word.startswith("-") or (tasks and not program.takes_several)):
            task = word.rstrip(".:")
            if has_run_word or program.runs_directly(task):
                tasks[task] = found.start() + len(task)
            elif not program.takes_several:
                return
    runner, start = _RUNNER_OF_PROGRAM[command["program"]], command.start("program")
    if _EARLIER_CD.search(
        command.string, max(command.start() - _REACH_OF_A_CD, 0), command.start()
    ):
        package = package.removeprefix("../")  # It only leads back from there.
    for place, (task, end) in enumerate(tasks.items()):
        text = command["program"] + arguments[: max(end, length)]
        if place:
            start, text = command.start("arguments") + end - len(task), task
        if task:
            yield Mention(start, text, _name(runner, package, task), RUNNERS[runner].form)


def _name(runner: str, package: str, task: str) -> str:
    if runner == "gradle":
        task = task.rpartition(":")[2]  # The root's build may define a task for every project.
    elif runner == "nox":
        task = re.sub(r"-\d[\d.]*$", "", task.strip("\"'"))  # `tests-3.12`
    # To pnpm, `...web` is a package with its dependents.
    package = posixpath.normpath(package.removeprefix("...")).lstrip("/")
    return f"{runner} {'' if package == '.' else package} {task}"


def triggers_of(mention: Mention) -> Iterator[str]:
    runner, _, task = mention.name.split(" ")
    if runner == "script":  # Any command may be one, and their manifests change often.
        yield triggers.text_goes(task, RUNNERS[runner].manifests)
    else:
        yield triggers.file_changes(RUNNERS[runner].manifests)


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    mentions = {
        document: [_seen_from(repo, document, mention) for mention in own]
        for document, own in mentions.items()
    }
    language = Language("manifests", lambda path: bool(_runners_of(path)), declared)
    return find_removed_names(repo, mentions, language, partial(_absent_names, repo.snapshot))


def _seen_from(repo: Repository, document: Document, mention: Mention) -> Mention:
    """Resolves a folder such as `../api`. If it is outside the repository, no manifest fits it."""
    runner, package, task = mention.name.split(" ")
    if not package.startswith(".."):
        return mention
    folder = posixpath.join(package_of(repo.snapshot, document.path), package)
    return mention if " " in folder else mention._replace(name=_name(runner, folder, task))


def declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Returns those of the commands that a manifest defines."""
    found: set[str] = set()
    for runner, asked in _by_runner(path, names):
        tasks = read_tasks(runner, path, content)
        found.update(name for name in asked if _is_defined(name, path, tasks))
    return found


def _absent_names(snapshot: Snapshot, names: set[str]) -> Absence:
    """Returns those of the commands that no manifest can define, and why that may be wrong."""
    absent = set(names)
    pattern = "|".join(sorted({RUNNERS[name.partition(" ")[0]].manifests for name in names}))
    paths = [path for path in snapshot.files if triggers.has_name(path, pattern)]
    manifests, gap = read_files(snapshot, paths)
    for path, content in manifests.items():
        for runner, asked in _by_runner(path, absent):
            tasks = _cached_tasks(snapshot, runner, path, content)
            for name in asked:
                task = name.rpartition(" ")[2]
                is_possible = any(fnmatchcase(task, pattern) for pattern in tasks.possible)
                if is_possible or _is_defined(name, path, tasks):
                    absent.remove(name)
    return Absence(absent, gap)


def _by_runner(path: str, names: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Yields each runner that reads a manifest, with its commands, if it has any."""
    for runner in _runners_of(path):
        if asked := [name for name in names if name.startswith(f"{runner} ")]:
            yield runner, asked


def _is_defined(name: str, path: str, tasks: Tasks) -> bool:
    _, package, task = name.split(" ")
    # A command may give only the end of a package's folder or name: `web` for `@shop/web`.
    full_names = (posixpath.dirname(path), tasks.package)
    is_chosen = not package or any(f"/{full}".endswith(f"/{package}") for full in full_names)
    return is_chosen and task in tasks.defined


@cache
def _runners_of(path: str) -> list[str]:
    """Returns the task runners whose tasks a file may define."""
    if "node_modules/" in path or not triggers.has_name(path, _ANY_MANIFEST):
        return []
    return [name for name, runner in RUNNERS.items() if triggers.has_name(path, runner.manifests)]


def _cached_tasks(snapshot: Snapshot, runner: str, path: str, content: bytes) -> Tasks:
    def compute(keys: list[str]) -> dict[str, Any]:
        defined, possible, package = read_tasks(runner, path, content)
        return {keys[0]: (list(defined), list(possible), package)}

    if not path.endswith((".yml", ".yaml")):  # Only YAML is slower to parse than to look up.
        return read_tasks(runner, path, content)
    key = f"{blob_id(content)} {path}"
    return Tasks(*snapshot.cache.get_or_compute("tasks", [key], compute)[key])


COMMANDS = ReferenceKind(
    "commands",
    _RULE,
    mentions_in,
    triggers_of,
    find_candidates,
    partial(describe_names, _RULE),
)
