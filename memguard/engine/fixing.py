"""Plans and writes a fixer's edits, so that it fixes all that a scoped check calls new and fixable.

A fixer writes to the work tree, but a commit answers only for what is staged.
"""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from memguard.edit.edits import Edit, Notice, Plan
from memguard.edit.plan import FORMAT, INDEX, MOST_ROUNDS, REBUILD, Fix, plan, plan_once
from memguard.edit.selection import FindingsSelection, Selection
from memguard.edit.writer import Work, write
from memguard.engine.checking import check
from memguard.engine.opening import Request
from memguard.engine.reach import Reach, find_reach
from memguard.errors import MemguardError, UnreadableError
from memguard.git.blobs import blob_id
from memguard.git.set_aside import runner_sets_edits_aside
from memguard.memory.discovery import guessed_stores, store_of, without_aliases
from memguard.memory.index import INDEX_NAME
from memguard.memory.repository import Repository
from memguard.rules.catalog import RULES, About, rule_names


class Fixed(NamedTuple):
    edits: list[Edit]
    notices: list[Notice]
    repo: Repository  # What the scope holds once the edits are staged.
    reach: Reach | None  # What is left to check there. None is everything.
    partly_staged: set[str]  # The documents that have unstaged text.
    unstaged_indexes: list[str]  # They are on disk, but the commit would lack them.


def fix(first: Repository, request: Request) -> Fixed:
    """Makes the edits that a request asks for. For a diff, it only plans them."""
    unused = [first]

    def plan_work() -> Work[Fixed]:
        # The writer asks again if someone else may have written meanwhile.
        repo = unused.pop() if unused else request.open()
        fixed = _plan_fixes(repo, request)
        if request.diff or not fixed.edits:
            return Work(fixed)
        return Work(fixed, repo.snapshot.read_from_disk(), fixed.edits)

    return write(plan_work)


def _plan_fixes(repo: Repository, request: Request) -> Fixed:
    """Plans the edits in the work tree. A diff in a commit fits what is staged."""
    is_commit = repo.scope.is_commit
    reach = find_reach(repo, repo.change) if repo.change else None
    stores = _stores_to_fix(repo, reach, request)
    in_scope = repo.only_stores_of(stores)
    on_disk = in_scope if repo.snapshot.from_disk else in_scope.in_scope(repo.scope.in_work_tree())
    indexes = _untracked_indexes(on_disk, stores)
    differing = _differing(in_scope, on_disk) if is_commit else {}
    if is_commit and not differing:
        on_disk = in_scope  # Then the check can use all that the fixes have loaded.
    if indexes:
        in_scope, on_disk = in_scope.overlaid(indexes), on_disk.overlaid(indexes)
    # Under such a runner, the only edits in the work tree are those of earlier hooks.
    partly_staged = set() if runner_sets_edits_aside() else set(filter(differing.get, differing))

    def plan_for(view: Repository) -> Plan:
        selection = Selection(view, request.rules, relists=request.relist, rebuilds=request.rebuild)
        return plan_in_scope(view, _steps(request), selection, reach=reach)

    if partly_staged or (request.diff and is_commit):
        # In a commit, no entry is added that the work tree has. The staged text still needs it.
        written = staged = plan_for(in_scope.in_scope(in_scope.scope._replace(is_commit=False)))
        if staged.edits and not request.diff:
            written = _limited(plan_for(on_disk), staged)
            # An index can get the unstaged text of a note.
            partly_staged |= {path for path, _ in _results(written) - _results(staged)}
    else:
        written = staged = plan_for(on_disk)
    paths = {edit.path for edit in written.edits}
    unstaged = [
        path
        for path in indexes
        if is_commit and _lists_notes(request) and path in repo.snapshot.untracked - paths
    ]
    contents = {path: indexes[path] for path in unstaged}
    contents |= {edit.path: edit.after for edit in staged.edits if edit.path in paths}
    after = repo.overlaid(contents) if contents else repo
    reach = reach and reach.including([*paths, *unstaged])
    notices = [said for said in written.notices if not (request.fold and said.advises_folding)]
    return Fixed(written.edits, notices, after, reach, partly_staged, unstaged)


def _steps(request: Request) -> Sequence[Fix]:
    if request.fixes == "all":
        from memguard.edit.catalog import FIX, FOLD, SUGGESTED

        return (*(SUGGESTED if request.suggested else FIX), *(FOLD if request.fold else ()))
    steps = {"format": FORMAT, "index": INDEX, "format and index": (*FORMAT, *INDEX)}
    return (*steps[request.fixes], *(REBUILD if request.rebuild else ()))


def _lists_notes(request: Request) -> bool:
    return request.fixes != "format" and (not request.rules or "note-unindexed" in request.rules)


def _stores_to_fix(repo: Repository, reach: Reach | None, request: Request) -> list[str]:
    stores = set(repo.store_paths)
    if reach and not request.fold:
        stores &= {store_of(path, repo.store_paths) for path in reach.all_paths}
    if request.auto and not repo.scope.is_commit:
        # A hook that edits a file fails, and in CI that must not come of memguard's own guess.
        stores -= guessed_stores(repo.snapshot, repo.settings, repo.scope.named)
    return sorted(stores)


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
        return with_records(repo, planned)
    reach = reach or find_reach(repo, repo.change)
    names = selection.rules or rule_names(About.DOCUMENT, About.STORE, About.MENTION)
    only = [name for name in names if any(step.__name__ in RULES[name].fixed_by for step in steps)]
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
    return with_records(repo, planned)


def with_records(repo: Repository, planned: Plan) -> Plan:
    """Adds the edits of records by which the lines that a plan rewrites stay verified."""
    if not (planned.edits and repo.has_records):
        return planned
    from memguard.edit.records import carried_through

    edits = list(carried_through(repo, planned.repo, planned.edits))
    after = planned.repo.overlaid({edit.path: edit.after for edit in edits})
    return planned.followed_by(Plan(edits, [], after)) if edits else planned


def _differing(staged: Repository, on_disk: Repository) -> dict[str, bool]:
    """Returns the files that differ on disk, and for each whether more than its line ends do."""
    paths = [path for store in staged.stores for path in (*store.documents, *store.unreadable)]
    paths += without_aliases(staged.snapshot, list(staged.other_kinds))
    suspects = {
        path: raw
        for path, raw in on_disk.snapshot.read_many(paths)
        if not (isinstance(raw, bytes) and blob_id(raw) == staged.snapshot.files.get(path))
    }
    differing = {}
    for path, stored in staged.snapshot.read_many(suspects):
        raw = suspects[path]
        if not (isinstance(raw, bytes) and isinstance(stored, bytes)):
            differing[path] = False
        elif raw != stored:
            differing[path] = raw.replace(b"\r", b"") != stored.replace(b"\r", b"")
    return differing


def _results(planned: Plan) -> set[tuple[str, bytes]]:
    return {(edit.path, edit.after.replace(b"\r", b"")) for edit in planned.edits}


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
