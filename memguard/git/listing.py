# ruff: noqa  # MOVED
from memguard.git.snapshot import at_commit
from memguard.git.snapshot import outside_git
from memguard.git.snapshot import staged
from memguard.git.snapshot import work_tree
