# ruff: noqa  # MOVED
from memguard.clients.claude.stores import Loading as Wiring
from memguard.clients.claude.stores import find_loading as find_wiring
