"""`memguard init`"""

import os
from argparse import ArgumentParser, Namespace

from memguard.commands.writing import say_edits, telling_of_partial_writes
from memguard.display.quoting import git_add, listed, printable
from memguard.display.terminal import runnable
from memguard.edit.diff import unified_diff
from memguard.edit.model import Edit
from memguard.edit.writer import Work, write, writing
from memguard.errors import MemguardError
from memguard.git.scope import open_scope
from memguard.memory.staging import without_personal_notes
from memguard.setup.carrying_out import carry_out, files_to_commit, work_for
from memguard.setup.changes import Changes
from memguard.setup.init import InitOptions, plan_init
from memguard.setup.source import choose_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="default: the existing store, or .claude/memory"
    )
    parser.add_argument(
        "--checks-only",
        action="store_true",
        help="add the hooks and the workflow, and touch nothing that an agent reads",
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
    _refuse_contradictions(args)
    options = InitOptions(
        source=choose_source(args.source),
        names_source=bool(args.source),
        checks_only=args.checks_only,
        merge_driver=args.merge_driver,
        agent_hooks=args.agent_hooks,
        everywhere=args.everywhere,
        move=args.move,
    )

    def plan_work() -> Work[Changes]:
        changes = plan_init(open_scope([args.folder] if args.folder else []), options)
        return work_for(changes, args.dry_run)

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


def _refuse_contradictions(args: Namespace) -> None:
    about_the_agent = {
        "DIR": args.folder,
        "--everywhere": args.everywhere,
        "--move": args.move,
        "--merge-driver": args.merge_driver,
        "--agent-hooks": args.agent_hooks,
    }
    typed = [name for name, value in about_the_agent.items() if value]
    if args.checks_only and typed:
        raise MemguardError(
            "--checks-only sets up no store and leaves the agent's files alone, so it cannot be "
            f"combined with {listed(typed)}"
        )
    if args.move and not args.everywhere:
        raise MemguardError("--move is for `memguard init --everywhere`")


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
    git = changes.git
    needed = [path for path in changes.needed if os.path.lexists(os.path.join(git.root, path))]
    paths = list(dict.fromkeys([*files_to_commit(changes), *needed]))
    shared = without_personal_notes(git, paths)
    if shared != paths:
        print(
            "\nPersonal notes (`type: user`) are left out of the next step. Remove their entries "
            "from the index first, or the commit publishes those."
        )
    if shared:
        step = f"{git_add(*shared)} and commit, to share the set-up."
    elif changes.moves_the_index:
        step = "commit the move, to share it."
    else:
        step = "`memguard check` shows what to fix."
    print(f"\nNext: {runnable(step)}")
