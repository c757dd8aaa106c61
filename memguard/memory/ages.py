# ruff: noqa  # MOVED
from memguard.memory.authorship import last_change
from memguard.memory.authorship import modified_time
