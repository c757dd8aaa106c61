"""What `format`, `index` and `fix` share: plan, then write or show the diff, and say so.

Most commits give these commands nothing to do, so the fixes are imported only when needed.
"""

from __future__ import annotations

import posixpath
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from memguard.commands.options import is_hook, project_for
from memguard.commands.writing import say_edits, say_notices, telling_of_partial_writes
from memguard.display.quoting import git_add, printable
from memguard.edit.writer import Work, write
from memguard.engine.project import Project
from memguard.errors import MemguardError, UnreadableError

if TYPE_CHECKING:
    from memguard.edit.plan import Plan
    from memguard.memory.repository import Repository

    Planner = Callable[[Repository, Namespace], Plan]


class Fixed(NamedTuple):
    project: Project
    plan: Plan
    partly_staged: set[str]


def carry_out(args: Namespace, planner: Planner, *, needs_touched_store: bool) -> Fixed | None:
    """Write the planned edits, or show them. Return None if the scope has nothing to look at."""

    def plan_work() -> Work[Fixed | None]:
        project = project_for(args, for_fixing=True)
        if project and needs_touched_store and not (project.stores or is_hook(args)):
            print("memguard: this command works only on a store, and found none", file=sys.stderr)
        if project is None or (needs_touched_store and not project.touches_a_store):
            return Work(None)
        fixed = _plan(project, args, planner)
        if args.diff or not fixed.plan.edits:
            return Work(fixed)
        return Work(fixed, project.scope.snapshot, fixed.plan.edits)

    with telling_of_partial_writes():
        fixed = write(plan_work)
    if fixed:
        _say(args, fixed)
    return fixed


def has_edits_to_take(args: Namespace, plan: Plan) -> bool:
    """A diff that is not empty fails, and so does a hook that changed files."""
    return bool(plan.edits) and (args.diff or is_hook(args))


def report_unstaged_indexes(fixed: Fixed) -> bool:
    """pre-commit does not notice a new file, so a hook fails until a new index is staged."""
    scope = fixed.project.scope
    if not scope.is_commit:
        return False
    just_written = {edit.path for edit in fixed.plan.edits}
    unstaged = [
        path
        for path in _absent_indexes(fixed.project)
        if path in scope.snapshot.untracked and path not in just_written
    ]
    for path in unstaged:
        print(f"{printable(path)}: the commit would lack this index: {git_add(path)}")
    return bool(unstaged)


def _plan(project: Project, args: Namespace, planner: Planner) -> Fixed:
    from memguard.commands.partial_staging import partly_staged, plan_for_what_is_staged

    repo = _gather(project)
    unstaged = partly_staged(repo)
    # A diff has to fit what is staged, whose line endings git may have converted in the work tree.
    if unstaged or (args.diff and repo.scope.is_commit):
        plan = plan_for_what_is_staged(repo, lambda repo: planner(repo, args), args.diff)
    else:
        plan = planner(repo, args)
    return Fixed(project, plan, unstaged)


def _gather(project: Project) -> Repository:
    """An index that git does not track is edited where it is, not created a second time."""
    from memguard.memory.repository import Repository

    repo = Repository(project.scope, project.settings, project.stores)
    on_disk = {}
    for path in _absent_indexes(project):
        try:
            content = repo.snapshot.read_uncommitted(path)
        except UnreadableError as error:
            raise MemguardError(f"{path} is not staged, and cannot be read: {error}") from error
        if content is not None:
            on_disk[path] = content
    return repo.overlaid(on_disk) if on_disk else repo


def _absent_indexes(project: Project) -> list[str]:
    from memguard.memory.index import INDEX_NAME

    paths = (posixpath.join(store, INDEX_NAME) for store in project.stores)
    return [path for path in paths if path not in project.scope.snapshot.files]


def _say(args: Namespace, fixed: Fixed) -> None:
    from memguard.commands.partial_staging import how_to_commit

    plan = fixed.plan
    if args.diff:
        from memguard.edit.diff import unified_diff

        sys.stdout.write(unified_diff(plan.edits))
        say_notices(plan.notices, sys.stderr)
        return
    say_edits(plan.edits)
    say_notices(plan.notices)
    if has_edits_to_take(args, plan):
        print(how_to_commit(args, plan, fixed.partly_staged))
