"""Makes git take the store, and leave this clone's settings out."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memguard.clients.claude.settings import LOCAL
from memguard.git.snapshot import folders_above
from memguard.patterns import Patterns
from memguard.setup.changes import Changes

_ANY_NOTE = "a-note.md"
_MAY_FIT_A_NOTE = re.compile(r"\.md$|^[^.]+\*$|^\*.+\*$")  # `me.md`, `private-*`, `*.local.*`


def share(changes: Changes, store: str, files: Sequence[str]) -> None:
    """Lift the ignore rules from these files, and from the notes that have no rule of their own."""
    share_notes(changes, store)
    changes.shared.update(files)
    any_note = posixpath.join(store, _ANY_NOTE)
    # By a path to ask git about, the pattern that takes it in.
    patterns = {any_note: posixpath.join(escaped(store), "*.md")}
    patterns |= {path: escaped(path) for path in files}
    rules = changes.git.ignore_rules(patterns)
    for path, pattern in patterns.items():
        is_tracked = changes.snapshot.files.get(path)
        if path in rules and not is_tracked:
            # A deeper .gitignore has the last word, so the exception goes where the rule is.
            rule = rules[path]
            home = posixpath.dirname(rule.source) if rule.is_shared else ""
            # The exception would overrule the private notes' own rules, so they are repeated.
            names = _private_names(changes, store) if path == any_note else []
            private = [posixpath.join(escaped(store), name) for name in names]
            _add_exception(changes, home, path, pattern, private)


def share_notes(changes: Changes, store: str) -> None:
    """Let the writer uncover the notes that git ignores only because it ignores the whole store."""
    any_note = posixpath.join(store, _ANY_NOTE)
    notes = [posixpath.join(store, name) for name in _note_names(changes, store)]
    rules = changes.git.ignore_rules([any_note, *notes])
    if any_note in rules:
        private = Patterns(_private_names(changes, store))
        for path in notes:
            if rules.get(path) == rules[any_note] and not private.match(posixpath.basename(path)):
                changes.shared.add(path)


def _note_names(changes: Changes, store: str) -> list[str]:
    return [file.name for file in Path(changes.git.root, store).glob("*.md")]


def _private_names(changes: Changes, store: str) -> list[str]:
    """The patterns that single out some notes of the store, such as `*.local.md`.

    Git cannot be asked: it names one rule for a path, and that for the whole store hides these.
    """
    notes = _note_names(changes, store)
    names = []
    for home, text in _ignore_files(changes, store):
        any_note = posixpath.join(store, _ANY_NOTE).removeprefix(home).lstrip("/")
        for line in map(str.rstrip, text.splitlines()):
            folder, slash, name = line.rpartition("/")
            if line.startswith(("#", "!")) or not _is_for_some_notes(name, notes):
                continue
            if Patterns([folder + slash + _ANY_NOTE]).match(any_note):
                names.append(name)
    return list(dict.fromkeys(names))


def _is_for_some_notes(name: str, notes: Sequence[str]) -> bool:
    """Whether the last part of a pattern fits a note, now or later, and does not fit them all."""
    pattern = Patterns([name])
    if pattern.match(_ANY_NOTE) or pattern.match("MEMORY.md"):
        return False
    return bool(_MAY_FIT_A_NOTE.search(name)) or any(map(pattern.match, notes))


def _ignore_files(changes: Changes, store: str) -> Iterator[tuple[str, str]]:
    """The text of each file whose rules reach the store, with the folder that they start from."""
    git = changes.git
    config = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    for path in (git.setting("core.excludesFile") or f"{config}/git/ignore", git.exclude_file):
        file = Path(git.root, os.path.expanduser(path))
        if file.is_file():
            yield "", file.read_text("utf-8-sig", errors="replace")
    yield "", "\n".join(changes.own_ignore_lines)
    for folder in ("", *folders_above(posixpath.join(store, _ANY_NOTE))):
        yield folder, changes.look_into(posixpath.join(folder, ".gitignore"))


def _add_exception(
    changes: Changes, home: str, path: str, pattern: str, private: Sequence[str]
) -> None:
    """Make the .gitignore in the folder `home` take in `pattern`, which `path` matches."""
    prefix = f"{escaped(home)}/" if home else ""
    lines = []
    for folder in map(escaped, _ignored_folders(changes, path)):
        if folder.startswith(prefix):
            # git never looks into an ignored folder, so open it, and ignore all in it instead.
            relative = folder.removeprefix(prefix)
            lines += [f"!/{relative}/", f"/{relative}/*"]
    lines.append(f"!/{pattern.removeprefix(prefix)}")
    lines += [f"/{kept.removeprefix(prefix)}" for kept in private]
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
