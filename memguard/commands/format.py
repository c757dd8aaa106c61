"""`memguard format`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)


def run(args: Namespace) -> int:
    project = options.project_for(args, for_fixing=True)
    if project is None or not project.touches_a_store:
        return 0
    from memguard.commands import fixing
    from memguard.fixes.edit import Selection
    from memguard.fixes.plan import FORMAT, plan

    facts = fixing.gather(project)
    return fixing.carry_out(args, plan(facts, FORMAT, Selection(facts)))
