"""`memguard check`"""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import left_in_worktree
from memguard.commands.options import (
    add_rules,
    add_scope,
    add_verbose,
    is_hook,
    project_for,
    refuse_unknown_rules,
)
from memguard.engine.project import Project
from memguard.engine.reach import reach_of

if TYPE_CHECKING:
    from memguard.engine.report import Report

FORMATS = ("text", "json", "github", "sarif", "markdown", "prompt")


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    add_rules(parser, "check")
    parser.add_argument("--strict", action="store_true", help="show and fail on all warnings")
    parser.add_argument("--advice", action="store_true", help="show advice too")
    add_verbose(parser)


def run(args: Namespace) -> int:
    refuse_unknown_rules(args)
    project = project_for(args)
    if project is None:
        return 0
    status = _check(project, args)
    if args.format == "text" and not args.rule:
        sys.stdout.write(left_in_worktree.reminder(project))
    return status


def _check(project: Project, args: Namespace) -> int:
    paths = None
    # Text tells only what a change caused. The other formats list the older findings too.
    if project.scope.change and args.format == "text":
        reach = reach_of(project, project.scope.change)
        if reach.is_empty and is_hook(args):
            return 0
        paths = reach.paths
    from memguard.commands import reporting
    from memguard.engine.checking import gather

    report = reporting.check(gather(project), args, paths)
    if args.auto and project.scope.change is None:
        report = _with_staged_violations(report, args)
    sys.stdout.write(_render(report, args))
    return 1 if report.fails(args.strict) else 0


def _with_staged_violations(whole: "Report", args: Namespace) -> "Report":
    """A plain `pre-commit run` is a trial of the next commit, and a guard needs a change to judge.

    Nothing tells a hook whether `--all-files` was given, so this goes along with the whole check.
    """
    from memguard.engine import checking
    from memguard.rules.guards import all_guards

    is_wanted = not args.rule or "guard-violated" in args.rule
    if not (is_wanted and whole.repo.snapshot.git and all_guards(whole.repo)):
        return whole
    project = project_for(Namespace(**vars(args) | {"staged": True}))
    if project is None:
        return whole
    staged = checking.check(checking.gather(project), only=["guard-violated"])
    return whole.with_findings_of(staged)


def _render(report: "Report", args: Namespace) -> str:
    from memguard.commands import reporting

    if args.format == "text":
        return reporting.as_text(report, args)
    if args.format == "prompt":
        from memguard.display.terminal import own_command
        from memguard.report import prompt
        from memguard.report.venue import RenderContext

        return prompt.render(
            report, RenderContext(memguard=own_command()), reporting.selection_words(args)
        )
    from memguard.report import github, json, markdown, sarif

    renderers = {
        "json": json.render,
        "github": github.render,
        "sarif": sarif.render,
        "markdown": markdown.render,
    }
    return renderers[args.format](report)
