# ruff: noqa  # MOVED
from memguard.memory.kinds import KIND_NAMES
from memguard.memory.kinds import kinds_by_name
from memguard.memory.kinds import kinds_in
