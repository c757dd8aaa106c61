# ruff: noqa  # MOVED
from memguard.memory.kinds import INSTRUCTIONS
