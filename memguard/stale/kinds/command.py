"""The package scripts, make targets and just recipes that manifests declared.

A command's name has the form `tool package task`, where the package may be empty.
"""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from functools import partial

from memguard.basics.errors import AbsentError
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.repo.snapshot import Snapshot
from memguard.stale import triggers
from memguard.stale.declared_names import describe_removed_names, find_removed_names
from memguard.stale.declarers import Language
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search
from memguard.stale.source import tool_of
from memguard.stale.vocabulary import Absence

_RULE = "stale-command"
_MANIFESTS = {
    "npm": ("package.json",),
    "make": ("*makefile", "*.mk"),
    "just": ("*justfile", "*.just"),
}
_COMMAND = re.compile(
    r"(?:\bcd +([\w./@-]+) *&& *)?"
    r"(?<![\w./-])((npm|pnpm|yarn|bun|make|just)((?: +[\w@./:=\"'-]+){1,8}))"
)
_PACKAGE_OPTIONS = (
    "-w",
    "--workspace",
    "workspace",
    "--filter",
    "-F",
    "-C",
    "--prefix",
    "--cwd",
    "--dir",
)
_RUN = ("run", "run-script")
_NPM_SHORTCUTS = ("test", "start", "stop", "restart")
_BUILT_IN = (
    "install",
    "add",
    "remove",
    "exec",
    "dlx",
    "init",
    "publish",
    "pack",
    "update",
    "audit",
)
_MAKE_RULE = re.compile(r"^(?!\.PHONY)([^\s:#=][^:#=\n]*)::?(?!=)", re.MULTILINE)
_MAKE_LIST = re.compile(r"^\w+ *[:+?]?=(.*)", re.MULTILINE)
_RECIPE = re.compile(
    r"^(?:alias +([\w-]+) *:=|mod\?? +([\w-]+)|@?([\w-]+)[^\n:]*:(?!=))", re.MULTILINE
)


def mentions_in(document: Document) -> Iterator[Mention]:
    text = document.text
    has_tool = any(word in text for word in ("npm ", "yarn ", "bun ", "make ", "just "))
    for found in _COMMAND.finditer(text) if has_tool else ():
        folder, _, tool, arguments = found.groups()
        package, task, length = _task(tool, arguments)
        # "make sure" and "just run" are English.
        is_code = " run " in arguments[:5] and tool not in ("make", "just")
        if task and (is_code or found.start(2) in document.markdown.code):
            kind = tool if tool in ("make", "just") else "npm"
            name = f"{kind} {posixpath.normpath(package or folder or '.').lstrip('./')} {task}"
            yield Mention(found.start(2), tool + arguments[:length], name)


def triggers_of(mention: Mention) -> Iterator[str]:
    tool = mention.name.partition(" ")[0]
    return map(triggers.file_changes, _MANIFESTS[tool])


def find_candidates(facts: Facts, mentions: Mentions) -> Search:
    language = Language("manifests", lambda path: bool(tool_of(path)), declared)
    return find_removed_names(facts, mentions, language, partial(_absent_names, facts.snapshot))


def _task(tool: str, arguments: str) -> tuple[str, str, int]:
    """The package, the task, and how much of the arguments it takes to name them."""
    package, task, length, is_run = "", "", 0, False
    words = re.finditer(r"\S+", arguments)
    for found in words:
        word, _, value = found[0].partition("=")
        if word == "--":
            break
        if word in _PACKAGE_OPTIONS and not (tool == "pnpm" and word == "-w"):
            last = found if value else next(words, found)
            package, length = (value or last[0]).strip("\"'"), last.end()
        elif word in _RUN and not (is_run or task or tool in ("make", "just")):
            is_run = True
        elif not (task or value or word.startswith("-")):
            task, length = word.rstrip(".:"), found.start() + len(word.rstrip(".:"))
    is_built_in = task not in _NPM_SHORTCUTS if tool == "npm" else task in _BUILT_IN
    if (
        not is_run
        and tool not in ("make", "just")
        and (is_built_in or (tool, task) == ("bun", "test"))
    ):
        task = ""
    return package, task, length


def declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Those of the commands that a manifest defines."""
    tool, text = tool_of(path), content.decode("utf-8-sig", errors="replace")
    tasks, title = _tasks(tool, text)
    folder = posixpath.dirname(path)
    found = set()
    for name in names:
        kind, package, task = name.split(" ")
        is_meant = not package or any(f"/{one}".endswith(f"/{package}") for one in (folder, title))
        if kind == tool and is_meant and task in tasks:
            found.add(name)
    return found


def _absent_names(snapshot: Snapshot, names: set[str]) -> Absence:
    """Those that no manifest defines, and why that may be wrong."""
    absent, gap = set(names), ""
    if not names:
        return Absence(absent, gap)
    for path, content in snapshot.read_many(filter(tool_of, snapshot.files)):
        if isinstance(content, AbsentError):
            gap = "this clone lacks the content of some manifests"
        elif isinstance(content, bytes):
            absent -= declared(path, content, absent) | _maybe_declared(path, content, absent)
    return Absence(absent, gap)


def _maybe_declared(path: str, content: bytes, names: set[str]) -> set[str]:
    """What a pattern rule, a list of targets or a manifest that does not parse may define."""
    tool, text = tool_of(path), content.decode("utf-8-sig", errors="replace")
    tasks = {name: name.split(" ")[2] for name in names if name.startswith(tool)}
    if tool == "npm":
        is_broken = _package(text) is None
        return {name for name, task in tasks.items() if is_broken and f'"{task}"' in text}
    targets = _tasks(tool, text)[0]
    listed = (
        " ".join(_MAKE_LIST.findall(text)).split() if any("$" in one for one in targets) else []
    )
    patterns = [one.partition("%")[::2] for one in targets if "%" in one and one != "%"]
    return {
        name
        for name, task in tasks.items()
        if task in listed or any(task.startswith(a) and task.endswith(b) for a, b in patterns)
    }


def _tasks(tool: str, text: str) -> tuple[set[str], str]:
    """The tasks of a manifest, and the name of its package."""
    if tool == "make":
        return set(" ".join(_MAKE_RULE.findall(text)).split()), ""
    if tool == "just":
        return {"".join(groups) for groups in _RECIPE.findall(text)}, ""
    package = _package(text) or {}
    scripts = package.get("scripts")
    return set(scripts) if isinstance(scripts, dict) else set(), str(package.get("name", ""))


def _package(text: str) -> dict[str, object] | None:
    try:
        package = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return package if isinstance(package, dict) else None


COMMANDS = ReferenceKind(
    _RULE, mentions_in, triggers_of, find_candidates, partial(describe_removed_names, _RULE)
)
