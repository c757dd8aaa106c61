# ruff: noqa  # MOVED
from memguard.agent.server import Memory
