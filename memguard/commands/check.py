"""`memguard check`, and the report with which `fix` and `pre-commit` end."""

import sys
from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.options import is_hook
from memguard.engine.reach import Reach, find_reach
from memguard.engine.report import Report
from memguard.memory.repository import Repository

FORMATS = ("text", "json", "github", "sarif", "markdown", "prompt")
# What the commands that end with a check assume for the flags that they lack.
DEFAULTS = {"format": "text", "rule": None, "advice": False, "strict": False}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scope(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    options.add_rules(parser, "check")
    parser.add_argument("--strict", action="store_true", help="show and fail on all warnings")
    parser.add_argument("--advice", action="store_true", help="show advice too")
    options.add_verbose(parser)


def run(args: Namespace) -> int:
    options.refuse_unknown_rules(args)
    repo = options.repository_for(args)
    if repo is None:
        return 0
    # Text tells only what a change caused. The other formats list the older findings too.
    reach = find_reach(repo, repo.change) if repo.change and args.format == "text" else None
    report = report_on(repo, reach, args)
    sys.stdout.write(render(report, args) + worktree_reminder(repo, args))
    return 1 if report.fails(args.strict) else 0


def report_on(repo: Repository, reach: Reach | None, args: Namespace) -> Report:
    """Runs the check that the arguments ask for."""
    if reach and reach.is_empty:
        return Report(repo, [], [], 0)
    from memguard.engine.checking import check

    # Whoever names a rule wants its findings, even if they are only advice.
    advice = args.advice or bool(args.rule)
    is_text = args.format == "text"
    report = check(
        repo,
        advice,
        args.rule,
        reach=reach,
        for_committer=is_text and is_hook(args) and not (advice or args.verbose),
        verbose=is_text and args.verbose and repo.change is None,
    )
    return _with_staged_violations(report, args) if args.auto and not repo.change else report


def render(report: Report, args: Namespace) -> str:
    """Returns the report in the format that the arguments ask for."""
    if args.format == "text" and is_hook(args) and not (report.current or report.not_checked):
        return ""
    from memguard.display.quoting import printable
    from memguard.display.terminal import command_line, own_command
    from memguard.report.render_context import RenderContext

    # The commands that a report names select the same rules and files again.
    selection = ["--advice"] if args.advice else []
    for rule in dict.fromkeys(args.rule or ()):
        selection += ["--rule", rule]
    if args.format == "text":
        from memguard.report import text

        since = RenderContext().since_for(report.repo.scope)
        paths = [f"./{path}" if path.startswith("-") else path for path in args.folders]
        return text.render(
            report,
            everything=args.verbose,
            quiet=is_hook(args),
            # `--strict` fails on likely findings, so it shows them.
            with_likely=bool(getattr(args, "suggested", False) or args.strict or selection),
            scope=printable(command_line(["--since", since, *paths] if since else paths)),
            selection=command_line(selection),
        )
    from memguard.report import github, json, markdown, prompt, sarif

    if args.format == "prompt":
        return prompt.render(report, RenderContext(memguard=own_command()), selection)
    renderers = {
        "json": json.render,
        "github": github.render,
        "sarif": sarif.render,
        "markdown": markdown.render,
    }
    return renderers[args.format](report)


def worktree_reminder(repo: Repository, args: Namespace) -> str:
    """Returns what a commit in a linked worktree leaves out of the memory, or ""."""
    git = repo.snapshot.git
    is_wanted = repo.scope.is_commit and args.format == "text" and not args.rule
    if not (is_wanted and git and git.git_dir != git.common_dir):
        return ""
    from memguard.commands.left_in_worktree import reminder

    return reminder(repo, git)


def _with_staged_violations(whole: Report, args: Namespace) -> Report:
    """Adds what the guards say of the staged change, as a plain `pre-commit run` is a trial of it.

    Nothing tells a hook whether `--all-files` was given, so this goes along with the whole check.
    """
    from memguard.engine.checking import check
    from memguard.memory.guards import all_guards

    is_wanted = not args.rule or "guard-violated" in args.rule
    if not (is_wanted and whole.repo.snapshot.git and all_guards(whole.repo)):
        return whole
    staged = options.repository_for(Namespace(**vars(args) | {"staged": True}))
    return whole.with_findings_of(check(staged, only=["guard-violated"])) if staged else whole
