"""`memguard pre-commit`"""

import sys
from argparse import ArgumentParser, Namespace

from memguard.commands import check, fixing, options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_verbose(parser)
    parser.set_defaults(format="text", rule=None, advice=False, strict=False)


def run(args: Namespace) -> int:
    args.auto = not (args.staged or args.since is not None)
    fixed = fixing.carry_out(args, _plan, needs_touched_store=True)
    if fixed and (fixing.report_unstaged_indexes(fixed) or fixed.plan.edits):
        sys.stdout.flush()
        return 1
    return check.run(args)


def _plan(repo, _):  # type: ignore[no-untyped-def]
    from memguard.edit.model import Selection
    from memguard.edit.plan import FORMAT, FORMAT_RULES, INDEX, INDEX_RULES
    from memguard.engine.fixing import plan_in_scope

    return plan_in_scope(repo, (*FORMAT, *INDEX), Selection(repo), (*FORMAT_RULES, *INDEX_RULES))
