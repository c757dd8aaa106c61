# ruff: noqa  # MOVED
from memguard.stale.paths.syntax import EXTENSION
