# ruff: noqa  # MOVED
from memguard.setup.agent_hook import EVENTS
