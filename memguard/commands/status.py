"""`memguard status`"""

import json
from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_folders
from memguard.engine import checking
from memguard.engine.opening import open_repository
from memguard.errors import NoStoreError
from memguard.git.scope import Scope, open_scope
from memguard.memory.repository import Repository
from memguard.memory.settings import load_settings
from memguard.rules.catalog import rule_names
from memguard.setup.installed import Checkout, is_checks_only
from memguard.status.render import render
from memguard.status.summary import summarise
from memguard.status.this_clone import summarise_clone


def add_arguments(parser: ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: Namespace) -> int:
    report = checking.check(_open(open_scope(args.folders)), advice=True)
    summary = summarise(report) | {"clone": summarise_clone(report.repo)}
    if args.format == "json":
        print(json.dumps(summary, indent=2, ensure_ascii=False))
    else:
        print(render(summary, report), end="")
    return 0


def _open(scope: Scope) -> Repository:
    """Returns the repository. With only the checks, it has hooks to show even without memory."""
    snapshot = scope.snapshot
    settings = load_settings(snapshot, rule_names())
    try:
        return open_repository(scope, settings)
    except NoStoreError:
        if scope.named or settings.stores or snapshot.git is None:
            raise
        if not is_checks_only(Checkout(snapshot.git, snapshot), []):
            raise
        return Repository(scope, settings, [])
