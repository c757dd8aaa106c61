"""Has git merge the index with our driver."""

import posixpath

from memguard.git.runner import split_paths
from memguard.setup.changes import Changes
from memguard.setup.shell_commands import merge_driver


def add_merge_driver(changes: Changes, store: str, others: list[str], is_asked: bool) -> None:
    """`others` are the stores as they lie on disk. Any that names the driver needs its command."""
    was_moved_with_it = changes.move is not None and _names_driver(changes, changes.move.old)
    if (is_asked or was_moved_with_it) and not _names_driver(changes, store):
        pattern = posixpath.join(store.replace(" ", "[[:space:]]"), "MEMORY*.md")
        # git cannot see the lines that a move is about to rewrite.
        rows = map(str.split, changes.text(".gitattributes").splitlines())
        is_rewritten = changes.move is not None and any(
            "merge=memguard" in row and row[0].lstrip("/").startswith(store) for row in rows
        )
        if not is_rewritten:
            line = f"{pattern} merge=memguard"
            changes.append(".gitattributes", [line], "merges the index by entry")
    if is_asked or any(_names_driver(changes, folder) for folder in {store, *others}):
        # A driver with a name and no command stops every merge, so the command comes first.
        changes.set_git("merge.memguard.driver", merge_driver())
        changes.set_git("merge.memguard.name", "memguard: merge a memory index entry by entry")


def _names_driver(changes: Changes, store: str) -> bool:
    index = posixpath.join(store, "MEMORY.md")
    _, _, driver = split_paths(changes.git.run("check-attr", "-z", "merge", "--", index))
    return driver == "memguard"
