import importlib
import shlex
from argparse import ArgumentParser

import pytest

from memguard.commands.catalog import COMMANDS
from tests.support import run


def test_the_bare_command_shows_the_help_and_does_not_pass(tmp_path):
    bare = run(tmp_path)
    assert (bare.status, bare.out) == (2, run(tmp_path, "--help").out)
    listed = [line.split()[0] for line in bare.out.splitlines() if line.startswith("  ")]
    assert listed[:2] == ["check", "fix"]
    assert listed[len(COMMANDS) - 4 : len(COMMANDS)] == ["action", "hook", "mcp", "merge"]


def test_an_unknown_command_is_refused_with_the_known_ones(tmp_path):
    result = run(tmp_path, "chek")
    assert result.status == 2
    assert "check" in result.err


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_ends_in_an_example_that_the_command_accepts(tmp_path, name):
    result = run(tmp_path, name, "--help")
    heading, example = result.out.splitlines()[-2:]
    program, command, *arguments = shlex.split(example.partition("<")[0])
    assert (result.status, heading, program, command) == (0, "example:", "memguard", name)
    parser = ArgumentParser()
    module = importlib.import_module(f"memguard.commands.{COMMANDS[name].module or name}")
    parser.set_defaults(command=name)
    module.add_arguments(parser)
    assert parser.parse_known_args([word.replace("%L", "7") for word in arguments])[1] == []
