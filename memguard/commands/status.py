"""`memguard status`"""

import json
from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_folders
from memguard.engine import checking
from memguard.engine.project import open_project
from memguard.repo.scope import open_scope
from memguard.report import status, status_text


def add_arguments(parser: ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: Namespace) -> int:
    report = checking.check(checking.gather(open_project(open_scope(args.folders))), advice=True)
    summary = status.summarise(report)
    if args.format == "json":
        print(json.dumps(summary, indent=2, ensure_ascii=False))
    else:
        print(status_text.render(summary, report.gaps), end="")
    return 0
