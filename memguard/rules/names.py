# ruff: noqa  # MOVED
from memguard.rules.catalog import rule_names
