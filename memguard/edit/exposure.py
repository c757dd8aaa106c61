"""The check before every write: nothing private comes into view, and no two names clash."""

from __future__ import annotations

import codecs
import os
import posixpath
import tempfile
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memguard.display.quoting import printable, quoted
from memguard.errors import MemguardError
from memguard.git.clone import attributes, ignored_on_disk
from memguard.git.runner import Git, IgnoreRule
from memguard.git.snapshot import Snapshot, folders_above, folders_of
from memguard.system import for_git

if TYPE_CHECKING:
    from memguard.edit.writer import Work

_RULE_FILES = (".gitignore", ".gitattributes")
# A filter may encrypt a file, and `export-ignore` keeps it out of releases.
_PROTECTIONS = ("filter", "export-ignore")


class UnsafeWriteError(MemguardError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"nothing was written: {reason}")


def check(work: Work[Any]) -> None:
    """Raises UnsafeWriteError if the work exposes a file, or makes a name that clashes in case.

    An edit that keeps a file's own text in its place runs no git command.
    """
    snapshot = work.snapshot
    assert snapshot is not None
    moves = _moves(work)
    created = [edit.path for edit in work.edits if edit.before is None]
    _refuse_twins(snapshot, [*created, *moves.values(), *work.symlinks])
    # A commit has no ignored file, and has a filtered one only as the filter left it.
    if snapshot.git is None or not snapshot.is_local:
        return
    flows = [*moves.items()]
    flows += [(source, edit.path) for edit in work.edits for source in edit.sources]
    now = _Rules(snapshot.git)
    if rules := _new_rule_files(snapshot.root, work):
        with tempfile.TemporaryDirectory() as scratch:
            after = _FutureRules(snapshot.git, scratch, rules)
            staying = [*snapshot.files, *_uncovered(snapshot.git, after)]
            flows += [(path, path) for path in staying if path not in moves]
            _compare(snapshot, now, after, flows)
    elif flows:
        _compare(snapshot, now, now, flows)


def ignore_rules_after(
    snapshot: Snapshot, work: Work[Any], paths: Collection[str]
) -> dict[str, IgnoreRule]:
    """Returns the rule that will ignore each of these paths once the work is written."""
    assert snapshot.git is not None
    rules = _new_rule_files(snapshot.root, work)
    if not (rules and paths):
        return snapshot.git.ignore_rules(paths)
    with tempfile.TemporaryDirectory() as scratch:
        return _FutureRules(snapshot.git, scratch, rules).ignoring(paths)


def is_rule_file(path: str) -> bool:
    return posixpath.basename(path) in _RULE_FILES


class _Rules:
    """What git says of paths, whether or not they exist."""

    def __init__(self, git: Git) -> None:
        self.git = git

    def ignoring(self, paths: Collection[str]) -> dict[str, IgnoreRule]:
        return self.git.ignore_rules(paths)

    def protections(self, paths: Collection[str]) -> dict[str, set[str]]:
        """Each path's attributes, such as `filter=crypt`. A folder's `export-ignore` counts."""
        asked = [*paths, *(f"{folder}/" for folder in folders_of(paths))]
        found = {
            path: {name if value == "set" else f"{name}={value}" for name, value in values.items()}
            for path, values in attributes(self.git, asked, _PROTECTIONS).items()
        }
        for path in paths:
            if any("export-ignore" in found[f"{folder}/"] for folder in folders_above(path)):
                found[path].add("export-ignore")
        return found


class _FutureRules(_Rules):
    """The same answers after the write, from a scratch work tree that has only the rule files."""

    def __init__(self, git: Git, scratch: str, changed: Mapping[str, bytes]) -> None:
        super().__init__(Git.apart(scratch, git.git_dir))
        self._root = git.root
        self._changed = changed

    def ignoring(self, paths: Collection[str]) -> dict[str, IgnoreRule]:
        self._copy_rules_for(paths)
        for path in paths:
            if _is_folder(self._root, path):  # A pattern may be for folders alone.
                Path(self.git.root, path).mkdir(parents=True, exist_ok=True)
        return super().ignoring(paths)

    def protections(self, paths: Collection[str]) -> dict[str, set[str]]:
        self._copy_rules_for(paths)
        return super().protections(paths)

    def _copy_rules_for(self, paths: Collection[str]) -> None:
        for folder in ("", *folders_of(paths)):
            for path in (posixpath.join(folder, name) for name in _RULE_FILES):
                content = self._changed.get(path, _rules_in(self._root, path))
                if content is not None:
                    Path(self.git.root, folder).mkdir(parents=True, exist_ok=True)
                    Path(self.git.root, path).write_bytes(content)


