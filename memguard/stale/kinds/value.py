# ruff: noqa  # MOVED
from memguard.stale.values import VALUES
