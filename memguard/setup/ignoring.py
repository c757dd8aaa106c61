"""Makes git take the store, and leave this clone's settings out."""

import posixpath
import re
from collections.abc import Sequence

from memguard.clients.claude.settings import LOCAL
from memguard.setup.changes import Changes


def share(changes: Changes, store: str, files: Sequence[str]) -> None:
    """Lift the ignore rules from the notes and these files, and from nothing else."""
    # By a path to ask git about, the pattern that takes it in.
    patterns = {posixpath.join(store, "a-note.md"): posixpath.join(escaped(store), "*.md")}
    patterns |= {path: escaped(path) for path in files}
    rules = changes.git.ignore_rules(patterns)
    for path, pattern in patterns.items():
        is_tracked = changes.snapshot.files.get(path)
        if path in rules and not is_tracked:
            # A deeper .gitignore has the last word, so the exception goes where the rule is.
            rule = rules[path]
            home = posixpath.dirname(rule.source) if rule.is_shared else ""
            _add_exception(changes, home, path, pattern)


def _add_exception(changes: Changes, home: str, path: str, pattern: str) -> None:
    """Make the .gitignore in the folder `home` take in `pattern`, which `path` matches."""
    prefix = f"{escaped(home)}/" if home else ""
    lines = []
    for folder in map(escaped, _ignored_folders(changes, path)):
        if folder.startswith(prefix):
            # git never looks into an ignored folder, so open it, and ignore all in it instead.
            relative = folder.removeprefix(prefix)
            lines += [f"!/{relative}/", f"/{relative}/*"]
    lines.append(f"!/{pattern.removeprefix(prefix)}")
    ignore_file = posixpath.join(home, ".gitignore")
    # Order matters in this file, so a line from before this run does not spare us ours.
    added = changes.exceptions.setdefault(ignore_file, [])
    missing = [line for line in lines if line not in added]
    added += missing
    changes.append(ignore_file, missing, "lets git take the memory")


def keep_local(changes: Changes, is_set_up: bool) -> None:
    """In a repository that is set up, a clone's own exclude file spares it a diff."""
    local = changes.real(LOCAL)  # git knows no path that goes through a symlink.
    rule = changes.git.ignore_rules([local]).get(local)
    if rule and (rule.is_shared or is_set_up):
        return
    exclude = changes.real(changes.git.exclude_file)
    path = exclude if is_set_up and not exclude.startswith("../") else ".gitignore"
    is_planned = path in changes.edits and escaped(local) in changes.text(path).splitlines()
    if not is_planned:
        changes.append(path, [escaped(local)], f"keeps {LOCAL} out of git")


def _ignored_folders(changes: Changes, path: str) -> list[str]:
    parts = path.split("/")
    folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
    rules = changes.git.ignore_rules([*folders, *(folder + "/" for folder in folders)])
    ignored = []
    for folder in folders:
        # With a slash after it, a folder also matches its own `folder/*`, which does not count.
        slash_rule = rules.get(folder + "/")
        if folder in rules or (slash_rule and slash_rule.pattern.endswith("/")):
            ignored.append(folder)
    return ignored


def escaped(path: str) -> str:
    """The pattern that matches this path alone."""
    return re.sub(r"[\\*?\[]", r"\\\g<0>", path)
