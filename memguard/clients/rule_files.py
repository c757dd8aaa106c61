# ruff: noqa  # MOVED
from memguard.clients.catalog import is_skipped_rule as is_passed_over
from memguard.clients.catalog import limiting_globs
