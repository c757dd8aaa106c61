"""Predicts what Claude Code does with a store: what loads, where a note goes, and if it may.

docs/checks.md has the client's rules that this follows.
"""

import os
import posixpath
import re
import shutil
from pathlib import PurePath
from typing import Literal, NamedTuple

from memguard.clients import claude_code
from memguard.clients.claude import settings
from memguard.clients.claude.settings import SettingsFile
from memguard.clients.claude.stores import where_to_save
from memguard.clients.imports import Reader
from memguard.git.snapshot import Snapshot, folders_above
from memguard.patterns import Patterns

Destination = Literal["store", "main checkout", "home", "elsewhere", "nowhere"]
Permission = Literal["allowed", "asked", "refused", "unknown"]


class Start(NamedTuple):
    """A folder in which someone starts the client, with the files and settings that it finds."""

    snapshot: Snapshot  # The work tree, or the commit that a new checkout would have.
    root: str  # Of the checkout, which need not exist.
    main_root: str  # Of the main checkout, or "" if there is none.
    folder: str  # From `root`.
    settings: list[SettingsFile]  # A later one overrides an earlier one.
    plain_links: frozenset[str] = frozenset()  # The symlinks that git wrote as plain files.

    def setting(self, key: str) -> object:
        return settings.merged(file.values for file in self.settings).get(key)

    def strings(self, *keys: str) -> list[str]:
        """Returns the lists that the settings files have under the same keys, joined."""
        return [item for file in self.settings for item in settings.strings(file.values, *keys)]

    def hook_commands(self, event: str) -> list[str]:
        """Returns the commands that the settings have the client run at an event."""
        return [
            settings.command_line(hook)
            for file in self.settings
            for group in settings.items(file.values, "hooks", event)
            for hook in settings.items(group, "hooks")
        ]

    def full_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    @property
    def misses_local_settings(self) -> bool:
        """Whether it starts in a subfolder from which it does not read what `init` wrote."""
        return bool(self.folder) and not settings.shares_local_settings(self.main_root)

    @property
    def reader(self) -> Reader:
        """A reader without the excluded files, and without imports from outside the folder."""
        is_excluded = settings.exclusion((file.values for file in self.settings), self.root)

        def is_outside_import(path: str) -> bool:
            if not self.folder or path.startswith(f"{self.folder}/"):
                return False
            # The client treats a symlink among the rules as an import, and a CLAUDE.md as itself.
            is_linked_rule = ".claude/rules/" in path and self.snapshot.resolve(path) != path
            return is_linked_rule or not claude_code.is_read_at_the_start(path)

        reader = Reader(self.snapshot, self.snapshot.is_local, self.plain_links)
        return reader.skipping(is_excluded).skipping(is_outside_import)

    @property
    def instruction_folders(self) -> list[str]:
        return list(dict.fromkeys([self.folder, *folders_above(self.folder), ""]))


class MemoryFolder(NamedTuple):
    """The folder that the client's own prompt names for notes."""

    path: str
    leads_to: Destination
    set_in: str  # The settings file whose `autoMemoryDirectory` names it, or "".


class LoadPrediction(NamedTuple):
    loaded_by: list[str]  # A file or setting for each time that an index of the store loads.
    saves_to: Destination
    permission: Permission  # For a note in this checkout's own store.
    memory_folder: MemoryFolder


def predict(start: Start, store: str) -> LoadPrediction:
    folder = _memory_folder(start, store)
    # The client does not resolve the path, so to it a symlink is not the store.
    is_the_store = os.path.normcase(folder.path) == os.path.normcase(
        os.path.realpath(start.full_path(store))
    )
    saves_to = "nowhere" if start.setting("autoMemoryEnabled") is False else folder.leads_to
    imported_by = _importer(start, store)
    loaded_by = [imported_by] if imported_by else []
    # The client reads one path once. By any other path, it reads the same index again.
    is_read_again = saves_to in ("store", "main checkout") and not (is_the_store and imported_by)
    if is_read_again and os.path.isfile(os.path.join(folder.path, "MEMORY.md")):
        loaded_by.append("the client's memory folder")
    if _yields_to_instructions(start, folder, saves_to) and _is_told_to_save_in(start, store):
        saves_to = "store"
    permission = _permission(start, posixpath.join(store, "note.md"), is_the_store)
    return LoadPrediction(loaded_by, saves_to, permission, folder)


def _importer(start: Start, store: str) -> str | None:
    """Returns the instruction file through which the client loads a store's index."""
    index, reader = posixpath.join(store, "MEMORY.md"), start.reader
    if not start.snapshot.exists(index):
        return None
    files = (claude_code.file_that_loads(reader, index, at) for at in start.instruction_folders)
    return next(filter(None, files), None)


def enabled_plugins(start: Start) -> list[str]:
    """Returns the keys under which the settings enable memguard's plugin."""
    switches = settings.plugin_switches(file.values for file in start.settings)
    return [key for key, is_on in switches.items() if is_on and key.startswith("memguard@")]


