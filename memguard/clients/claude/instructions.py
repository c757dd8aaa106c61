# ruff: noqa  # OBSOLETE
from collections.abc import Callable, Sequence

from memguard.clients.claude_code import CLAUDE_FILES, IMPORT_HOPS, PRIVATE_FILE, instruction_files
from memguard.clients.claude_code import visible_files
from memguard.clients.imports import Reader
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document


def reader(snapshot: Snapshot, local: bool) -> Callable[[str], Document | None]:
    return Reader(snapshot, local).document


def starting_files(snapshot: Snapshot, project: str, read: object) -> list[str]:
    return visible_files(Reader(snapshot), project)


def importer_among(
    snapshot: Snapshot, store: str, roots: Sequence[str], read: object
) -> str | None:
    return Reader(snapshot).importer(roots, f"{store}/MEMORY.md", IMPORT_HOPS)
