"""Makes git take the store, and leave this clone's settings out."""

import posixpath
import re
from collections.abc import Sequence

from memguard.clients.claude.settings import LOCAL
from memguard.setup.changes import Changes

_EXCLUDE = "info/exclude"


def share(changes: Changes, store: str, files: Sequence[str]) -> None:
    """Lifts the ignore rules from the notes and these files, and from nothing else."""
    wanted = {posixpath.join(store, "a-note.md"): posixpath.join(_escaped(store), "*.md")}
    wanted |= {path: _escaped(path) for path in files}
    rules = changes.git.ignore_rules(wanted)
    for path, pattern in wanted.items():
        if path not in rules or changes.snapshot.files.get(path):
            continue
        # A deeper .gitignore has the last word.
        home = posixpath.dirname(rules[path].source) if rules[path].is_shared else ""
        ignore_file, start = posixpath.join(home, ".gitignore"), len(home and _escaped(home) + "/")
        lines = []
        for folder in _ignored_folders(changes, path):
            if len(_escaped(folder)) > start:
                # git never looks into an ignored folder, so open it, and ignore all in it instead.
                lines += [f"!/{_escaped(folder)[start:]}/", f"/{_escaped(folder)[start:]}/*"]
        present = changes.text(ignore_file).split("\n")
        new = [line for line in [*lines, f"!/{pattern[start:]}"] if line not in present]
        changes.append(ignore_file, new, "lets git take the memory")


def keep_local(changes: Changes, is_set_up: bool) -> None:
    """In a repository that is set up, a clone's own exclude file spares it a diff."""
    rule = changes.git.ignore_rules([LOCAL]).get(LOCAL)
    if rule and (rule.is_shared or is_set_up):
        return
    exclude = changes.real(posixpath.join(changes.git.common_dir, _EXCLUDE))
    path = exclude if is_set_up and not exclude.startswith("../") else ".gitignore"
    changes.append(path, [LOCAL], f"keeps {LOCAL} out of git")


def _ignored_folders(changes: Changes, path: str) -> list[str]:
    parts = path.split("/")
    folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
    rules = changes.git.ignore_rules([*folders, *(folder + "/" for folder in folders)])
    return [
        folder
        for folder in folders
        # With a slash after it, a folder also matches its own `folder/*`.
        if folder in rules or (folder + "/" in rules and rules[folder + "/"].pattern.endswith("/"))
    ]


def _escaped(path: str) -> str:
    return re.sub(r"[\\*?\[]", r"\\\g<0>", path)
