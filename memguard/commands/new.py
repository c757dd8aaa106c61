"""`memguard new`"""

from argparse import ArgumentParser, Namespace

from memguard.commands.fixing import say_notices, write_and_say
from memguard.commands.options import add_store
from memguard.engine.saving import open_store
from memguard.fixes.new_note import Draft, new_note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("type", metavar="TYPE", help="user, feedback, project or reference")
    parser.add_argument("description", metavar="DESCRIPTION", help="the fact, in one line")
    parser.add_argument("--why", default="", help="what went wrong without it")
    parser.add_argument("--how", default="", help="when and how to apply it")
    parser.add_argument("--body", default="", help="the text (default: the description)")
    add_store(parser)


def run(args: Namespace) -> int:
    facts, store = open_store(args.store)
    new = new_note(facts, store, Draft(args.type, args.description, args.why, args.how, args.body))
    say_notices(new.warnings)
    write_and_say(facts.snapshot.root, new.edits)
    say_notices(new.notices)
    return 0
