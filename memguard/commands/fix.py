"""`memguard fix`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.running import run_engine


def add_arguments(parser: ArgumentParser) -> None:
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


def run(args: Namespace) -> int:
    args.checks = not args.diff
    return run_engine(args)
