# ruff: noqa  # MOVED
from memguard.memory.guards import all_guards
