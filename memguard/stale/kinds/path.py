# ruff: noqa  # MOVED
from memguard.stale.paths import PATHS
