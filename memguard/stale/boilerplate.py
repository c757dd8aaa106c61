# ruff: noqa  # MOVED
from memguard.stale.paths.successors import is_a_stock_name
