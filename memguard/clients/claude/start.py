"""A folder in which someone starts the client, with the files and settings that it finds there."""

import os
import posixpath
from typing import NamedTuple

from memguard import system
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.settings import SettingsFile, Values, on_disk, users_settings_path
from memguard.git.snapshot import Snapshot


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
    def misses_local_settings(self) -> bool:
        """Whether it starts in a subfolder from which it does not read what `init` wrote."""
        return bool(self.folder) and not shares_local_settings(self.main_root)

    def strings(self, *keys: str) -> list[str]:
        """The client joins the lists that its files have under the same keys."""
        lists = (client_settings.strings(file.values, *keys) for file in self.settings)
        return [item for items in lists for item in items]

    def hook_commands(self, event: str) -> list[str]:
        """The commands that the settings have the client run at an event."""
        commands: list[str] = []
        for file in self.settings:
            for group in client_settings.items(file.values, "hooks", event):
                commands += map(client_settings.command_line, client_settings.items(group, "hooks"))
        return commands

    def settings_at(self, full_path: str) -> SettingsFile:
        """Any settings file, even one that the client does not read from this folder."""
        path = system.path_from(self.root, full_path)
        if self.snapshot.is_local or path.startswith("../"):
            return on_disk(full_path)
        return _committed(self.snapshot, path)

    def full_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))


def shares_local_settings(main_root: str) -> bool:
    """On Windows, and in a bare repository's worktree, only the starting folder's own count."""
    return bool(main_root) and not system.IS_WINDOWS


def settings_for(snapshot: Snapshot, folder: str, main_root: str) -> list[SettingsFile]:
    """The files that the client reads if it is started in a folder of this person's clone."""
    files = [on_disk(users_settings_path()), *projects_settings(snapshot, folder)]
    if shares_local_settings(main_root):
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


def _committed(snapshot: Snapshot, path: str) -> SettingsFile:
    if not snapshot.exists(path):
        return SettingsFile(path, {})
    return client_settings.settings_file(path, dict(snapshot.read_many([path]))[path])
