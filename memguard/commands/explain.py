"""`memguard explain`"""

from argparse import ArgumentParser, Namespace

from memguard.display.terminal import paint
from memguard.errors import MemguardError
from memguard.memory.settings import unknown
from memguard.rules.catalog import RULES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="default: list all rules")


def run(args: Namespace) -> int:
    if args.rule is None:
        width = max(map(len, RULES))
        for rule in RULES.values():
            severity = paint(f"{rule.severity:7}", rule.severity)
            print(f"{rule.name:{width}}  {severity}  {rule.summary}")
        return 0
    if args.rule not in RULES:
        raise MemguardError(unknown("rule", args.rule, RULES))
    rule = RULES[args.rule]
    title, _, page = rule.page.partition("\n")
    print(f"{paint(title, 'bold')} ({rule.severity})\n{page}", end="")
    return 0
