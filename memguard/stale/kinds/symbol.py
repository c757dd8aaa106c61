# ruff: noqa  # MOVED
from memguard.stale.symbols import SYMBOLS
