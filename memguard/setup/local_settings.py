# ruff: noqa  # MOVED
from memguard.setup.client_settings import allow_rule
