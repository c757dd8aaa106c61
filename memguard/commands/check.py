"""`memguard check`"""

import importlib
import sys
from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_scope, project_for
from memguard.engine.relevance import may_bring_findings

FORMATS = ("text", "json", "github", "sarif", "markdown")


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--advice", action="store_true", help="show advice too")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="list every finding of a group"
    )


def run(args: Namespace) -> int:
    project = project_for(args)
    is_quiet = args.auto or args.staged
    if project is None or (is_quiet and args.format == "text" and not may_bring_findings(project)):
        return 0
    from memguard.engine import checking
    from memguard.report import text

    report = checking.check(checking.gather(project), args.advice)
    if args.format == "text":
        sys.stdout.write(text.render(report, args.verbose, quiet=is_quiet))
    else:
        sys.stdout.write(importlib.import_module(f"memguard.report.{args.format}").render(report))
    return int(report.fails(args.strict))
