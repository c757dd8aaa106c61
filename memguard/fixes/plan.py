"""Runs fixes one after another on a snapshot in memory, and gives the edits that they add up to."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memguard import progress
from memguard.facts import Facts
from memguard.fixes.edit import Edit, Notice, Selection

# A step is "module.function" in this package. It takes the facts and a selection, and yields
# notices and at most one edit for each file.
FORMAT = ("fields.repair", "tidy.tidy")
INDEX = ("renames.follow", "prune.prune", "hooks.refresh", "add.add", "order.sort")
FIX = ("merge.resolve", *FORMAT, *INDEX, "moved_paths.follow")
FOLD = ("fold.fold",)
REBUILD = ("order.rebuild",)

_MOST_ROUNDS = 40


class Plan(NamedTuple):
    edits: list[Edit]
    notices: list[Notice]
    facts: Facts  # as they will be once the edits are written


@progress.step("working out the fixes")
def plan(facts: Facts, steps: Sequence[str], selection: Selection) -> Plan:
    """One step can make work for an earlier one, so the steps repeat until nothing changes."""
    edits: dict[str, Edit] = {}
    notices: dict[str, list[Notice]] = {}
    idle = 0
    for step in [*steps] * _MOST_ROUNDS:
        results = list(_run(step, facts, selection))
        notices[step] = [result for result in results if isinstance(result, Notice)]
        fresh = [one for one in results if isinstance(one, Edit) and one.after != one.before]
        for edit in fresh:
            earlier = edits.get(edit.path, edit._replace(said=()))
            edits[edit.path] = earlier._replace(after=edit.after, said=[*earlier.said, *edit.said])
        if fresh:
            facts = facts.overlaid({edit.path: edit.after for edit in fresh})
        idle = 0 if fresh else idle + 1
        if idle == len(steps):
            break
    changes = [edit for _, edit in sorted(edits.items()) if edit.after != edit.before]
    return Plan(changes, [notice for group in notices.values() for notice in group], facts)


def _run(step: str, facts: Facts, selection: Selection) -> Iterable[Edit | Notice]:
    module, _, function = step.partition(".")
    functions: dict[str, Callable[[Facts, Selection], Iterable[Edit | Notice]]]
    functions = vars(importlib.import_module(f"memguard.fixes.{module}"))
    return functions[function](facts, selection)