def plugin_runs(start: Start) -> bool:
    """Whether the client has memguard's plugin, and the plugin its program."""
    # The client loads an enabled plugin from its marketplace, even without `plugin install`.
    path = os.path.join(settings.home_folder(), "plugins", "known_marketplaces.json")
    known = {f"memguard@{name}" for name in settings.on_disk(path).values}
    return bool(known.intersection(enabled_plugins(start)) and shutil.which("memguard"))


def has_rule(start: Start, kind: Literal["allow", "ask", "deny"], path: str) -> bool:
    """Whether a permission rule of this kind covers editing a file of the checkout."""
    here = start.full_path(start.folder)
    for file in start.settings:
        is_users = file.path == settings.users_settings_path()
        own_folder = os.path.dirname(file.path) if is_users else here
        for rule in settings.strings(file.values, "permissions", kind):
            # A bare `Edit` allows nothing outside the folders in which the client works.
            if rule == "Edit" and kind != "allow":
                return True
            found = re.fullmatch(r"Edit\((.+)\)", rule, re.DOTALL)
            if found and _matches(found[1], PurePath(start.full_path(path)), here, own_folder):
                return True
    return False


def _matches(written: str, path: PurePath, here: str, own_folder: str) -> bool:
    """Whether a gitignore pattern matches. Its start says from which folder it counts."""
    pattern = written.replace("\\\\", "\\")
    if pattern.startswith("//"):
        drive = path.drive.removesuffix(":").lower()  # The client writes `C:\` as `/c/`.
        return Patterns([pattern[1:]]).match("/".join([drive, *path.parts[1:]]).lstrip("/"))
    anchor, slash, rest = pattern.partition("/")
    bases = {"~": os.path.expanduser("~"), "": own_folder, ".": here}
    base, pattern = (bases[anchor], slash + rest) if slash and anchor in bases else (here, pattern)
    if not path.is_relative_to(base):
        return False
    return Patterns([pattern]).match(path.relative_to(base).as_posix())


def _memory_folder(start: Start, store: str) -> MemoryFolder:
    main_root = start.main_root
    home = settings.home_memory_of(main_root) if main_root else settings.home_memory(start.snapshot)
    path, set_in = home, ""
    setting = start.setting("autoMemoryDirectory")
    if isinstance(setting, str) and settings.is_usable(setting) and "\0" not in setting:
        path = os.path.expanduser(setting)
        set_in = [file.path for file in start.settings if "autoMemoryDirectory" in file.values][-1]
    # Where two of these are one folder, the later name counts.
    known: dict[str, Destination] = {
        os.path.realpath(home): "home",
        os.path.realpath(os.path.join(main_root or start.root, store)): "main checkout",
        os.path.realpath(start.full_path(store)): "store",
    }
    leads_to = known.get(os.path.realpath(path), "elsewhere")
    return MemoryFolder(os.path.normpath(path), leads_to, set_in)


def _yields_to_instructions(start: Start, folder: MemoryFolder, saves_to: Destination) -> bool:
    """Whether our sentence overrules the folder: a person's own, but none set for this project."""
    if saves_to != "elsewhere":
        return saves_to in ("home", "nowhere")
    is_in_project = PurePath(folder.path).is_relative_to(start.main_root or start.root)
    return folder.set_in == settings.users_settings_path() and not is_in_project


def _is_told_to_save_in(start: Start, store: str) -> bool:
    """Whether the sentence of `init` loads. One of the team's own may as well forbid saving."""
    reader = start.reader
    roots = [
        path for at in start.instruction_folders for path in claude_code.visible_files(reader, at)
    ]
    documents = reader.documents(reader.follow(roots, claude_code.IMPORT_HOPS))
    return any(where_to_save(store) in " ".join(document.text.split()) for document in documents)


def _permission(start: Start, path: str, is_memory_folder: bool) -> Permission:
    """Returns whether the agent may write a file, in the mode that accepts edits."""
    if has_rule(start, "deny", path) or "Write" in start.strings("permissions", "deny"):
        return "refused"
    if is_memory_folder or _is_accepted(start, path):
        return "allowed"
    # Such a hook answers in the person's place, and only running it would tell how.
    has_hook = start.hook_commands("PermissionRequest") or plugin_runs(start)
    return "unknown" if has_hook else "asked"


def _is_accepted(start: Start, path: str) -> bool:
    # The client calls files under `.claude` sensitive, and no rule lifts that.
    if ".claude" in path.split("/") or has_rule(start, "ask", path):
        return False
    added = map(os.path.expanduser, start.strings("permissions", "additionalDirectories"))
    folders = [start.full_path(os.path.join(start.folder, folder)) for folder in ("", *added)]
    is_inside = any(map(PurePath(start.full_path(path)).is_relative_to, folders))
    return is_inside or has_rule(start, "allow", path)
