"""The one list of the kinds of reference."""

from memguard.stale.kinds.command import COMMANDS
from memguard.stale.kinds.path import PATHS
from memguard.stale.kinds.symbol import SYMBOLS
from memguard.stale.kinds.value import VALUES

KINDS = (PATHS, SYMBOLS, COMMANDS, VALUES)
