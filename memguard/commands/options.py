"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace

from memguard.engine.opening import open_repository
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import open_scope
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings, unknown
from memguard.rules.catalog import rule_names


def add_folders(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="*", metavar="PATH", help="files or folders (default: all memory)"
    )


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--store", metavar="DIR", help="which memory directory, if there are several"
    )


def add_scope(parser: ArgumentParser) -> None:
    add_folders(parser)
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--staged", action="store_true", help="only what this commit causes")
    scope.add_argument(
        "--since", metavar="REF", help="only what changed since the merge base with REF"
    )
    scope.add_argument(
        "--auto",
        action="store_true",
        help="for hooks: --staged inside a commit, else pre-commit's range, else everything",
    )


def add_verbose(parser: ArgumentParser) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help="list every finding in full")


def add_rules(parser: ArgumentParser, verb: str) -> None:
    parser.add_argument("--rule", action="append", help=f"{verb} only this rule; may be repeated")


def refuse_unknown_rules(args: Namespace) -> None:
    for rule in args.rule or ():
        if rule not in rule_names():
            raise MemguardError(unknown("rule", rule, rule_names()))


def add_fixer_options(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--diff", action="store_true", help="show the edits and write nothing")


def is_hook(args: Namespace) -> bool:
    return bool(args.auto or args.staged)


def repository_for(args: Namespace) -> Repository | None:
    """Opens what the scope flags select. Returns None in a hook that finds no memory."""
    scope = open_scope(args.folders, is_staged=args.staged, since=args.since, auto=args.auto)
    try:
        return open_repository(scope)
    except NoStoreError:
        if not is_hook(args):
            raise
    if getattr(args, "format", "text") == "text":
        return None
    # A program that reads the output still needs a report, so it gets an empty one.
    return Repository(scope, Settings(kinds=()), [])
