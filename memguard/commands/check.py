"""`memguard check`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.running import run_engine

FORMATS = ("text", "json", "github", "sarif", "markdown", "prompt")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scope(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    options.add_rules(parser, "check")
    parser.add_argument("--strict", action="store_true", help="show and fail on all warnings")
    parser.add_argument("--advice", action="store_true", help="show advice too")
    options.add_verbose(parser)


def run(args: Namespace) -> int:
    return run_engine(args)
