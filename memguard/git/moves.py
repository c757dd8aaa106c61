# ruff: noqa  # MOVED
from memguard.git.renames import Move
from memguard.git.renames import RenameOrDeletion
from memguard.git.renames import follow_moves
