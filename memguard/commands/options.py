"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace

from memguard.engine.project import Project, open_project
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import open_scope, refuse_files
from memguard.memory.discovery import guessed_stores
from memguard.memory.settings import Settings, unknown
from memguard.rules.names import rule_names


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


def project_for(args: Namespace, for_fixing: bool = False) -> Project | None:
    """The project that the scope flags select. In a hook, having no memory is no error."""
    scope = open_scope(
        args.folders, is_staged=args.staged, since=args.since, auto=args.auto, for_fixing=for_fixing
    )
    try:
        project = open_project(scope)
        if for_fixing and scope.named and not getattr(args, "takes_notes", False):
            refuse_files(scope, allowed=project.documents)
        if for_fixing and args.auto and not scope.is_commit:
            return _without_guessed_stores(project)
        return project
    except NoStoreError:
        if not is_hook(args):
            raise
    if getattr(args, "format", "text") == "text":
        return None
    # A program that reads the output still needs a report, so it gets an empty one.
    return Project(scope, Settings(kinds=()), [])


def _without_guessed_stores(project: Project) -> Project:
    """A hook that edits a file fails, and in CI that must not come of memguard's own guess."""
    scope = project.scope
    guessed = guessed_stores(scope.snapshot, project.settings, scope.named)
    stores = [store for store in project.stores if store not in guessed]
    return Project(scope, project.settings, stores)
