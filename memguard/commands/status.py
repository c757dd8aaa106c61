"""`memguard status`"""

import json
from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_folders
from memguard.engine import checking
from memguard.engine.project import open_project
from memguard.git.scope import open_scope
from memguard.status import memory as status
from memguard.status import memory_text as status_text
from memguard.status import text as clone_text
from memguard.status.summary import summarise_clone


def add_arguments(parser: ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: Namespace) -> int:
    report = checking.check(checking.gather(open_project(open_scope(args.folders))), advice=True)
    clone = summarise_clone(report.repo)
    summary = status.summarise(report)
    summary["clone"] = clone
    if args.format == "json":
        print(json.dumps(summary, indent=2, ensure_ascii=False))
    else:
        about_the_clone = clone_text.lines(clone, summary["stores"]) if clone else []
        print(status_text.render(summary, report, about_the_clone), end="")
    return 0
