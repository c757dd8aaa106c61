# ruff: noqa  # MOVED
from memguard.setup.instructions import has_own_file_for_link
from memguard.setup.instructions import is_everywhere as is_wired
