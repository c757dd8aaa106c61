"""`memguard init`"""

from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError
from memguard.commands.writing import say_edits, telling_of_partial_writes
from memguard.display.quoting import counted, git_add, printable
from memguard.display.terminal import runnable
from memguard.fixes.diff import unified_diff
from memguard.fixes.edit import Edit
from memguard.fixes.writer import Work, write, writing
from memguard.repo.scope import open_scope
from memguard.setup.carrying_out import carry_out, files_to_commit
from memguard.setup.changes import Changes
from memguard.setup.init import Wishes, plan_init
from memguard.setup.source import choose_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="default: the existing store, or .claude/memory"
    )
    parser.add_argument(
        "--everywhere",
        action="store_true",
        help="wire up .agents/memory, which also works in worktrees, subfolders and fresh clones",
    )
    parser.add_argument(
        "--move",
        action="store_true",
        help="with --everywhere, move the existing store there, with its history and links",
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
    if args.move and not args.everywhere:
        raise MemguardError("--move is for `memguard init --everywhere`")
    wishes = Wishes(
        source=choose_source(args.source),
        names_source=bool(args.source),
        merge_driver=args.merge_driver,
        agent_hooks=args.agent_hooks,
        everywhere=args.everywhere,
        move=args.move,
    )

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
            for done in carry_out(changes):
                print(done)
    if changes.main_checkout and changes.main_checkout.edits:
        _change_main_checkout(changes.main_checkout, args.dry_run)
    if changes.is_empty and changes.tasks:
        print("Nothing was changed; what is left is for you to do.")
    elif changes.is_empty:
        print("This clone is set up; nothing to do.")
    for remark in (*changes.remarks, *changes.tasks):
        print(f"\n{runnable(remark)}")
    if not (args.dry_run or changes.is_empty):
        _say_what_is_next(changes)
    return 0


def _show(changes: Changes) -> None:
    unchanged = [
        Edit(new, b"", b"", moved_from=old)
        for old, new in changes.renames.items()
        if new not in changes.edits
    ]
    print(unified_diff([*changes.edits.values(), *unchanged]), end="")
    if changes.move:
        print("would stage the renames of the files that git tracks")
    for line in changes.own_ignore_lines:
        print(f"would add {printable(line)} to this clone's own ignore rules")
    if changes.private_files:
        print(f"would keep {counted(len(changes.private_files), 'ignored file')} out of git")
    for path, link in changes.links.items():
        print(f"would make {printable(path)} a symlink to {printable(link.target)}")
    for key in changes.git_settings:
        print(f"would set {key} in this clone's git settings")
    if changes.hook_stages:
        print("would install the hooks with pre-commit")


def _change_main_checkout(changes: Changes, is_dry_run: bool) -> None:
    edits = list(changes.edits.values())
    print(f"\nIn the main checkout, {printable(changes.git.root)}, whose settings apply here:")
    if is_dry_run:
        print(unified_diff(edits), end="")
    else:
        write(lambda: Work(None, changes.snapshot, edits))
        say_edits(edits)


def _say_what_is_next(changes: Changes) -> None:
    steps = []
    shared = files_to_commit(changes)
    if shared:
        steps.append(f"To share the set-up, {git_add(*shared)} and commit.")
    elif changes.moves_the_index:
        steps.append("To share the move, commit it.")
    if steps:
        steps.append("Each teammate then runs `memguard init` once, for their own clone's part.")
    created = [path for path, edit in changes.edits.items() if edit.before is None]
    if any(path.endswith("/MEMORY.md") for path in created):
        steps.append('Ask your agent to remember something, or run `memguard new project "…"`.')
    steps.append("`memguard status` shows what the agent loads, and `memguard check` what to mend.")
    print("\nNext:")
    for step in steps:
        print(f"  {runnable(step)}")
