"""The client's own settings, and its memory folder in someone's home.

The agent's hook reads settings too, so this imports nothing heavy.
"""

import contextlib
import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, NamedTuple

from memguard import limits, system
from memguard.clients.client import expand_braces
from memguard.errors import UnreadableError
from memguard.git.blobs import read_file

if TYPE_CHECKING:
    from memguard.git.snapshot import Snapshot

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
_LONGEST_NAME = 200
# The client ignores a whole file in which one of these has a value of another type.
_TYPES = {
    "autoMemoryEnabled": (bool, "true or false"),
    "autoMemoryDirectory": (str, "a string"),
    "claudeMdExcludes": (list, "a list"),
}

Values = dict[str, Any]
Exclusion = Callable[[str], bool]  # Whether the client leaves a file of the checkout unread.


class SettingsFile(NamedTuple):
    path: str  # It is absolute, or from the root of a checkout that does not exist yet.
    values: Values
    problem: str = ""  # Why the client ignores the file.


def on_disk(path: str) -> SettingsFile:
    path = os.path.normpath(path)
    if not os.path.exists(path):
        return SettingsFile(path, {})
    return settings_file(path, read_file(os.path.realpath(path), limits.FILE_BYTES))


def settings_file(path: str, content: bytes | UnreadableError) -> SettingsFile:
    if isinstance(content, UnreadableError):
        return SettingsFile(path, {}, str(content))
    try:
        return SettingsFile(path, parse(content))
    except UnreadableError as error:
        return SettingsFile(path, {}, str(error))


def settings_for(snapshot: "Snapshot", folder: str, main_root: str) -> list[SettingsFile]:
    """Returns the files that the client reads when it starts in a folder of this person's clone."""
    files = [on_disk(users_settings_path()), *project_files(snapshot, folder)]
    if shares_local_settings(main_root):
        files.append(on_disk(os.path.join(main_root, LOCAL)))
    return list({file.path: file for file in files}.values())


def project_files(snapshot: "Snapshot", folder: str) -> list[SettingsFile]:
    """Returns the settings of the folder in which the client starts. It reads none above that."""
    paths = [posixpath.join(folder, name) for name in (SHARED, LOCAL)]
    if snapshot.is_local:
        return [on_disk(os.path.join(snapshot.root, path)) for path in paths]
    contents = dict(snapshot.read_many(filter(snapshot.exists, paths)))
    return [settings_file(path, contents.get(path, b"")) for path in paths]


def shares_local_settings(main_root: str) -> bool:
    """Whether the main checkout's local settings count everywhere. On Windows they do not."""
    return bool(main_root) and not system.IS_WINDOWS


def parse(raw: bytes) -> Values:
    """Returns a settings file's values. Raises UnreadableError if the client would ignore it."""
    values = parse_object(raw)
    for key, (wanted, description) in _TYPES.items():
        if key in values and not isinstance(values[key], wanted):
            raise UnreadableError(f"its `{key}` is not {description}")
    return values


def parse_object(raw: bytes) -> Values:
    try:
        values = json.loads(raw.decode("utf-8-sig", errors="replace").rstrip() or "{}")
    except json.JSONDecodeError as error:
        if error.doc.startswith(("//", "/*", "#"), error.pos):
            problem = f"it has a comment at line {error.lineno}, and JSON allows none"
            raise UnreadableError(problem) from error
        raise UnreadableError(f"it is not valid JSON at line {error.lineno}") from error
    except (ValueError, RecursionError) as error:
        raise UnreadableError("it is nested too deeply, or has too long a number") from error
    if not isinstance(values, dict):
        raise UnreadableError("it is not a JSON object")
    return values


def shared(snapshot: "Snapshot", project: str = "") -> Values:
    """Returns the settings that every clone has for an agent that starts in this folder."""
    try:
        return parse(snapshot.read(posixpath.join(project, SHARED)) or b"")
    except UnreadableError:
        return {}


def effective(snapshot: "Snapshot") -> Values:
    """Returns the project's settings, overridden by this clone's."""
    return merged(_layers(snapshot))


def _layers(snapshot: "Snapshot") -> list[Values]:
    layers = []
    for path in (SHARED, LOCAL):
        with contextlib.suppress(UnreadableError):
            layers.append(parse(snapshot.read(path) or snapshot.read_uncommitted(path) or b""))
    return layers


