# ruff: noqa  # MOVED
from memguard.memory.note import describes_the_store
