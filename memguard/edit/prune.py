# ruff: noqa  # MOVED
from memguard.edit.index.prune import prune
