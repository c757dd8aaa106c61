# ruff: noqa  # MOVED
from memguard.clients.claude.budget import Budget
