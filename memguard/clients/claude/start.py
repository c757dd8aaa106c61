# ruff: noqa  # MOVED
from memguard.clients.claude.settings import settings_for
from memguard.clients.claude.settings import shares_local_settings
