"""`memguard init`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.commands.writing import say_edits
from memguard.display.quoting import counted, git_add, listed, printable
from memguard.display.terminal import runnable
from memguard.edit.diff import unified_diff
from memguard.edit.edits import Edit
from memguard.edit.writer import Work, write, writing
from memguard.errors import MemguardError
from memguard.git.clone import set_setting, supports_symlinks
from memguard.git.scope import open_scope
from memguard.memory.staging import without_personal_notes
from memguard.places import is_markdown
from memguard.setup.git_hooks import install_git_hooks
from memguard.setup.init import InitOptions, plan_init
from memguard.setup.plan import SetupPlan
from memguard.setup.source import choose_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="DIR",
        help="default: the existing store, or .claude/memory unless the team runs only the checks",
    )
    parser.add_argument(
        "--checks-only",
        action="store_true",
        help="add the hooks and the workflow, and touch nothing that an agent reads",
    )
    parser.add_argument(
        "--everywhere",
        action="store_true",
        help="set up .agents/memory, which also works in worktrees, subfolders and fresh clones",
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

    def plan_work() -> Work[SetupPlan]:
        plan = plan_init(open_scope([args.folder] if args.folder else []), options)
        return plan.work(plan)

    finish = _show if args.dry_run else _finish
    with writing(plan_work, dry_run=args.dry_run) as plan:
        finish(plan)
    if (main := plan.main_checkout) and not main.is_empty:
        print(f"\nIn the main checkout, {printable(main.git.root)}, whose settings apply here:")
        finish(write(lambda: main.work(main), dry_run=args.dry_run))
    if plan.is_empty and plan.tasks:
        print("Nothing was changed; what is left is for you to do.")
    elif plan.is_empty:
        print("This clone is set up; nothing to do.")
    for remark in (*plan.remarks, *plan.tasks):
        print(f"\n{runnable(remark)}")
    if not (args.dry_run or plan.is_empty):
        _say_what_is_next(plan)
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


def _show(plan: SetupPlan) -> None:
    """Prints what a real run would do."""
    renames = [Edit(new, b"", b"", moved_from=old) for old, new in plan.work(None).renames.items()]
    print(unified_diff([*plan.edits.values(), *renames]), end="")
    if plan.move:
        print("would stage the renames of the files that git tracks")
    for line in plan.excludes:
        print(f"would add {printable(line)} to this clone's own ignore rules")
    for path, link in plan.symlinks.items():
        print(f"would make {printable(path)} a symlink to {printable(link.target)}")
    for key in plan.git_settings:
        print(f"would set {key} in this clone's git settings")
    for stage in plan.hook_stages:
        print(f"would install git's {stage} hook")


def _finish(plan: SetupPlan) -> None:
    """Says what the writer has done, and then sets git's settings and installs its hooks."""
    git = plan.git
    say_edits(plan.edits.values())
    for reason in dict.fromkeys(plan.excludes.values()):
        print(f"{printable(plan.real(git.exclude_file))}: {reason}")
    if move := plan.move:
        files = counted(len(move.files), "file")
        print(f"moved {files} from {printable(move.old)} to {move.new}, and staged git's renames")
    for path, link in plan.symlinks.items():
        file = Path(git.root, path)
        if not supports_symlinks(git):
            print(f"{printable(path)}: is staged as a symlink, and is a plain file in this clone")
        elif file.is_symlink() and file.readlink() == Path(link.target):
            print(f"{printable(path)}: {link.message}")
        else:
            plan.remarks.append(
                f"This system allows no symlink {printable(path)}, so an agent that starts in a "
                f"subfolder misses {printable(link.target)}. Run `git config core.symlinks false` "
                "and `memguard init --everywhere`: the other clones then get one."
            )
    for key, value in plan.git_settings.items():
        set_setting(git, key, value)
        print(f"set {key} in this clone's git settings")
    if stages := plan.hook_stages:
        install_git_hooks(git, stages)
        print(f"installed git's {listed(stages)} {'hooks' if stages[1:] else 'hook'}")


def _say_what_is_next(plan: SetupPlan) -> None:
    paths = _paths_to_commit(plan)
    shared = without_personal_notes(plan.git, paths)
    if shared != paths:
        print(
            "\nPersonal notes (`type: user`) are left out of the next step. Remove their entries "
            "from the index first, or the commit publishes those."
        )
    if shared or plan.to_force:
        command = git_add(*shared, *plan.to_force, force=bool(plan.to_force))
        step = f"{command} and commit, to share the set-up."
    elif plan.moves_the_index:
        step = "commit the move, to share it."
    else:
        step = "`memguard check` shows what to fix."
    print(f"\nNext: {runnable(step)}")


def _paths_to_commit(plan: SetupPlan) -> list[str]:
    """What the other clones need. A document that git did not track is for its author to add."""
    tracked = set(filter(plan.is_tracked, plan.snapshot.files))
    private = {*filter(is_markdown, plan.edits), *plan.symlinks} & plan.snapshot.files.keys()
    private -= {*tracked, *plan.to_add}
    paths = [path for path in (*plan.edits, *plan.symlinks, *plan.to_add) if path not in private]
    if move := plan.move:
        tracked = set(map(move.after, tracked))
        untracked = set(map(move.after, move.files)) - tracked
        paths = [path for path in paths if path not in untracked]
        if f"{move.new}/MEMORY.md" in untracked and not plan.to_force:
            paths.append(move.new)
    ignored = plan.git.ignore_rules(paths).keys() - tracked
    on_disk = (path for path in paths if os.path.lexists(os.path.join(plan.git.root, path)))
    return [path for path in dict.fromkeys(on_disk) if path not in ignored]
