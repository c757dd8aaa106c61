# ruff: noqa  # MOVED
from memguard.display.terminal import command_line
