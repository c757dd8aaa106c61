"""A folder in which someone starts the client, with the files and settings that it finds there."""

import os
import posixpath
from typing import NamedTuple

from memguard.basics import limits, system
from memguard.basics.errors import UnreadableError
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.settings import Values
from memguard.repo.disk import read_file
from memguard.repo.snapshot import Snapshot


class SettingsFile(NamedTuple):
    path: str  # It is absolute, or from the top of a checkout that does not exist yet.
    values: Values
    problem: str = ""  # Why the client ignores the file.


class Start(NamedTuple):
    snapshot: Snapshot  # The work tree, or the commit that a new checkout would have.
    root: str  # The top of the checkout. It need not exist.
    main_root: str  # The top of the main checkout, or "" if there is none.
    folder: str  # Where the client is started, from `root`.
    settings: list[SettingsFile]  # A later one overrides an earlier one.
    plain_links: frozenset[str] = frozenset()  # The symlinks that git wrote as plain files.

    @property
    def values(self) -> Values:
        return client_settings.merged(file.values for file in self.settings)

    @property
    def has_our_plugin(self) -> bool:
        """Whether memguard's plugin is enabled, and may run its hooks."""
        switches = client_settings.plugin_switches(file.values for file in self.settings)
        is_enabled = any(is_on for key, is_on in switches.items() if key.startswith("memguard@"))
        return is_enabled and self.values.get("disableAllHooks") is not True

    def strings(self, *keys: str) -> list[str]:
        """The client joins the lists that its files have under the same keys."""
        lists = (client_settings.strings(file.values, *keys) for file in self.settings)
        return [item for items in lists for item in items]

    def hook_commands(self, event: str) -> list[str]:
        """The commands that the settings have the client run at an event."""
        commands = []
        for file in self.settings:
            for group in client_settings.items(file.values, "hooks", event):
                for hook in client_settings.items(group, "hooks"):
                    if isinstance(hook, dict):
                        words = [str(hook.get("command")), *client_settings.strings(hook, "args")]
                        commands.append(" ".join(words))
        return commands

    def full_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))


def settings_for(snapshot: Snapshot, folder: str, main_root: str) -> list[SettingsFile]:
    """The files that the client reads if it is started in a folder of this person's clone."""
    files = [on_disk(users_settings_path()), *projects_settings(snapshot, folder)]
    # On Windows the client reads local settings only from the folder in which it starts.
    if main_root and not system.IS_WINDOWS:
        files.append(on_disk(os.path.join(main_root, client_settings.LOCAL)))
    return list({file.path: file for file in files}.values())


def projects_settings(snapshot: Snapshot, folder: str) -> list[SettingsFile]:
    """The client looks for these in the folder in which it starts, and not above it."""
    paths = [
        posixpath.join(folder, name) for name in (client_settings.SHARED, client_settings.LOCAL)
    ]
    if snapshot.is_local:
        return [on_disk(os.path.join(snapshot.root, path)) for path in paths]
    return [_committed(snapshot, path) for path in paths]


def users_settings_path() -> str:
    return os.path.normpath(os.path.join(client_settings.home_folder(), "settings.json"))


def on_disk(path: str) -> SettingsFile:
    path = os.path.normpath(path)
    if not os.path.exists(path):
        return SettingsFile(path, {})
    return _parsed(path, read_file(os.path.realpath(path), limits.FILE_BYTES))


def _committed(snapshot: Snapshot, path: str) -> SettingsFile:
    if not snapshot.exists(path):
        return SettingsFile(path, {})
    return _parsed(path, dict(snapshot.read_many([path]))[path])


def _parsed(path: str, content: bytes | UnreadableError) -> SettingsFile:
    if isinstance(content, UnreadableError):
        return SettingsFile(path, {}, str(content))
    try:
        return SettingsFile(path, client_settings.parse(content))
    except UnreadableError as error:
        return SettingsFile(path, {}, str(error))
