"""What the client's instruction files have imported at any time in their history."""

from memguard.clients.claude.imports import cached_imports, imported_by, is_read_at_the_start
from memguard.git.blobs import blob_contents
from memguard.git.history import History


def was_ever_imported(history: History, path: str) -> bool:
    """Whether imports lead to this file, taking every committed version of each importer."""
    snapshot = history.snapshot
    level = set(filter(is_read_at_the_start, [*snapshot.markdown_files, *history.gone_paths]))
    seen: set[str] = set()
    while level and path not in level:
        seen |= level
        imported = _imported_by_any_version(history, level)
        level = {snapshot.resolve(target) or target for target in imported} - seen
    return path in level


def _imported_by_any_version(history: History, paths: set[str]) -> set[str]:
    git = history.snapshot.git
    if git is None:
        return set()
    versions: dict[str, tuple[str, str]] = {}
    for path in paths:
        for change in history.changes_of(path):
            if change.new:
                versions[f"{change.new} {path}"] = (change.new, path)

    def compute(keys: list[str]) -> dict[str, list[str]]:
        contents = blob_contents(git, {versions[key][0] for key in keys})
        found = {}
        for key in keys:
            blob, path = versions[key]
            if blob in contents:
                found[key] = sorted(cached_imports(git.cache, [(path, contents[blob])]))
        return found

    imported = set().union(*git.cache.get_or_compute("former imports", versions, compute).values())
    # A shallow or partial clone may have no history to show, but it has these two.
    for earlier in (history.base, history.last_commit):
        imported |= imported_by(earlier, paths & earlier.files.keys())
    return imported
