"""The tasks that a manifest defines, with one reader for each task runner."""

import glob
import json
import posixpath
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

_TASKFILE = re.compile(r"(?:taskfile[^/]*|(?:^|/)\.?taskfiles/.*)\.ya?ml$")
_MISE_SETTINGS = re.compile(r"(?:^|/)\.?mise(?:/config)?(?:\.\w+)*\.toml$")
_MISE_SCRIPT = re.compile(r"(?:^|/)\.?mise[/-]tasks/(.+)")

_MAKE_RULE = re.compile(r"(?m)^(?!\.PHONY)([^\s:#=][^:#=\n]*)::?(?!=)")
_MAKE_VARIABLE = re.compile(r"(?m)^\w+ *[:+?]?=(.*)")
_JUST_RECIPE = re.compile(
    r"""(?mx)
    ^(?: alias\ +([\w-]+)\ *:=
       | mod\??\ +([\w-]+)
       | @?([\w-]+)[^\n:]*:(?!=) )
    """
)


class Tasks(NamedTuple):
    defined: Collection[str]
    # Globs for what else the manifest may define, by a pattern rule or in a file that it includes.
    possible: Collection[str] = ()
    package: str = ""  # The name by which a command can choose this manifest.


def runner_of(path: str) -> str:
    """The task runner whose tasks a file defines, or "". All of npm's rivals count as npm."""
    path = path.lower()
    name = path.rpartition("/")[2]
    if name == "package.json":
        return "" if "node_modules/" in path else "npm"
    if name in ("makefile", "gnumakefile") or name.endswith(".mk"):
        return "make"
    if name == "justfile" or name.endswith((".just", ".justfile")):
        return "just"
    if name in ("pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"):
        return "poe"
    if "taskfile" in path and _TASKFILE.search(path):
        return "task"
    if "mise" in path and (_MISE_SETTINGS.search(path) or _MISE_SCRIPT.search(path)):
        return "mise"
    return ""


def tasks_in(path: str, content: bytes) -> Tasks:
    text = content.decode("utf-8-sig", errors="replace")
    try:
        return _READERS[runner_of(path)](path, text)
    except (ValueError, RecursionError):
        # A manifest that does not parse may define any task whose name it holds.
        words = re.findall(r"[\w:.-]*\w", text)
        parts = [word.rpartition(".")[2] for word in words]
        return Tasks(defined=(), possible={*words, *parts})


def _read_package_json(path: str, text: str) -> Tasks:
    package = json.loads(text)
    return Tasks(table_at(package, "scripts"), package=str(table_at(package).get("name", "")))


def _read_makefile(path: str, text: str) -> Tasks:
    targets = set(" ".join(_MAKE_RULE.findall(text)).split())
    pattern_rules = [target for target in targets if "%" in target and target != "%"]
    possible = [glob.escape(rule).replace("%", "*") for rule in pattern_rules]
    if any("$" in target for target in targets):
        # A rule such as `$(SERVICES):` defines each word of a variable.
        words = " ".join(_MAKE_VARIABLE.findall(text)).split()
        possible += map(glob.escape, words)
    return Tasks(targets, possible)


def _read_justfile(path: str, text: str) -> Tasks:
    return Tasks(
        {alias or module or recipe for alias, module, recipe in _JUST_RECIPE.findall(text)}
    )


def _read_mise(path: str, text: str) -> Tasks:
    script = _MISE_SCRIPT.search(path)
    if script:
        # The script db/seed.sh is the task db:seed, and db/_default is the task db.
        name = script[1].removesuffix("/_default").replace("/", ":")
        return Tasks({name, posixpath.splitext(name)[0]})
    settings = _parse(path, text)
    names = _with_aliases(table_at(settings, "tasks"), "alias")
    if "includes" in table_at(settings, "task_config"):
        return Tasks(names, possible=["*"])
    return Tasks(names)


def _read_taskfile(path: str, text: str) -> Tasks:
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
        is_read_here = runner_of(included) == "task" and _usual_namespace(included) == prefix
        if not is_read_here:
            possible.append("*" if "flatten" in table_at(include) else f"{prefix}:*")
    return Tasks(names, possible)


def _usual_namespace(path: str) -> str:
    """That of db/Taskfile.yml, Taskfile.db.yml and taskfiles/db.yml is `db`."""
    folder, name = posixpath.split(path.lower())
    stem = posixpath.splitext(name)[0]
    return stem.replace("taskfile", "").strip("._-") or posixpath.basename(folder)


def _read_poe(path: str, text: str) -> Tasks:
    document = _parse(path, text)
    # A file of poe's own may leave out the tables around its settings.
    settings = table_at(document, "tool", "poe") or table_at(document)
    names = set(table_at(settings, "tasks"))
    for group in table_at(settings, "groups").values():
        names.update(table_at(group, "tasks"))
    if "include" in settings or "include_script" in settings:
        return Tasks(names, possible=["*"])
    return Tasks(names)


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
    """Raises ValueError if the text is not valid in the format of its extension."""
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


def table_at(data: object, *keys: str) -> dict[str, Any]:
    """The table under these keys, or an empty one if there is something else or nothing."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


_READERS: dict[str, Callable[[str, str], Tasks]] = {
    "npm": _read_package_json,
    "make": _read_makefile,
    "just": _read_justfile,
    "mise": _read_mise,
    "task": _read_taskfile,
    "poe": _read_poe,
}
