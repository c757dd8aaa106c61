"""The committed part of `init --everywhere`.

In a subfolder the client follows no import that leads out of that folder, but it reads a
CLAUDE.md further up even if that is a symlink. So a symlink brings the index there.
"""

import posixpath

from memguard.clients.claude.imports import import_line, imports, where_to_save
from memguard.clients.claude.instructions import (
    CLAUDE_FILES,
    importer_among,
    reader,
    starting_files,
)
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import has_index_link
from memguard.places import EVERYWHERE_STORE, INDEX_LINK
from memguard.setup import loading
from memguard.setup.changes import Changes

_INDEX = f"{EVERYWHERE_STORE}/MEMORY.md"
_WHERE_TO_SAVE = where_to_save(EVERYWHERE_STORE)


def is_wired(changes: Changes) -> bool:
    """Whether the repository has this wiring. Either part is enough, as a symlink may be absent."""
    if has_index_link(changes.snapshot):
        return True
    importer = importer_of(changes.snapshot, EVERYWHERE_STORE)
    return bool(importer) and _says_where_to_save(changes, importer)


def importer_of(snapshot: Snapshot, store: str) -> str:
    """The file at the top that imports the index in every clone, or "". The symlink is none."""
    read = reader(snapshot, local=False)
    index = f"{store}/MEMORY.md"
    roots = [path for path in starting_files(snapshot, "", read) if snapshot.resolve(path) != index]
    return importer_among(snapshot, store, roots, read) or ""


def wire(changes: Changes, importer: str) -> list[str]:
    """Add what is missing, and return the files that every clone needs for it."""
    is_agents_file_alone = _reads_agents_file(changes)
    if importer:
        target = importer
    elif is_agents_file_alone:
        target = loading.RULES_FILE
    else:
        target = loading.shared_file(changes, "CLAUDE.md")
    loading.instruct(changes, EVERYWHERE_STORE, target, bool(importer), _WHERE_TO_SAVE)
    if not _says_where_to_save(changes, target):
        changes.append(target, [_WHERE_TO_SAVE], "tells the agent where to save", is_apart=True)
    needed = [target]
    if is_agents_file_alone:
        needed += _keep_agents_file(changes)
    return needed + _link_to_index(changes)


def _says_where_to_save(changes: Changes, path: str) -> bool:
    return _WHERE_TO_SAVE in " ".join(changes.text(path).split())  # A formatter may wrap it.


def _reads_agents_file(changes: Changes) -> bool:
    """Whether a fresh clone loads AGENTS.md only because it has no CLAUDE.md."""
    has_claude_file = any(path in changes.snapshot.files for path in CLAUDE_FILES)
    return changes.snapshot.is_taken_on_disk("AGENTS.md") and not has_claude_file


def _keep_agents_file(changes: Changes) -> list[str]:
    """A symlink loads it in subfolders, and an import where git writes no symlinks."""
    done = "keeps AGENTS.md loading"
    rules = changes.read(loading.RULES_FILE)
    if rules is None or "AGENTS.md" not in imports(rules):
        line = import_line("AGENTS.md", changes.real(loading.RULES_FILE))
        changes.append(loading.RULES_FILE, [line], done, is_apart=True)
    is_private = changes.git.ignore_rules(["CLAUDE.md"])
    if not (is_private or changes.snapshot.is_taken_on_disk("CLAUDE.md")):
        changes.link("CLAUDE.md", "AGENTS.md", f"is a symlink that {done}")
    return [loading.RULES_FILE]


def has_own_file_for_link(snapshot: Snapshot) -> bool:
    """Whether the team has a file of its own where the symlink to the index would go."""
    is_taken = snapshot.is_taken_on_disk(INDEX_LINK) or INDEX_LINK in snapshot.files
    return is_taken and not has_index_link(snapshot)


def _link_to_index(changes: Changes) -> list[str]:
    if has_index_link(changes.snapshot):
        return [INDEX_LINK]
    folder = changes.real(posixpath.dirname(INDEX_LINK))
    path = posixpath.normpath(posixpath.join(folder, posixpath.basename(INDEX_LINK)))
    if path in changes.links or changes.real(INDEX_LINK) == _INDEX:
        return [path]
    if has_own_file_for_link(changes.snapshot):
        changes.tasks.append(
            f"{INDEX_LINK} exists and was not replaced, so an agent that starts in a subfolder may "
            "not load the index. To mend that, move its text into CLAUDE.md, delete it, and run "
            "`memguard init --everywhere` again."
        )
        return []
    changes.link(path, _INDEX, "is a symlink to the index, which loads it in subfolders")
    return [path]
