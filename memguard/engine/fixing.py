"""Plans a fixer's work, so that it mends all that a scoped check calls new and fixable.

A `Selection` goes by the files and lines that a change wrote. A change can also cause a fault in
what it did not write, as a merge does that keeps one side's index and the other side's note.
"""

from collections.abc import Sequence

from memguard.edit.model import FindingsSelection, Selection
from memguard.edit.plan import MOST_ROUNDS, Fix, Plan, plan, plan_once
from memguard.memory.repository import Repository
from memguard.model import Finding


def plan_in_scope(
    repo: Repository, steps: Sequence[Fix], selection: Selection, rules: Sequence[str]
) -> Plan:
    """`rules` are those whose findings these steps can mend."""
    planned = plan(repo, steps, selection)
    if repo.change is None:
        return planned
    rules = [rule for rule in rules if selection.rules is None or rule in selection.rules]
    # A finding is known by its line, and an edit moves lines. So each edit needs a new check.
    for _ in range(MOST_ROUNDS):
        findings = _new_and_fixable(planned.repo, steps, rules)
        if not findings:
            break
        more = plan_once(planned.repo, steps, FindingsSelection(planned.repo, findings))
        if not more.edits:
            break
        planned = planned.followed_by(more)
        planned = planned.followed_by(plan(planned.repo, steps, selection))
    return planned


def _new_and_fixable(repo: Repository, steps: Sequence[Fix], rules: Sequence[str]) -> list[Finding]:
    # Most memory has nothing left to mend, and then the rules need not even be imported.
    possible = plan(repo, steps, Selection(repo, rules, is_scoped=False)).edits
    if not possible:
        return []
    from memguard.engine.checking import check

    report = check(repo, only=rules, paths=[edit.path for edit in possible])
    return [finding for finding in report.findings if finding.fixable]
