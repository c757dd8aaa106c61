"""What Claude Code's instruction files have imported at any time in their history."""

from memguard.clients.claude_code import is_read_at_the_start
from memguard.clients.imports import Reader, follow_imports, imports_in_file, written_imports
from memguard.git.blobs import blob_contents
from memguard.git.history import History
from memguard.places import ENDINGS


def was_ever_imported(history: History, path: str) -> bool:
    """Whether imports lead to a file, taking every committed version of each importer."""
    snapshot = history.snapshot
    git = snapshot.git
    if git is None:
        return False

    def parse(versions: list[str]) -> dict[str, list[str]]:
        blobs_and_paths = {version: version.split(" ", 1) for version in versions}
        contents = blob_contents(git, {blob for blob, _ in blobs_and_paths.values()})
        return {
            version: _imports_towards_memory(name, contents[blob])
            for version, (blob, name) in blobs_and_paths.items()
            if blob in contents
        }

    def imports_in(paths: list[str]) -> list[str]:
        changes = [change for name in paths for change in history.changes_of(name)]
        versions = {f"{change.new} {change.path}" for change in changes if change.new}
        imported = set().union(
            *git.cache.get_or_compute("former imports", versions, parse).values()
        )
        # A shallow or partial clone may have no history to show, but it has these two.
        for earlier in (history.base, history.last_commit):
            imported.update(Reader(earlier).imports_in(paths))
        return [snapshot.resolve(target) or target for target in imported]

    names = [*snapshot.markdown_files, *history.gone_paths]
    return path in follow_imports(filter(is_read_at_the_start, names), imports_in)


def _imports_towards_memory(path: str, raw: bytes) -> list[str]:
    """Returns a file's imports, but spares the parser one that has only the likes of `@scope/x`."""
    written = written_imports(raw.decode("utf-8-sig", errors="replace"))
    return imports_in_file(path, raw) if any(name.endswith(ENDINGS) for name in written) else []