def _moves(work: Work[Any]) -> dict[str, str]:
    return {edit.moved_from: edit.path for edit in work.edits if edit.moved_from} | work.renames


def _new_rule_files(root: str, work: Work[Any]) -> dict[str, bytes]:
    """Returns the content that each changed .gitignore and .gitattributes will have."""
    rules: dict[str, bytes] = {}
    for old, new in _moves(work).items():
        if is_rule_file(old):
            rules |= {old: b"", new: _rules_in(root, old) or b""}
    rules |= {edit.path: edit.after for edit in work.edits if is_rule_file(edit.path)}
    if work.excludes:
        # The end of the clone's exclude file ranks just as the start of the root .gitignore does.
        top = rules.get(".gitignore", _rules_in(root, ".gitignore")) or b""
        own = for_git("".join(f"{line}\n" for line in work.excludes))
        rules[".gitignore"] = own + top.removeprefix(codecs.BOM_UTF8)
    return rules


def _rules_in(root: str, path: str) -> bytes | None:
    """Returns the content of a rule file, or None. git follows no symlink to one."""
    file = Path(root, path)
    return file.read_bytes() if os.path.isfile(file) and not file.is_symlink() else None


def _is_folder(root: str, path: str) -> bool:
    full = os.path.join(root, path)
    return os.path.isdir(full) and not os.path.islink(full)


def _uncovered(git: Git, after: _Rules) -> Iterator[str]:
    """Yields the ignored files that the new rules uncover. It enters no ignored folder."""
    paths = ignored_on_disk(git)
    while paths:
        in_view = sorted(paths - after.ignoring(paths).keys())
        paths = set()
        for path in in_view:
            if _is_folder(git.root, path):
                paths.update(f"{path}/{name}" for name in os.listdir(Path(git.root, path)))
            else:
                yield path


def _compare(
    snapshot: Snapshot, before: _Rules, after: _Rules, flows: list[tuple[str, str]]
) -> None:
    """Refuses a flow, from the file that has some text to the one that gets it, that exposes it."""
    private = {old for old, _ in flows if not snapshot.files.get(old)}
    was_ignored = before.ignoring(private)
    is_ignored = after.ignoring({new for old, new in flows if old in was_ignored})
    had = before.protections({old for old, _ in flows})
    has = after.protections({new for old, new in flows if had[old]})
    for old, new in flows:
        # A file that was added by force, under the rule that covers both, is meant to be shared.
        rule = was_ignored.get(old)
        if rule and (
            new not in is_ignored or (snapshot.files.get(new) and is_ignored[new] != rule)
        ):
            how = f"is ignored by {quoted(rule.pattern)}"
            raise _exposed(old, new, how, ".gitignore")
        if had[old] and (lost := had[old] - has[new]):
            raise _exposed(old, new, f"has the attribute {quoted(min(lost))}", ".gitattributes")


def _exposed(old: str, new: str, how: str, rule_file: str) -> UnsafeWriteError:
    if old == new:
        return UnsafeWriteError(
            f"{printable(old)} {how}, and the edit of {rule_file} would undo that; "
            "make that edit by hand"
        )
    return UnsafeWriteError(
        f"{printable(old)} {how}, and its text would go into {printable(new)}, which that does "
        f"not cover; add a rule for it to {rule_file}, or make this change by hand"
    )


def _refuse_twins(snapshot: Snapshot, created: list[str]) -> None:
    """Refuses a name that differs from another only in case: macOS and Windows cannot hold both."""
    if not created:
        return
    wanted = {*created, *folders_of(created)}
    present = {*snapshot.files, *snapshot.folders}
    for folder in set(map(posixpath.dirname, wanted)):
        if snapshot.is_local and os.path.isdir(full := os.path.join(snapshot.root, folder)):
            present.update(posixpath.join(folder, name) for name in os.listdir(full))
    taken = {_folded(path): path for path in present}
    for path in sorted(wanted - present):
        twin = taken.setdefault(_folded(path), path)
        # macOS may list a name with its accents in another form.
        if unicodedata.normalize("NFC", twin) != unicodedata.normalize("NFC", path):
            raise UnsafeWriteError(
                f"{printable(path)} would differ from {printable(twin)} only in case, and macOS "
                f"and Windows cannot hold both; rename {printable(twin)} with `git mv` first"
            )


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower()
