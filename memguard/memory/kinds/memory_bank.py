# ruff: noqa  # MOVED
from memguard.memory.kinds import MEMORY_BANK
