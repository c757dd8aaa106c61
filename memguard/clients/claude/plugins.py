# ruff: noqa  # MOVED
from memguard.clients.claude.subagents import may_change_a_plugins_agent as may_change_an_agent
