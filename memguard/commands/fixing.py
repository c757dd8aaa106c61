"""What the fixers share: plan, then write or show the diff, and say so.

Most commits give them nothing to do, so the fixes are imported only when needed.
"""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memguard.commands.options import is_hook, repository_for
from memguard.engine.reach import Reach, find_reach, touches_a_store
from memguard.git.scope import refuse_files
from memguard.memory.discovery import guessed_stores, store_of
from memguard.memory.repository import Repository

if TYPE_CHECKING:
    from memguard.edit.plan import Fix, Plan
    from memguard.engine.fixing import Fixed

    Steps = Callable[[Namespace], Sequence[Fix]]


class Result(NamedTuple):
    repo: Repository  # What the scope holds once the edits are staged.
    reach: Reach | None  # What is left to check there. None is everything.
    fails: bool = False  # There is a diff, or a hook has left edits to stage.


def run_fixer(
    args: Namespace, steps: Steps, *, stores_only: bool = True, indexes: bool = True
) -> Result | None:
    """Writes or shows the edits of some steps. Returns None in a hook that finds no memory.

    With `indexes`, a commit fails while it lacks an index that is on disk.
    """
    repo = repository_for(args)
    if repo is None:
        return None
    if stores_only:
        if repo.scope.named:
            refuse_files(repo.scope, allowed=repo.other_paths)
        if not (repo.store_paths or is_hook(args)):
            print("memguard: this command works only on a store, and found none", file=sys.stderr)
        if not (repo.store_paths and touches_a_store(repo)):
            return Result(repo, None)
    fixed, reach = _plan_and_write(repo, args, steps)
    lacking = fixed.unstaged_indexes if indexes else []
    _say(args, fixed, lacking)
    edited = [*(edit.path for edit in fixed.edits), *lacking]
    fails = bool(lacking or (fixed.edits and (args.diff or is_hook(args))))
    return Result(fixed.repo, reach and reach.including(edited), fails)


def _plan_and_write(first: Repository, args: Namespace, steps: Steps) -> tuple[Fixed, Reach | None]:
    from memguard.commands.writing import telling_of_partial_writes
    from memguard.edit.selection import Selection
    from memguard.edit.writer import Work, write
    from memguard.engine.fixing import plan_fixes, plan_in_scope

    unused = [first]

    def plan_work() -> Work[tuple[Fixed, Reach | None]]:
        # The writer asks again if someone else may have written meanwhile.
        repo = unused.pop() if unused else repository_for(args) or first
        reach = find_reach(repo, repo.change) if repo.change else None

        def planner(view: Repository) -> Plan:
            flags = vars(args)
            selection = Selection(
                view,
                flags.get("rule"),
                relists=flags.get("all", False),
                rebuilds=flags.get("rebuild", False),
            )
            return plan_in_scope(view, steps(args), selection, reach=reach)

        fixed = plan_fixes(repo, _stores_to_fix(repo, reach, args), planner, args.diff)
        if args.diff or not fixed.edits:
            return Work((fixed, reach))
        return Work((fixed, reach), repo.snapshot.read_from_disk(), fixed.edits)

    with telling_of_partial_writes():
        return write(plan_work)


def _stores_to_fix(repo: Repository, reach: Reach | None, args: Namespace) -> list[str]:
    stores = set(repo.store_paths)
    if reach and not getattr(args, "fold", False):
        stores &= {store_of(path, repo.store_paths) for path in reach.all_paths}
    if args.auto and not repo.scope.is_commit:
        # A hook that edits a file fails, and in CI that must not come of memguard's own guess.
        stores -= guessed_stores(repo.snapshot, repo.settings, repo.scope.named)
    return sorted(stores)


def _say(args: Namespace, fixed: Fixed, lacking: list[str]) -> None:
    from memguard.commands.writing import say_edits, say_notices
    from memguard.display.quoting import git_add, printable

    aside = sys.stderr if args.diff else None  # A diff can then be piped to `git apply`.
    if args.diff:
        from memguard.edit.diff import unified_diff

        sys.stdout.write(unified_diff(fixed.edits))
    else:
        say_edits(fixed.edits)
    say_notices(fixed.notices, aside)
    if fixed.edits and is_hook(args) and not args.diff:
        print(_how_to_commit(args, fixed))
    for path in lacking:
        print(f"{printable(path)}: the commit would lack this index: {git_add(path)}", file=aside)


def _how_to_commit(args: Namespace, fixed: Fixed) -> str:
    """Returns the commands that stage the edits, and none of the user's unstaged ones."""
    from memguard.display.quoting import git_add, quoted
    from memguard.display.terminal import command_line, runnable
    from memguard.git.set_aside import has_edits_set_aside, runner_sets_edits_aside
    from memguard.memory.staging import without_personal_notes

    paths = [edit.path for edit in fixed.edits]
    mixed = [path for path in paths if path in fixed.partly_staged or has_edits_set_aside(path)]
    if not mixed:
        git = fixed.repo.snapshot.git
        shared = without_personal_notes(git, paths) if git else paths
        if not shared:
            return "Only personal notes that git does not track were edited."
        return f"To commit these edits: {git_add(*shared)}"
    name, *flags = (word for word in args.typed if word not in ("--auto", "--staged"))
    command = command_line(["memguard", name, "--staged", *flags])
    steps = f"`{command} --diff | git apply --cached`"
    if runner_sets_edits_aside():
        # The runner undoes every fix if one of them clashes with the edits that it puts back.
        steps = f"`{command}`, then {steps}"
    names = ", ".join(map(quoted, mixed))
    return f"Only part of {names} is staged. To commit these edits alone: {runnable(steps)}"
