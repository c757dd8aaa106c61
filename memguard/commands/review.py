"""`memguard review`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from memguard.commands.options import add_scope
from memguard.commands.writing import say_edits, say_notices
from memguard.display.quoting import counted, git_add, listed
from memguard.display.terminal import paint, runnable
from memguard.edit.edits import Declared, Edit
from memguard.edit.safety import check_edits
from memguard.edit.to_stage import paths_to_stage
from memguard.engine.opening import open_repository
from memguard.errors import MemguardError
from memguard.git.scope import open_scope
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.review.choices import Planned
from memguard.review.session import Session
from memguard.setup.instructions import load_store
from memguard.setup.plan import SetupPlan

_HUNG_UP = 129  # A shell reports this for a program that SIGHUP has ended.
_NO_TERMINAL = (
    "review needs a terminal. Without one, `memguard fix --suggested` takes the likely moves, "
    "and `memguard check --format prompt` prints a prompt for an agent"
)


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)


def run(args: Namespace) -> int:
    if not _is_on_a_terminal():
        raise MemguardError(runnable(_NO_TERMINAL))
    session = Session(lambda: _read_the_memory(args), import_indexes)
    try:
        if session.view:
            from memguard.review.app import go_through

            go_through(session)
    finally:
        # Even after a failure, the user has to learn what was written.
        if _is_on_a_terminal():
            for decision in session.decisions:
                say_edits(decision.edits)
                say_notices(decision.notices)
    if not _is_on_a_terminal():
        return _HUNG_UP
    print(_summary(session))
    return 1 if session.report.fails() else 0


def import_indexes(repo: Repository, findings: list[Finding]) -> Planned:
    """Plans the part of `init` that makes every clone load these findings' stores."""
    if repo.snapshot.git is None:
        raise MemguardError(f"the index was not imported: {repo.scope.no_git}")
    plan = SetupPlan(repo.snapshot.git, repo.snapshot)
    for finding in findings:
        load_store(plan, finding.store)
    edits, notices, _ = check_edits(repo, map(_declaring_its_new_lines, plan.edits.values()))
    return edits, notices


def _declaring_its_new_lines(edit: Edit) -> Edit:
    """Declares only added lines, so that the safety check objects if `init` removes one."""
    old, new = Document(edit.path, edit.before or b""), Document(edit.path, edit.after)
    added = Counter(new.lines) - Counter(old.lines)
    return edit._replace(declared=Declared(written=list(added.elements())))


def _is_on_a_terminal() -> bool:
    """Returns whether there is a terminal, and it has not been closed."""
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _read_the_memory(args: Namespace) -> Repository:
    scope = open_scope(args.folders, is_staged=args.staged, since=args.since, auto=args.auto)
    return open_repository(scope.in_work_tree())


def _summary(session: Session) -> str:
    """Returns what the review did and what it left, to stay on the terminal."""
    lines = [_what_was_done(session), _what_is_left(session), _how_to_commit(session)]
    lines += [f"Not checked: {gap}." for gap in session.report.gaps]
    return "\n".join(filter(None, lines))


def _what_was_done(session: Session) -> str:
    decisions = sum(bool(decision.edits) for decision in session.decisions)
    if not decisions:
        return "Nothing was changed." if session.view else ""
    files = {edit.path for edit in session.edits}
    return f"\n{counted(decisions, 'decision')} changed {counted(len(files), 'file')}."


def _what_is_left(session: Session) -> str:
    if not session.view:
        return paint("No findings are left." if session.decisions else "Nothing to review.", "good")
    rules = Counter(finding.rule for finding in session.view)
    left = listed([f"{number} {rule}" for rule, number in rules.most_common()])
    next_steps = "`memguard review` goes on; `memguard check --format prompt` prints a prompt."
    return f"{paint('Left', 'bold')}: {left}.\n{runnable(next_steps)}"


def _how_to_commit(session: Session) -> str:
    """Names the files to stage: new ones, which `git commit -a` misses, or all with `--staged`."""
    snapshot, edits = session.repo.snapshot, session.edits
    if not session.repo.scope.is_commit:
        edits = [edit for edit in edits if edit.moved_from or edit.before is None]
    if not (edits and snapshot.git):
        return ""
    shared = paths_to_stage(snapshot.git, edits)
    return f"To stage the edits: {git_add(*shared)}" if shared else ""
