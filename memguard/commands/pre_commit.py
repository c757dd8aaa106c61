"""`memguard pre-commit`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.running import run_engine


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_verbose(parser)
    parser.set_defaults(fixes="format and index")


def run(args: Namespace) -> int:
    args.auto = not args.staged and args.since is None
    return run_engine(args)
