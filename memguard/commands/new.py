"""`memguard new`"""

from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_store
from memguard.commands.writing import say_edits, say_notices
from memguard.edit.notes import Draft
from memguard.engine.saving import save


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("type", metavar="TYPE", help="user, feedback, project or reference")
    parser.add_argument("description", metavar="DESCRIPTION", help="the fact, in one line")
    parser.add_argument("--why", default="", help="what went wrong without it")
    parser.add_argument("--how", default="", help="when and how to apply it")
    parser.add_argument("--body", default="", help="the text (default: the description)")
    add_store(parser)


def run(args: Namespace) -> int:
    new = save(Draft(args.type, args.description, args.why, args.how, args.body), args.store)
    say_notices(new.warnings)
    say_edits(new.edits)
    say_notices(new.notices)
    return 0
