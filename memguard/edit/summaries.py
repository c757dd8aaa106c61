# ruff: noqa  # MOVED
from memguard.edit.index.summaries import NO_ROOM
from memguard.edit.index.summaries import refresh
from memguard.edit.index.summaries import start_of_entry
