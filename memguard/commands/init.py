"""`memguard init`"""

from argparse import ArgumentParser, Namespace

from memguard.clients.claude.settings import LOCAL
from memguard.commands.writing import say_edits, telling_of_partial_writes
from memguard.display.quoting import git_add
from memguard.display.terminal import runnable
from memguard.fixes.diff import unified_diff
from memguard.fixes.writer import Work, writing
from memguard.repo.scope import open_scope
from memguard.setup import commit_hooks
from memguard.setup.changes import Changes
from memguard.setup.init import Wishes, plan_init
from memguard.setup.source import choose_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="default: the existing store, or .claude/memory"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")
    parser.add_argument(
        "--source",
        metavar="URL@REF",
        help="where the hooks and the Action come from, or `local` (default: as this memguard)",
    )
    parser.add_argument(
        "--merge-driver", action="store_true", help="merge the index entry by entry"
    )
    parser.add_argument(
        "--agent-hooks",
        action="store_true",
        help="check notes as the agent writes, and enforce guards",
    )


def run(args: Namespace) -> int:
    source = choose_source(args.source)
    wishes = Wishes(source, args.merge_driver, args.agent_hooks)

    def plan_work() -> Work[Changes]:
        changes = plan_init(open_scope([args.folder] if args.folder else []), wishes)
        if args.dry_run or changes.is_empty:
            return Work(changes)
        return Work(changes, changes.snapshot, list(changes.edits.values()))

    with telling_of_partial_writes(), writing(plan_work) as changes:
        if args.dry_run:
            _show(changes)
        else:
            say_edits(changes.edits.values())
            _configure_clone(changes)
    if changes.is_empty:
        print("This clone is set up; nothing to do.")
    for remark in changes.remarks:
        print(f"\n{runnable(remark)}")
    shared = [path for path in changes.edits if path != LOCAL and not path.startswith(".git/")]
    if shared and not args.dry_run:
        print(f"\nTo share the set-up, {git_add(*shared)} and commit.")
    return 0


def _show(changes: Changes) -> None:
    print(unified_diff(changes.edits.values()), end="")
    for key in changes.git_settings:
        print(f"would set {key} in this clone's git settings")
    if changes.installs_hooks:
        print("would install the hooks with pre-commit")


def _configure_clone(changes: Changes) -> None:
    for key, value in changes.git_settings.items():
        changes.git.run("config", "--local", key, value)
        print(f"set {key} in this clone's git settings")
    if changes.installs_hooks:
        commit_hooks.install(changes.git.root)
        print("installed the hooks with pre-commit")
