"""Which edits the Action may commit, and the tree that they make."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit import exposure
from memguard.edit.catalog import FIX, FIXES_BY_RULE
from memguard.edit.model import Edit, Selection
from memguard.edit.writer import Work
from memguard.engine.fixing import plan_in_scope
from memguard.errors import NoStoreError
from memguard.git import objects
from memguard.git.blobs import blob_id
from memguard.git.objects import Entry
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.git.snapshot import folders_above
from memguard.github.checking import facts_of
from memguard.github.commits import Commits
from memguard.github.fixing.outcome import Declined, paragraph_with_list
from memguard.github.job import Job


class Fixes(NamedTuple):
    """Edits to the files of one commit."""

    commit: str
    edits: list[Edit]
    memory: Collection[str]  # The paths of all documents, with those that the edits create.
    held_back: dict[str, str]  # Why the edit of a file is left out, by path.

    def without(self, paths: Collection[str], reason: str) -> "Fixes":
        kept = [edit for edit in self.edits if edit.path not in paths]
        held_back = {edit.path: reason for edit in self.edits if edit.path in paths}
        return self._replace(edits=kept, held_back=self.held_back | held_back)

    @property
    def held_back_text(self) -> str:
        rows = [f"{quoted(path)}: {reason}" for path, reason in self.held_back.items()]
        return paragraph_with_list("The fixes to these files are not committed:", rows)


def plan_fixes(job: Job, remote: Remote, commits: Commits) -> Fixes:
    """What `memguard fix` would write on the head: with a base, only for what changed since."""
    try:
        repo = facts_of(job, remote, commits)
    except NoStoreError:
        return Fixes(commits.head, [], (), {})
    plan = plan_in_scope(repo, FIX, Selection(repo), [*FIXES_BY_RULE, "stale-path"])
    exposure.check(Work(None, repo.snapshot, plan.edits))
    fixes = Fixes(commits.head, plan.edits, plan.repo.documents_by_path.keys(), {})
    files = objects.files_of(remote.git, commits.head)
    indirect = [edit.path for edit in plan.edits if not _is_stored_plainly(edit, files)]
    return fixes.without(indirect, "it is behind a symlink or a Git LFS pointer")


def fixed_tree(git: Git, fixes: Fixes) -> str:
    """The only way from edits to a tree. It refuses to touch anything but a file of memory."""
    files = objects.files_of(git, fixes.commit)
    changes = {}
    for edit in fixes.edits:
        is_workflow = edit.path.lower().startswith(".github/workflows/")
        if is_workflow or edit.path not in fixes.memory or not _is_stored_plainly(edit, files):
            raise Declined(f"a fix would write {quoted(edit.path)}, which is no plain memory file")
        mode = files[edit.path].mode if edit.path in files else objects.PLAIN_MODE
        changes[edit.path] = Entry(mode, objects.write_blob(git, edit.after))
    return objects.write_tree(git, fixes.commit, changes)


def without_repeats(git: Git, fixes: Fixes, own_commits: Iterable[str]) -> Fixes:
    """A fix that was made and is due again was undone, by a person or by a bot that would go on."""
    edits = {edit.path: edit for edit in fixes.edits}
    undone = set()
    for commit in own_commits:
        paths = edits.keys() & objects.paths_changed_by(git, commit)
        if not paths:
            continue
        before, after = objects.files_of(git, f"{commit}^"), objects.files_of(git, commit)
        for path in paths & after.keys():
            old = objects.content_of(git, before[path]) if path in before else b""
            if _repeats(edits[path], old, objects.content_of(git, after[path])):
                undone.add(path)
    return fixes.without(undone, "memguard made this fix before, and a later commit undid it")


def _repeats(edit: Edit, earlier_before: bytes, earlier_after: bytes) -> bool:
    earlier_lines = _new_lines(earlier_before, earlier_after)
    lines = _new_lines(edit.before or b"", edit.after)
    return edit.after == earlier_after or not earlier_lines.isdisjoint(lines)


def _new_lines(before: bytes, after: bytes) -> set[bytes]:
    return set(after.splitlines()) - set(before.splitlines()) - {b""}


def _is_stored_plainly(edit: Edit, files: Mapping[str, Entry]) -> bool:
    """Whether the edit starts from the very bytes that the commit has under its path."""
    if any(folder in files for folder in folders_above(edit.path)):
        return False  # It would be inside a symlink or a submodule.
    entry = files.get(edit.path)
    if entry is None:
        return edit.before is None and not any(path.startswith(f"{edit.path}/") for path in files)
    if edit.before is None or not entry.is_regular_file:
        return False
    return blob_id(edit.before, like=entry.id) == entry.id
