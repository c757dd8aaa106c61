"""`memguard hook`. Without arguments, `cli` goes straight to `agent.hook`, to save time."""

from argparse import ArgumentParser, Namespace

from memguard.agent import hook


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It reads the call, as JSON, on standard input; `init --agent-hooks` registers it."
    )


def run(args: Namespace) -> int:
    return hook.main()
