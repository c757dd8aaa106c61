# ruff: noqa  # MOVED
from memguard.git.clone import commits_made_since
from memguard.git.clone import last_move
