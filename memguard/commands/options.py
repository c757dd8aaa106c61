"""The arguments that several commands share."""

from argparse import ArgumentParser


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
    purpose = f"{verb} only this rule; may be repeated"
    parser.add_argument("--rule", dest="rules", metavar="RULE", action="append", help=purpose)


def add_fixer_options(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--diff", action="store_true", help="show the edits and write nothing")
