"""`memguard index`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options
from memguard.commands.running import run_engine


def add_arguments(parser: ArgumentParser) -> None:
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


def run(args: Namespace) -> int:
    return run_engine(args)
