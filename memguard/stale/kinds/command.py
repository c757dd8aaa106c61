# ruff: noqa  # MOVED
from memguard.stale.commands import COMMANDS
