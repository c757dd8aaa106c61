"""Finds the commands in a text that run a task, such as `pnpm --filter web lint`."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple


class Program(NamedTuple):
    runner: str  # Whose manifests it reads.
    package_options: tuple[str, ...]  # The word after one of these is a package or a folder.
    run_words: tuple[str, ...] = ()  # The word after one of these is a task.
    own_commands: tuple[str, ...] = ()  # Without a run word, these are no tasks.
    only_shortcuts: tuple[str, ...] = ()  # If there are any, all other tasks need a run word.


class Invocation(NamedTuple):
    start: int
    text: str  # From the program to the last word that it takes to name the task.
    runner: str
    package: str  # It is "" if the command names none.
    task: str
    may_be_prose: bool  # "make sure" and "just run" are English, and "npm run" is not.


_RUN = ("run", "run-script")
_WORKSPACE = ("--workspace", "workspace", "--filter", "-F", "-C", "--prefix", "--cwd", "--dir")
_OF_PACKAGE_MANAGERS = tuple("install add remove exec dlx init publish pack update audit".split())
_OF_MISE = tuple(
    "activate config doctor env exec fmt generate install lock ls outdated prune set settings "
    "shell sync tasks trust upgrade use version watch".split()
)
_PROGRAMS = {
    "npm": Program(
        "npm", (*_WORKSPACE, "-w"), _RUN, only_shortcuts=("test", "start", "stop", "restart")
    ),
    "pnpm": Program("npm", _WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
    "yarn": Program("npm", _WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
    "bun": Program("npm", _WORKSPACE, _RUN, (*_OF_PACKAGE_MANAGERS, "test")),
    "make": Program("make", ("-C", "--directory")),
    "just": Program("just", ()),
    "mise": Program("mise", ("-C", "--cd"), ("run", "r"), _OF_MISE),
    "task": Program("task", ("-d", "--dir")),
    "poe": Program("poe", ("-C", "--directory")),
}
_COMMAND = re.compile(
    rf"""(?x)
    (?: \bcd\ +(?P<folder>[\w./@-]+)\ *&&\ * )?
    (?<![\w./-]) (?P<program>{"|".join(_PROGRAMS)})
    # The arguments are only looked at, so that "the task npm run seed" does not hide a command.
    (?= (?P<arguments>(?:\ +[\w@./:="'-]+){{1,8}}) )
    """
)


def invocations_in(text: str) -> Iterator[Invocation]:
    if not any(f"{name} " in text for name in _PROGRAMS):
        return  # This is much quicker than the pattern.
    for command in _COMMAND.finditer(text):
        invocation = _read_command(command)
        if invocation:
            yield invocation


def _read_command(command: re.Match[str]) -> Invocation | None:
    program, arguments = _PROGRAMS[command["program"]], command["arguments"]
    package, task = command["folder"] or "", ""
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
    if not task or not (has_run_word or _runs_without_a_run_word(program, task)):
        return None
    return Invocation(
        start=command.start("program"),
        text=command["program"] + arguments[:length],
        runner=program.runner,
        package=posixpath.normpath(package).lstrip("./"),
        task=task,
        may_be_prose=not (has_run_word and arguments.startswith(" run ")),
    )


def _runs_without_a_run_word(program: Program, task: str) -> bool:
    if program.only_shortcuts:
        return task in program.only_shortcuts
    return task not in program.own_commands
