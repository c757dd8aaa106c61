"""`memguard check`, `fix`, `format`, `index` and `pre-commit`: each is one run of the engine."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import options
from memguard.engine import run as engine
from memguard.engine.opening import Request
from memguard.engine.report import Report

if TYPE_CHECKING:
    from memguard.engine.fixing import Fixed

FORMATS = ("text", "json", "github", "sarif", "markdown", "prompt")


def add_arguments(parser: ArgumentParser) -> None:
    by_command = {
        "check": _add_for_check,
        "fix": _add_for_fix,
        "format": _add_for_format,
        "index": _add_for_index,
        "pre-commit": _add_for_pre_commit,
    }
    by_command[parser.get_default("command")](parser)


def _add_for_check(parser: ArgumentParser) -> None:
    options.add_scope(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    options.add_rules(parser, "check")
    parser.add_argument("--strict", action="store_true", help="show and fail on all warnings")
    parser.add_argument("--advice", action="store_true", help="show advice too")
    options.add_verbose(parser)


def _add_for_fix(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_rules(parser, "fix")
    parser.add_argument(
        "--suggested", action="store_true", help="also follow the moves that are only likely"
    )
    parser.add_argument(
        "--fold", action="store_true", help="move entries to sub-indexes until the index has room"
    )
    options.add_verbose(parser)
    parser.set_defaults(fixes="all")


def _add_for_format(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.set_defaults(fixes="format", checks=False)


def _add_for_index(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.add_argument(
        "--all",
        dest="relist",
        action="store_true",
        help="also list the notes whose entry was removed",
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="lay the entries out anew, by type and sorted"
    )
    parser.set_defaults(fixes="index", checks=False)


def _add_for_pre_commit(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_verbose(parser)
    parser.set_defaults(fixes="format and index")


def run(args: Namespace) -> int:
    """Runs what the arguments ask for, prints the result, and returns the exit status."""
    if args.command == "fix":
        args.checks = not args.diff
    elif args.command == "pre-commit":
        args.auto = not args.staged and args.since is None
    flags = vars(args)
    request = Request(**{name: flags[name] for name in Request._fields if name in flags})
    repo = request.open()
    # A program that reads the output needs a report even where there is no memory.
    if request.is_for_people and not (repo.store_paths or repo.settings.kinds):
        return 0
    if request.fixes_only_stores and not (repo.store_paths or request.is_hook):
        print("memguard: this command works only on a store, and found none", file=sys.stderr)
    report = engine.run(repo, request, lambda fixed: _say_fixed(fixed, request, args.typed))
    if request.checks:
        text = _render(report, request) + _worktree_reminder(report, request)
        (sys.stderr if request.diff else sys.stdout).write(text)
    return 1 if report.has_pending_edits or report.fails(request.strict) else 0


def _render(report: Report, request: Request) -> str:
    if request.is_for_people and request.is_hook and not (report.current or report.not_checked):
        return ""
    from memguard.display.quoting import printable
    from memguard.display.terminal import command_line, own_command
    from memguard.report.render_context import RenderContext

    # The commands that a report names select the same rules and files again.
    selection = ["--advice"] if request.advice else []
    for rule in dict.fromkeys(request.rules or ()):
        selection += ["--rule", rule]
    if request.is_for_people:
        from memguard.report import text

        since = RenderContext().since_for(report.repo.scope)
        paths = [f"./{path}" if path.startswith("-") else path for path in request.folders]
        return text.render(
            report,
            everything=request.verbose,
            quiet=request.is_hook,
            # `--strict` fails on likely findings, so it shows them.
            with_likely=bool(request.suggested or request.strict or selection),
            scope=printable(command_line(["--since", since, *paths] if since else paths)),
            selection=command_line(selection),
        )
    from memguard.report import github, json, markdown, prompt, sarif

    if request.format == "prompt":
        return prompt.render(report, RenderContext(memguard=own_command()), selection)
    renderers = {
        "json": json.render,
        "github": github.render,
        "sarif": sarif.render,
        "markdown": markdown.render,
    }
    return renderers[request.format](report)


def _worktree_reminder(report: Report, request: Request) -> str:
    """Returns what a commit in a linked worktree leaves out of the memory, or ""."""
    repo, git = report.repo, report.repo.snapshot.git
    if not (repo.scope.is_commit and git and git.git_dir != git.common_dir):
        return ""
    if report.has_pending_edits or request.rules or not request.is_for_people:
        return ""
    from memguard.commands.left_in_worktree import reminder

    return reminder(repo, git)


def _say_fixed(fixed: Fixed, request: Request, typed: list[str]) -> None:
    from memguard.commands.writing import say_edits, say_notices
    from memguard.display.quoting import git_add, printable

    aside = sys.stderr if request.diff else None  # A diff can then be piped to `git apply`.
    if request.diff:
        from memguard.edit.diff import unified_diff

        sys.stdout.write(unified_diff(fixed.edits))
    else:
        say_edits(fixed.edits)
    say_notices(fixed.notices, aside)
    if fixed.edits and request.is_hook and not request.diff:
        print(_how_to_commit(fixed, typed))
    for path in fixed.unstaged_indexes:
        print(f"{printable(path)}: the commit would lack this index: {git_add(path)}", file=aside)


def _how_to_commit(fixed: Fixed, typed: list[str]) -> str:
    """Returns the commands that stage the edits, and none of the user's unstaged ones."""
    from memguard.display.quoting import git_add, quoted
    from memguard.display.terminal import command_line, runnable
    from memguard.edit.to_stage import paths_to_stage
    from memguard.git.set_aside import edits_set_aside, runner_sets_edits_aside

    paths = [edit.path for edit in fixed.edits]
    mixed = [path for path in paths if path in fixed.partly_staged or path in edits_set_aside()]
    if not mixed:
        git = fixed.repo.snapshot.git
        shared = paths_to_stage(git, fixed.edits) if git else paths
        if not shared:
            return "Only files that git does not track were edited."
        return f"To commit these edits: {git_add(*shared)}"
    name, *flags = (word for word in typed if word not in ("--auto", "--staged"))
    command = command_line(["memguard", name, "--staged", *flags])
    root = os.path.relpath(fixed.repo.snapshot.root)  # The paths in a diff start there.
    apply = command_line(["git", *(["-C", root] if root != "." else []), "apply", "--cached"])
    steps = f"`{command} --diff | {apply}`"
    if runner_sets_edits_aside():
        # The runner undoes every fix if one of them clashes with the edits that it puts back.
        steps = f"`{command}`, then {steps}"
    names = ", ".join(map(quoted, mixed))
    return f"Only part of {names} is staged. To commit these edits alone: {runnable(steps)}"
