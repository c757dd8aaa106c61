"""A fixer writes to the work tree, but a commit answers only for what is staged."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from memguard.display.quoting import git_add, quoted
from memguard.display.shell import command_line
from memguard.display.terminal import runnable
from memguard.edit.plan import Plan
from memguard.git.set_aside import has_edits_set_aside, runner_sets_edits_aside
from memguard.memory.repository import Repository
from memguard.memory.staging import without_personal_notes


def partly_staged(repo: Repository) -> set[str]:
    """The documents that have unstaged edits in the work tree."""
    # Under such a runner, the only edits in the work tree are those of earlier hooks.
    if not (repo.scope.is_commit and repo.change) or runner_sets_edits_aside():
        return set()
    staged, documents = repo.change.snapshot, repo.documents_by_path
    differing = set()
    for path, raw in staged.read_many(documents.keys() & staged.files.keys()):
        # Git may convert line endings on checkout.
        on_disk = documents[path].raw.replace(b"\r", b"")
        if isinstance(raw, bytes) and raw.replace(b"\r", b"") != on_disk:
            differing.add(path)
    return differing


def plan_for_what_is_staged(
    repo: Repository, planner: Callable[[Repository], Plan], is_diff: bool
) -> Plan:
    """Leaves a file alone if only unstaged text needs a fix. A diff is of the staged text."""
    assert repo.change is not None
    snapshot = repo.change.snapshot.overlaid(repo.snapshot.overlay)
    # In a commit, no entry is added that the work tree has already. The staged text still needs it.
    staged_alone = repo.scope._replace(snapshot=snapshot, is_commit=False)
    needed = planner(replace(repo, scope=staged_alone))
    if is_diff or not needed.edits:
        return needed
    paths = {edit.path for edit in needed.edits}
    planned = planner(repo)
    # Edits that move lines between files stand or fall together.
    if any(edit.group for edit in planned.edits):
        return planned
    edits = [edit for edit in planned.edits if edit.path in paths]
    return Plan(edits, planned.notices, repo.overlaid({edit.path: edit.after for edit in edits}))


def how_to_commit(args: Namespace, plan: Plan, unstaged: set[str]) -> str:
    """`git add` would stage the unstaged edits of a file along with the fix, or in its place."""
    paths = [edit.path for edit in plan.edits]
    mixed = [path for path in paths if path in unstaged or has_edits_set_aside(path)]
    if not mixed:
        git = plan.repo.snapshot.git
        shared = without_personal_notes(git, paths) if git else paths
        if not shared:
            return "Only personal notes that git does not track were edited."
        return f"To commit these edits: {git_add(*shared)}"
    typed = ["--staged" if word == "--auto" else word for word in args.typed]
    command = command_line(["memguard", *typed])
    steps = f"`{command} --diff | git apply --cached`"
    if runner_sets_edits_aside():
        # The runner undoes every fix if one of them clashes with the edits that it puts back.
        steps = f"`{command}`, then {steps}"
    names = ", ".join(map(quoted, mixed))
    return f"Only part of {names} is staged. To commit these edits alone: {runnable(steps)}"
