"""The task runners: their command lines, their manifests, and how to read those.

To support another one, add a reader and a row to `RUNNERS`.
"""

import glob
import posixpath
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from memguard.stale.model import Form
from memguard.stale.source import parse_manifest, table_at
from memguard.stale.triggers import has_name
from memguard.text import regex

_TASKFILES = r"(?:[^/]*taskfile[^/]*|\.?taskfiles/.*)\.ya?ml"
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
_NOX_SESSION = regex(r"(?ms)^[ \t]*@(?:\w+\.)?session\b(.{0,1000}?)^[ \t]*(?:async +)?def +(\w+)")
_NOX_NAME = regex(r"""\bname *= *["']([^"'\n]+)""")
_TOX_SECTION = regex(r"""(?m)^\[(?:testenv:|(?:tool\.tox\.)?env\.)["']?([^\]"'\n]+)""")
_TOX_LIST = regex(r"(?m)^env_?list *=(.*(?:\n[ \t]+.*)*)")
_GRADLE_TASK = regex(
    r"""(?mx)
    ^[ \t]* task\ +(\w+)
    | \b(?: task | [tT]asks(?:\(\))?\s*\.(?:register|create) | register )
      (?:<[\w.]+>)? \(\s*["']([\w-]+)["']
    | \bval\ +(\w+)(?::\ *[\w<>]+)?\ +by\ +(?:tasks\.)?(?:registering|creating)
    """
)
_ENTRY_POINT = regex(r"""(?m)(?:^[ \t]+|["'])([\w.-]+) *= *[\w.]+:[\w.]+""")
_SCRIPT_TABLES = (
    *("project.scripts", "project.gui-scripts", "tool.poetry.scripts", "tool.pdm.scripts"),
    *("tool.rye.scripts", "tool.hatch.envs.default.scripts"),
    "scripts",  # of a Pipfile
)


class Tasks(NamedTuple):
    """What one manifest defines."""

    defined: Collection[str]
    # Globs for what else the manifest may define, by a pattern rule or in a file that it includes.
    possible: Collection[str] = ()
    package: str = ""  # The name by which a command can choose this manifest.


class Program(NamedTuple):
    """The command line of a program that runs tasks."""

    package_options: tuple[str, ...] = ()  # The word after one of these is a package or a folder.
    run_words: tuple[str, ...] = ()  # The word after one of these is a task.
    # Without a run word, these are no tasks. None stands for every word.
    own_commands: tuple[str, ...] | None = ()
    shortcuts: tuple[str, ...] = ()  # These are tasks all the same.
    takes_several: bool = False  # Each further word is a task too.

    def runs_directly(self, task: str) -> bool:
        """Whether the word names a task without a run word before it."""
        is_own = self.own_commands is None or task in self.own_commands
        return task in self.shortcuts or not is_own


class TaskRunner(NamedTuple):
    """A format of manifests, with the programs that read it."""

    programs: dict[str, Program]
    manifests: str  # A pattern for `has_name`.
    read: Callable[[str, str], Tasks]  # It takes a manifest's path and text.
    form: str = ""


def read_tasks(runner: str, path: str, content: bytes) -> Tasks:
    text = content.decode("utf-8-sig", errors="replace")
    try:
        return RUNNERS[runner].read(path, text)
    except (ValueError, RecursionError):
        # A manifest that does not parse may define any task whose name it holds.
        words = re.findall(r"[\w:.-]*\w", text)
        parts = [word.rpartition(".")[2] for word in words]
        return Tasks(defined=(), possible={*words, *parts})


def _read_package(path: str, text: str) -> Tasks:
    manifest = parse_manifest(path, text)
    return Tasks(table_at(manifest, "scripts"), package=str(table_at(manifest).get("name", "")))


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
    settings = parse_manifest(path, text)
    names = _with_aliases(table_at(settings, "tasks"), "alias")
    if "includes" in table_at(settings, "task_config"):
        return Tasks(names, possible=["*"])
    return Tasks(names)


def _read_taskfile(path: str, text: str) -> Tasks:
    taskfile = parse_manifest(path, text)
    names = _with_aliases(table_at(taskfile, "tasks"), "aliases")
    namespace = _usual_namespace(path)
    if namespace:
        names |= {f"{namespace}:{name}" for name in names}
    possible = [name for name in names if "*" in name]
    for prefix, include in table_at(taskfile, "includes").items():
        included = str(table_at(include).get("taskfile", include))
        if not included.endswith((".yml", ".yaml")):
            included = posixpath.join(included, "Taskfile.yml")
        is_read_here = has_name(included, _TASKFILES) and _usual_namespace(included) == prefix
        if not is_read_here:
            possible.append("*" if "flatten" in table_at(include) else f"{prefix}:*")
    return Tasks(names, possible)


def _usual_namespace(path: str) -> str:
    """Returns `db` for db/Taskfile.yml, Taskfile.db.yml and taskfiles/db.yml."""
    folder, name = posixpath.split(path.lower())
    stem = posixpath.splitext(name)[0]
    return stem.replace("taskfile", "").strip("._-") or posixpath.basename(folder)


def _read_poe(path: str, text: str) -> Tasks:
    document = parse_manifest(path, text)
    # A file of poe's own may leave out the tables around its settings.
    settings = table_at(document, "tool", "poe") or table_at(document)
    names = set(table_at(settings, "tasks"))
    for group in table_at(settings, "groups").values():
        names.update(table_at(group, "tasks"))
    if "include" in settings or "include_script" in settings:
        return Tasks(names, possible=["*"])
    return Tasks(names)


