"""`memguard review`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from memguard.commands.options import add_scope
from memguard.commands.writing import say_edits, say_notices
from memguard.display.terminal import runnable
from memguard.edit.model import Declared, Edit
from memguard.edit.verify import verified
from memguard.engine.checking import gather
from memguard.engine.project import open_project
from memguard.errors import MemguardError
from memguard.git.scope import open_scope
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.review.choices import Planned
from memguard.review.session import Session
from memguard.review.summary import summary
from memguard.setup.changes import Changes
from memguard.setup.loading import instruct, instruction_file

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
    session = Session(lambda: _read_the_memory(args), import_indexes)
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


def import_indexes(repo: Repository, findings: list[Finding]) -> Planned:
    """The part of `init` that makes every clone load these findings' stores."""
    if repo.snapshot.git is None:
        raise MemguardError(f"the index was not imported: {repo.scope.no_git}")
    changes = Changes(repo.snapshot.git, repo.snapshot)
    for finding in findings:
        instruct(changes, finding.store, instruction_file(changes), has_import=False)
    edits, notices, _ = verified(repo, map(_declaring_its_new_lines, changes.edits.values()))
    return edits, notices


def _declaring_its_new_lines(edit: Edit) -> Edit:
    """`init` only adds lines, and so the verifier objects if any line goes."""
    old, new = Document(edit.path, edit.before or b""), Document(edit.path, edit.after)
    added = Counter(new.lines) - Counter(old.lines)
    return edit._replace(declared=Declared(written=list(added.elements())))


def _is_on_a_terminal() -> bool:
    """A terminal that has been closed is none any more."""
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _read_the_memory(args: Namespace) -> Repository:
    scope = open_scope(
        args.folders, is_staged=args.staged, since=args.since, auto=args.auto, for_fixing=True
    )
    return gather(open_project(scope))
