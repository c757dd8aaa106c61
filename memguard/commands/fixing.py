"""What `format`, `index` and `fix` share: plan, then write or show the diff, and say so."""

import posixpath
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TextIO

from memguard.display.quoting import git_add, printable
from memguard.display.terminal import paint, runnable
from memguard.engine import checking
from memguard.engine.project import Project
from memguard.fixes.edit import Edit, Notice
from memguard.fixes.plan import Plan
from memguard.fixes.writer import WriteError, write
from memguard.memory.facts import Facts
from memguard.memory.index import INDEX_NAME


def gather(project: Project) -> Facts:
    """An index that git does not track is edited where it is, not created a second time."""
    facts = checking.gather(project)
    found = {path: facts.snapshot.read_uncommitted(path) for path in _absent_indexes(project)}
    on_disk = {path: raw for path, raw in found.items() if raw is not None}
    return facts.overlaid(on_disk) if on_disk else facts


def insist_on_indexes(project: Project, plan: Plan) -> int:
    """pre-commit does not notice a new file, so a hook fails until a new index is staged."""
    snapshot, written = project.scope.snapshot, {edit.path for edit in plan.edits}
    absent = _absent_indexes(project) if project.scope.is_commit else []
    left_out = [path for path in absent if path in snapshot.untracked and path not in written]
    for path in left_out:
        print(f"{printable(path)}: the commit would lack this index: {git_add(path)}")
    return int(bool(left_out))


def _absent_indexes(project: Project) -> list[str]:
    paths = (posixpath.join(store, INDEX_NAME) for store in project.stores)
    return [path for path in paths if path not in project.scope.snapshot.files]


def carry_out(args: Namespace, plan: Plan) -> int:
    """Returns the exit status."""
    if args.diff:
        from memguard.fixes.diff import unified_diff

        sys.stdout.write(unified_diff(plan.edits))
    else:
        write_and_say(plan.facts.snapshot.root, plan.edits)
    say_notices(plan.notices, sys.stderr if args.diff else None)
    if plan.edits and not args.diff and (args.staged or args.auto):
        print(f"To commit these edits: {git_add(*(edit.path for edit in plan.edits))}")
    return int(bool(plan.edits) and (args.diff or args.staged or args.auto))


def write_and_say(root: str, edits: Sequence[Edit]) -> None:
    try:
        write(root, edits)
    except WriteError as error:
        _say(error.written)
        raise
    _say(edits)


def say_notices(notices: Iterable[Notice], stream: TextIO | None = None) -> None:
    for path, message in notices:
        print(f"{printable(path)}: {runnable(message)}", file=stream)


def _say(edits: Sequence[Edit]) -> None:
    for edit in edits:
        for done in dict.fromkeys(edit.said):
            print(f"{paint(printable(edit.path), 'bold')}: {done}")