def _read_noxfile(path: str, text: str) -> Tasks:
    names = set()
    for arguments, function in _NOX_SESSION.findall(text):
        names.update(_NOX_NAME.findall(arguments) or [function])
    # A helper may make a session of any name that the file spells.
    made = re.findall(r"""\b(?:name *= *|session\()["']([\w-]+)""", text)
    return Tasks(names, possible=made)


def _read_tox(path: str, text: str) -> Tasks:
    names = set(_TOX_SECTION.findall(text))
    for listed in _TOX_LIST.findall(text):
        names.update(re.findall(r"(?:\{[^{}]*\}|[\w.-])+", listed))
    possible = [re.sub(r"\{[^{}]*\}", "*", name) for name in names if name.strip("{}") != name]
    names.update(word for name in list(names) for word in re.findall(r"[\w.-]+", name))
    # Tox runs `py312` without being told of it, and any factor that a setting depends on.
    factors = re.findall(r"(?m)^[ \t]+([\w-]+): ", text)
    return Tasks(names, [*(one for one in possible if one != "*"), *factors, "py[0-9]*", "pypy*"])


def _read_gradle(path: str, text: str) -> Tasks:
    names = {"".join(groups) for groups in _GRADLE_TASK.findall(text)}
    # A build that still configures a task, or depends on it, has it from a plugin.
    used = re.findall(r"""(?:(?:named|getByName|dependsOn)\W{1,3}|\btasks\.)(\w+)""", text)
    return Tasks(names, possible=[*used, "assemble", "build", "check", "clean", "test"])


def _read_project_scripts(path: str, text: str) -> Tasks:
    if path.endswith(("setup.py", "setup.cfg")):
        return Tasks(_ENTRY_POINT.findall(text.partition("_scripts")[2]))
    manifest = table_at(parse_manifest(path, text))
    if path.endswith("package.json"):
        name, programs = str(manifest.get("name")).rpartition("/")[2], manifest.get("bin")
        return Tasks([name] if isinstance(programs, str) else table_at(programs))
    names = {name for table in _SCRIPT_TABLES for name in table_at(manifest, *table.split("."))}
    # A script that wrapped a dependency's program leaves that program behind.
    required = re.findall(r"""["']([\w.-]+)(?:\[[\w, -]*\])? *[<>=~]=""", text)
    return Tasks(names, required, package=str(table_at(manifest, "project").get("name", "")))


def _with_aliases(tasks: dict[str, Any], key: str) -> set[str]:
    names = set(tasks)
    for task in tasks.values():
        aliases = table_at(task).get(key)
        if isinstance(aliases, str):
            names.add(aliases)
        elif isinstance(aliases, list):
            names.update(alias for alias in aliases if isinstance(alias, str))
    return names


_RUN = ("run", "run-script")
_WORKSPACE = ("--workspace", "workspace", "--filter", "-F", "-C", "--prefix", "--cwd", "--dir")
_OF_PACKAGE_MANAGERS = tuple("install add remove exec dlx init publish pack update audit".split())
_OF_MISE = tuple(
    "activate config doctor env exec fmt generate install lock ls outdated prune set settings "
    "shell sync tasks trust upgrade use version watch".split()
)
_OF_PYTHON_TOOLS = ("--package", "--project", "--directory")
RUNNERS = {
    "npm": TaskRunner(
        {
            "npm": Program((*_WORKSPACE, "-w"), _RUN, None, ("test", "start", "stop", "restart")),
            "pnpm": Program(_WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
            "yarn": Program(_WORKSPACE, _RUN, _OF_PACKAGE_MANAGERS),
            "bun": Program(_WORKSPACE, _RUN, (*_OF_PACKAGE_MANAGERS, "test")),
        },
        r"package\.json",
        _read_package,
    ),
    "make": TaskRunner(
        {"make": Program(("-C", "--directory"))}, r"(?:gnu)?makefile|[^/]*\.mk", _read_makefile
    ),
    "just": TaskRunner({"just": Program()}, r"justfile|[^/]*\.just(?:file)?", _read_justfile),
    "poe": TaskRunner(
        {"poe": Program(("-C", "--directory"))},
        r"pyproject\.toml|poe_tasks\.(?:toml|yaml|json)",
        _read_poe,
    ),
    "task": TaskRunner({"task": Program(("-d", "--dir"))}, _TASKFILES, _read_taskfile),
    "mise": TaskRunner(
        {"mise": Program(("-C", "--cd"), ("run", "r"), _OF_MISE)},
        r"\.?mise(?:/config)?(?:\.\w+)*\.toml|\.?mise[/-]tasks/.+",
        _read_mise,
    ),
    "nox": TaskRunner(
        {"nox": Program((), ("-s", "-e", "--session", "--sessions"), None, takes_several=True)},
        r"noxfile\.py",
        _read_noxfile,
        Form.NOX,
    ),
    "tox": TaskRunner(
        {"tox": Program((), ("-e",), None, takes_several=True)},
        r"tox\.(?:ini|toml)|setup\.cfg|pyproject\.toml",
        _read_tox,
        Form.TOX,
    ),
    "gradle": TaskRunner(
        dict.fromkeys(("gradlew", "gradle"), Program(("-p",), takes_several=True)),
        r"[^/]*\.gradle(?:\.kts)?|(?:buildsrc|build-logic)/.*\.(?:kt|groovy|java)",
        _read_gradle,
        Form.GRADLE,
    ),
    "script": TaskRunner(
        dict.fromkeys(
            ("uv", "poetry", "pdm", "hatch", "pipenv", "rye"),
            Program(_OF_PYTHON_TOOLS, ("run",), None),
        ),
        r"pyproject\.toml|setup\.(?:py|cfg)|pipfile|package\.json",
        _read_project_scripts,
        Form.PROJECT_SCRIPT,
    ),
}
