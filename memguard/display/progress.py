# ruff: noqa  # MOVED
from memguard.display.terminal import step
