"""`memguard hook`. Without arguments, `cli` goes straight to `agent.hook`, to save time."""

from argparse import ArgumentParser, Namespace

from memguard.agent import hook


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "answer a hook of the agent's client; `init --agent-hooks` registers it"


def run(args: Namespace) -> int:
    return hook.main()
