# ruff: noqa  # MOVED
from memguard.stale.notes_about import names_in
from memguard.stale.notes_about import touched_words