def merged(layers: Iterable[Values]) -> Values:
    """Returns the values of all layers, where a later one overrides an earlier one."""
    return {key: value for values in layers for key, value in values.items()}


def project_exclusion(snapshot: "Snapshot", folder: str = "", local: bool = False) -> Exclusion:
    """Returns what the project's settings exclude in every clone or, with `local`, in this one."""
    if local:
        return exclusion(_layers(snapshot), snapshot.root)
    # Only a pattern that holds in every clone matches this root.
    return exclusion([shared(snapshot, folder)], "/any checkout")


def exclusion(layers: Iterable[Values], root: str) -> Exclusion:
    """Returns the test for `claudeMdExcludes`, whose globs apply to absolute paths."""
    patterns = [pattern for values in layers for pattern in strings(values, "claudeMdExcludes")]
    globs = [glob for pattern in patterns for glob in expand_braces(pattern)]
    root = root.replace("\\", "/")
    return lambda path: any(_matches(glob, f"{root}/{path}") for glob in globs)


def _matches(glob: str, path: str) -> bool:
    """Whether a glob matches. Unlike in gitignore, a folder's name does not match its files."""
    names = path.split("/")
    places = {0}  # How many names the parts so far can have taken up.
    for part in glob.split("/"):
        if not places:
            return False
        if part == "**":
            places = set(range(min(places), len(names) + 1))
        else:
            open_places = places - {len(names)}
            places = {place + 1 for place in open_places if fnmatchcase(names[place], part)}
    return len(names) in places


def items(values: object, *keys: str) -> list[Any]:
    """Returns the list that these keys lead to. It is empty if the settings have another shape."""
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, list) else []


def strings(values: object, *keys: str) -> list[str]:
    return [item for item in items(values, *keys) if isinstance(item, str)]


def command_line(hook: object) -> str:
    """Returns what a hook runs. With `args`, the client passes each word as it is."""
    command = hook.get("command") if isinstance(hook, dict) else None
    if not isinstance(command, str):
        return ""
    arguments = strings(hook, "args")
    return shlex.join([command, *arguments]) if arguments else command


def plugin_switches(layers: Iterable[Values]) -> dict[str, bool]:
    """Whether each plugin that the settings name is on. A later layer overrides an earlier one."""
    switches: dict[str, bool] = {}
    for values in layers:
        named = values.get("enabledPlugins")
        if isinstance(named, dict):
            switches |= {key: bool(is_on) for key, is_on in named.items()}
    return switches


def is_usable(folder: str) -> bool:
    """Whether the client obeys an `autoMemoryDirectory`. It must be absolute, with no variable."""
    return os.path.isabs(folder) or folder.startswith(("~/", "~\\"))


def home_folder() -> str:
    """Returns where the client keeps what is one person's own."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def users_settings_path() -> str:
    return os.path.normpath(os.path.join(home_folder(), "settings.json"))


def home_memory(snapshot: "Snapshot") -> str:
    """Returns the default folder for this repository's notes, which its worktrees share."""
    root, git = snapshot.root, snapshot.git
    if git and git.common_dir != git.git_dir:
        # A bare repository has no main checkout, and gives the folder its own name.
        parent, name = os.path.split(git.common_dir)
        root = parent if name == ".git" else git.common_dir
    return home_memory_of(root)


def home_memory_of(root: str) -> str:
    """Returns the memory folder that is named after this checkout."""
    projects = os.path.join(home_folder(), "projects")
    return os.path.join(projects, _folder_name(root, projects), "memory")


def _folder_name(root: str, projects: str) -> str:
    """Returns the root with a hyphen for each UTF-16 unit that is no letter or digit."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", root)
    name = re.sub("[^A-Za-z0-9]", "-", name)
    if len(name) <= _LONGEST_NAME or not os.path.isdir(projects):
        return name
    # It cuts a long name and adds a hash of its own, so only an existing folder can tell that.
    start = name[:_LONGEST_NAME] + "-"
    existing = [folder for folder in os.listdir(projects) if folder.startswith(start)]
    return existing[0] if len(existing) == 1 else name
