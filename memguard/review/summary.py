"""What a review did and what it left, to stay on the terminal afterwards."""

from collections import Counter

from memguard.display.quoting import counted, git_add, listed
from memguard.display.terminal import paint, runnable
from memguard.memory.staging import without_personal_notes
from memguard.review.session import Session


def summary(session: Session) -> str:
    lines = [_what_was_done(session), _what_is_left(session), _how_to_commit(session)]
    lines += [f"Not checked: {gap}." for gap in session.report.gaps]
    return "\n".join(filter(None, lines))


def _what_was_done(session: Session) -> str:
    written = [decision for decision in session.decisions if decision.edits]
    if not written:
        return "Nothing was changed." if session.findings else ""
    settled = Counter[str]()
    for decision in written:
        settled[decision.outcome] += decision.settled
    files = {edit.path for decision in written for edit in decision.edits}
    text = f"{counted(len(written), 'decision')} changed {counted(len(files), 'file')}"
    if settled.total():
        outcomes = [f"{number} {outcome}" for outcome, number in settled.most_common() if number]
        text += f" and settled {counted(settled.total(), 'finding')}: {listed(outcomes)}"
    return f"\n{text}."


def _what_is_left(session: Session) -> str:
    if not session.findings:
        return paint("No findings are left." if session.decisions else "Nothing to review.", "good")
    rules = Counter(finding.rule for finding in session.findings)
    left = listed([f"{number} {rule}" for rule, number in rules.most_common()])
    next_steps = "`memguard review` goes on; `memguard check --format prompt` briefs an agent."
    return f"{paint('Left', 'bold')}: {left}.\n{runnable(next_steps)}"


def _how_to_commit(session: Session) -> str:
    """`git commit -a` would miss a new file, and with `--staged` no edit is in the commit yet."""
    snapshot = session.repo.snapshot
    edits = [edit for decision in session.decisions for edit in decision.edits]
    if not session.repo.scope.is_commit:
        edits = [edit for edit in edits if edit.moved_from or edit.before is None]
    if not (edits and snapshot.git):
        return ""
    # A folder covers a note that has left it, whether or not git tracked that note.
    paths = {edit.old_path.rpartition("/")[0] if edit.moved_from else edit.path for edit in edits}
    moved_from = {edit.path: edit.moved_from for edit in edits if edit.moved_from}
    shared = without_personal_notes(snapshot.git, sorted(path or "." for path in paths), moved_from)
    return f"To stage the edits: {git_add(*shared)}" if shared else ""
