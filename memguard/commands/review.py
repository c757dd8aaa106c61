"""`memguard review`"""

import os
import sys
from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError
from memguard.commands.options import add_scope
from memguard.commands.writing import say_edits, say_notices
from memguard.display.terminal import runnable
from memguard.engine.checking import gather
from memguard.engine.project import open_project
from memguard.memory.facts import Facts
from memguard.repo.scope import open_scope
from memguard.review.session import Session
from memguard.review.summary import summary

_HUNG_UP = 129  # A shell reports this for a program that SIGHUP has ended.
_NO_TERMINAL = (
    "review needs a terminal. Without one, `memguard fix --suggested` takes the likely moves, "
    "and `memguard check --format prompt` writes a brief for an agent"
)


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)


def run(args: Namespace) -> int:
    if not _is_on_a_terminal():
        raise MemguardError(runnable(_NO_TERMINAL))
    session = Session(lambda: _read_the_memory(args))
    try:
        if session.findings:
            from memguard.review.terminal import go_through

            go_through(session)
    finally:
        # Even after a failure, the user has to learn what was written.
        if _is_on_a_terminal():
            for decision in session.decisions:
                say_edits(decision.edits)
                say_notices(decision.notices)
    if not _is_on_a_terminal():
        return _HUNG_UP
    print(summary(session))
    return 1 if session.report.fails() else 0


def _is_on_a_terminal() -> bool:
    """A terminal that has been closed is none any more."""
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _read_the_memory(args: Namespace) -> Facts:
    scope = open_scope(
        args.folders, is_staged=args.staged, since=args.since, auto=args.auto, for_fixing=True
    )
    return gather(open_project(scope))
