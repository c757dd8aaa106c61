# ruff: noqa  # MOVED
from memguard.setup.installed import script_outside_path
