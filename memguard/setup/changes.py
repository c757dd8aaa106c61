# ruff: noqa  # MOVED
from memguard.setup.plan import SetupPlan as Changes
