# ruff: noqa  # MOVED
from memguard.memory.kinds import Kind
from memguard.memory.kinds import STORE
