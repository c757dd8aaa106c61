"""What `check` and `fix` share: the check that their arguments ask for, and its text."""

from argparse import Namespace
from collections.abc import Collection

from memguard.commands.options import is_hook
from memguard.display.quoting import printable
from memguard.display.shell import command_line
from memguard.engine import checking
from memguard.engine.report import Report
from memguard.memory.repository import Repository
from memguard.report import text
from memguard.report.venue import RenderContext


def check(repo: Repository, args: Namespace, paths: Collection[str] | None = None) -> Report:
    # Whoever names a rule wants its findings, even if they are only advice.
    advice = args.advice or bool(args.rule)
    is_text = args.format == "text"
    return checking.check(
        repo,
        advice,
        args.rule,
        paths,
        for_committer=is_text and is_hook(args) and not (advice or args.verbose),
        verbose=is_text and args.verbose and repo.change is None,
    )


def as_text(report: Report, args: Namespace, with_likely: bool = False) -> str:
    """`--strict` fails on likely findings, so it shows them."""
    return text.render(
        report,
        everything=args.verbose,
        quiet=is_hook(args),
        with_likely=bool(with_likely or args.strict or args.advice or args.rule),
        scope=printable(command_line(_scope_words(report, args))),
        selection=command_line(selection_words(args)),
    )


def selection_words(args: Namespace) -> list[str]:
    """The arguments that select the same rules again."""
    words = ["--advice"] if args.advice else []
    for rule in dict.fromkeys(args.rule or ()):
        words += ["--rule", rule]
    return words


def _scope_words(report: Report, args: Namespace) -> list[str]:
    """The arguments that select the same change and paths again, also after the commit is made."""
    since = RenderContext().since_for(report.repo.scope)
    paths = [f"./{path}" if path.startswith("-") else path for path in args.folders]
    return ["--since", since, *paths] if since else paths
