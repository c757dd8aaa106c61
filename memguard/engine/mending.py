"""Plans a fixer's work, so that it mends all that a scoped check calls new and fixable.

A `Selection` goes by the files and lines that a change wrote. A change can also cause a fault in
what it did not write, as a merge does that keeps one side's index and the other side's note.
"""

from collections.abc import Sequence

from memguard.basics.findings import Finding
from memguard.fixes.edit import FindingsSelection, Selection
from memguard.fixes.plan import MOST_ROUNDS, Fix, Plan, plan, plan_once
from memguard.memory.facts import Facts


def plan_mending(
    facts: Facts, steps: Sequence[Fix], selection: Selection, rules: Sequence[str]
) -> Plan:
    """`rules` are those whose findings these steps can mend."""
    planned = plan(facts, steps, selection)
    if facts.change is None:
        return planned
    rules = [rule for rule in rules if selection.rules is None or rule in selection.rules]
    # A finding is known by its line, and an edit moves lines. So each edit needs a new check.
    for _ in range(MOST_ROUNDS):
        findings = _new_and_fixable(planned.facts, steps, rules)
        if not findings:
            break
        more = plan_once(planned.facts, steps, FindingsSelection(planned.facts, findings))
        if not more.edits:
            break
        planned = planned.followed_by(more)
        planned = planned.followed_by(plan(planned.facts, steps, selection))
    return planned


def _new_and_fixable(facts: Facts, steps: Sequence[Fix], rules: Sequence[str]) -> list[Finding]:
    # Most memory has nothing left to mend, and then the rules need not even be imported.
    possible = plan(facts, steps, Selection(facts, rules, is_scoped=False)).edits
    if not possible:
        return []
    from memguard.engine.checking import check

    report = check(facts, only=rules, paths=[edit.path for edit in possible])
    return [finding for finding in report.findings if finding.fixable]
