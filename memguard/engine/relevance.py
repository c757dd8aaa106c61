"""Whether a change can bring a finding at all. Most commits cannot, and then no note is parsed."""

from collections.abc import Iterable

from memguard.engine.project import Project
from memguard.memory.settings import SETTINGS_FILES
from memguard.repo.change import Change
from memguard.repo.snapshot import Snapshot
from memguard.stale.source import flags_of, keeps_names_alive, tool_of, words_of

_MANY_FILES = 2000  # for more, the test would cost as much as the check


def may_bring_findings(project: Project) -> bool:
    """It errs towards yes."""
    change = project.scope.change
    if change is None or project.touches_a_store or len(change.touched) > _MANY_FILES:
        return True
    if any(map(_may_configure, change.touched)):
        return True
    if not change.touched:
        return False
    snapshot = change.snapshot
    prefixes = tuple(store and store + "/" for store in project.stores)
    notes = (
        path for path in snapshot.files if path.startswith(prefixes) and path[-3:].lower() == ".md"
    )
    memory = b"\n".join(_contents(snapshot, notes))
    if b"memguard" in memory and b"guard" in memory.replace(b"memguard", b""):
        return True
    if any(mark in memory for mark in _marks_of_deletions(change)):
        return True
    lost = _lost_words(change)
    if len(lost) < 50:
        lost = {word for word in lost if word in memory}
    return bool(lost) and not lost.isdisjoint(words_of(memory))


def _may_configure(path: str) -> bool:
    """It may decide how a store loads, what git ignores, or which rules run."""
    name = path.rpartition("/")[2]
    is_settings = name in SETTINGS_FILES or name in (".gitignore", ".gitmodules")
    return is_settings or ".claude/" in path or name.endswith(".md")


def _marks_of_deletions(change: Change) -> set[bytes]:
    """What a note would have to say to name a deleted file, or a folder that went with it."""
    marks = set()
    for path in change.touched - change.snapshot.files.keys():
        folder, _, name = path.rpartition("/")
        marks.add(name[:1] + name[1:].partition(".")[0])
        while folder and folder not in change.snapshot.folders:
            folder, _, name = folder.rpartition("/")
            marks.add(name)
    return {mark.encode(errors="replace") for mark in marks}


def _lost_words(change: Change) -> set[bytes]:
    """The words and flags that a file no longer has; of a manifest, all on removed lines."""
    lost: set[bytes] = set()
    paths = [
        path for path in change.touched if path in change.base.files and keeps_names_alive(path)
    ]
    now = dict(change.snapshot.read_many(path for path in paths if path in change.snapshot.files))
    for path, old in change.base.read_many(paths):
        new = now.get(path, b"")
        if isinstance(old, bytes) and isinstance(new, bytes):
            removed = b"\n".join(set(old.split(b"\n")) - set(new.split(b"\n")))
            lost |= set(words_of(removed)).difference(() if tool_of(path) else words_of(new))
            flags = set(flags_of(path, removed)).difference(flags_of(path, new))
            lost.update(words_of(b" ".join(flags)))
    return {word for word in lost if not word.isdigit()}


def _contents(snapshot: Snapshot, paths: Iterable[str]) -> Iterable[bytes]:
    return (content for _, content in snapshot.read_many(paths) if isinstance(content, bytes))
