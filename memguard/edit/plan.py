"""Runs fixes one after another on a snapshot in memory, and adds up their edits."""

from collections.abc import Callable, Iterable, Sequence

from memguard.display import terminal
from memguard.edit import fields, moved_links, tidy
from memguard.edit.edits import Edit, Notice, Plan, combine
from memguard.edit.index import add, order, prune, summaries
from memguard.edit.safety import check_edits
from memguard.edit.selection import Selection
from memguard.memory.repository import Repository

# A fix yields notices, and at most one edit for each file. Each goes through the safety check.
Fix = Callable[[Repository, Selection], Iterable[Edit | Notice]]

FORMAT: tuple[Fix, ...] = (fields.repair, tidy.tidy)
INDEX: tuple[Fix, ...] = (
    moved_links.follow_renamed_notes,
    prune.prune,
    summaries.refresh,
    add.add,
    order.sort,
)
REBUILD: tuple[Fix, ...] = (order.rebuild,)

MOST_ROUNDS = 40


@terminal.step("working out the fixes")
def plan(repo: Repository, steps: Sequence[Fix], selection: Selection) -> Plan:
    """Runs the steps until nothing changes, as one can make work for an earlier one."""
    edits: dict[str, Edit] = {}
    notices: dict[Fix, list[Notice]] = {}
    idle = 0
    for step in [*steps] * MOST_ROUNDS:
        accepted, notices[step], repo = check_edits(repo, step(repo, selection))
        combine(edits, accepted)
        idle = 0 if accepted else idle + 1
        if idle == len(steps):
            break
    changes = [edit for _, edit in sorted(edits.items()) if edit.after != edit.before]
    return Plan(changes, [notice for group in notices.values() for notice in group], repo)


def plan_once(repo: Repository, steps: Sequence[Fix], selection: Selection) -> Plan:
    """Returns only the edits of the first step that has any."""
    for step in steps:
        checked = check_edits(repo, step(repo, selection))
        if checked.edits:
            return checked
    return Plan([], [], repo)
