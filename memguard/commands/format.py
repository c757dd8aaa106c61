"""`memguard format`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.running import run_engine


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.set_defaults(fixes="format", checks=False)


def run(args: Namespace) -> int:
    return run_engine(args)
