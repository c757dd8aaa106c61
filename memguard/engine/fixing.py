"""Plans a fixer's edits, so that it fixes all that a scoped check calls new and fixable.

A fixer writes to the work tree, but a commit answers only for what is staged.
"""

import posixpath
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memguard.edit.edits import Edit, Notice
from memguard.edit.plan import MOST_ROUNDS, Fix, Plan, plan, plan_once
from memguard.edit.selection import FindingsSelection, Selection
from memguard.engine.reach import Reach, find_reach
from memguard.errors import MemguardError, UnreadableError
from memguard.git.set_aside import runner_sets_edits_aside
from memguard.git.snapshot import work_tree
from memguard.memory.index import INDEX_NAME
from memguard.memory.repository import Repository
from memguard.rules.catalog import RULES, About, rule_names

Planner = Callable[[Repository], Plan]


class Fixed(NamedTuple):
    edits: list[Edit]
    notices: list[Notice]
    repo: Repository  # What the scope holds once the edits are staged.
    partly_staged: set[str]  # The documents with unstaged edits of their own.
    unstaged_indexes: list[str]  # They are on disk, but the commit would lack them.


def plan_fixes(repo: Repository, stores: Sequence[str], planner: Planner, as_diff: bool) -> Fixed:
    """Plans the edits of some stores in the work tree. A diff in a commit fits what is staged."""
    in_scope = repo.only_stores_of(stores)
    on_disk = _in_work_tree(in_scope)
    indexes = _untracked_indexes(on_disk, stores)
    differing = _differing(in_scope, on_disk) if repo.scope.is_commit else {}
    if repo.scope.is_commit and not differing:
        on_disk = in_scope  # Then the check can use all that the fixes have loaded.
    if indexes:
        in_scope, on_disk = in_scope.overlaid(indexes), on_disk.overlaid(indexes)
    # Under such a runner, the only edits in the work tree are those of earlier hooks.
    partly_staged = set() if runner_sets_edits_aside() else set(filter(differing.get, differing))

    if partly_staged or (as_diff and repo.scope.is_commit):
        # In a commit, no entry is added that the work tree has. The staged text still needs it.
        staged = planner(in_scope.in_scope(in_scope.scope._replace(is_commit=False)))
        written = staged if as_diff or not staged.edits else _limited(planner(on_disk), staged)
    else:
        written = staged = planner(on_disk)
    paths = {edit.path for edit in written.edits}
    unstaged = [
        path
        for path in indexes
        if repo.scope.is_commit and path not in paths and path in repo.snapshot.untracked
    ]
    contents = {path: indexes[path] for path in unstaged}
    contents |= {edit.path: edit.after for edit in staged.edits if edit.path in paths}
    after = repo.overlaid(contents) if contents else repo
    return Fixed(written.edits, written.notices, after, partly_staged, unstaged)


def plan_in_scope(
    repo: Repository,
    steps: Sequence[Fix],
    selection: Selection,
    *,
    reach: Reach | None = None,
) -> Plan:
    """Runs the steps on what the change wrote, then on the findings that it caused elsewhere.

    A merge causes one, for example, if it keeps one side's index and the other side's note.
    """
    planned = plan(repo, steps, selection)
    if repo.change is None:
        return planned
    from memguard.engine.checking import check

    reach = reach or find_reach(repo, repo.change)
    names = selection.rules or rule_names(About.DOCUMENT, About.STORE, About.MENTION)
    only = [name for name in names if not set(steps).isdisjoint(RULES[name].fixes())]
    # A finding is known by its line, and an edit moves lines. So each edit needs a new check.
    for _ in range(MOST_ROUNDS):
        with_edits = reach.including(edit.path for edit in planned.edits)
        found = check(planned.repo, only=only, reach=with_edits).findings
        fixable = [finding for finding in found if finding.fixable]
        if not fixable:
            break
        more = plan_once(planned.repo, steps, FindingsSelection(planned.repo, fixable))
        if not more.edits:
            break
        planned = planned.followed_by(more)
        planned = planned.followed_by(plan(planned.repo, steps, selection))
    return planned


def _in_work_tree(repo: Repository) -> Repository:
    snapshot = repo.snapshot
    if snapshot.from_disk or snapshot.git is None:
        return repo
    if snapshot.commit:
        return repo.in_scope(
            repo.scope._replace(snapshot=work_tree(snapshot.git, with_untracked=False))
        )
    return repo.in_scope(repo.scope._replace(snapshot=snapshot.read_from_disk()))


def _differing(staged: Repository, on_disk: Repository) -> dict[str, bool]:
    """Returns the files that differ on disk, and for each whether more than its line ends do."""
    documents = staged.documents_by_path
    unreadable = [
        *staged.others.unreadable,
        *(path for store in staged.stores for path in store.unreadable),
    ]
    differing = {}
    for path, raw in on_disk.snapshot.read_many([*documents, *unreadable]):
        document = documents.get(path)
        if not isinstance(raw, bytes):
            differing[path] = False
        elif document is None:
            stored = dict(staged.snapshot.read_many([path]))[path]
            differing[path] = isinstance(stored, bytes) and stored != raw
        elif raw != document.raw:
            differing[path] = raw.replace(b"\r", b"") != document.raw.replace(b"\r", b"")
    return differing


def _limited(planned: Plan, needed: Plan) -> Plan:
    """Leaves out the edits of files of which only unstaged text needs a fix."""
    # Edits that move lines between files stand or fall together.
    if any(edit.group for edit in planned.edits):
        return planned
    paths = {edit.path for edit in needed.edits}
    return planned._replace(edits=[edit for edit in planned.edits if edit.path in paths])


def _untracked_indexes(repo: Repository, stores: Sequence[str]) -> dict[str, bytes]:
    """Returns the indexes that are only on disk. They are edited, not created a second time."""
    contents = {}
    for path in (posixpath.join(store, INDEX_NAME) for store in stores):
        try:
            raw = None if path in repo.snapshot.files else repo.snapshot.read_uncommitted(path)
        except UnreadableError as error:
            raise MemguardError(f"{path} is not staged, and cannot be read: {error}") from error
        if raw is not None:
            contents[path] = raw
    return contents
