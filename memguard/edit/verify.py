# ruff: noqa  # MOVED
from memguard.edit.safety import check_edits as verified
