"""The one list of the kinds of reference."""

from memguard.stale.commands import COMMANDS
from memguard.stale.paths import PATHS
from memguard.stale.symbols import SYMBOLS
from memguard.stale.values import VALUES

KINDS = (PATHS, SYMBOLS, COMMANDS, VALUES)
