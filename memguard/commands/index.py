"""`memguard index`"""

from argparse import ArgumentParser, Namespace

from memguard.commands import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.add_argument(
        "--all", action="store_true", help="also list the notes whose entry was removed"
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="lay the entries out anew, by type and sorted"
    )


def run(args: Namespace) -> int:
    project = options.project_for(args, for_fixing=True)
    if project is None or not project.touches_a_store:
        return 0
    from memguard.commands import fixing
    from memguard.fixes.edit import Selection
    from memguard.fixes.plan import INDEX, REBUILD, plan

    facts = fixing.gather(project)
    selection = Selection(facts, relists=args.all, rebuilds=args.rebuild)
    fixed = plan(facts, (*INDEX, *REBUILD) if args.rebuild else INDEX, selection)
    return max(fixing.carry_out(args, fixed), fixing.insist_on_indexes(project, fixed))
