# ruff: noqa  # MOVED
from memguard.edit.index.order import rebuild
from memguard.edit.index.order import sort
