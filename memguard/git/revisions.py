# ruff: noqa  # MOVED
from memguard.git.history import Revision
from memguard.git.history import Revisions
from memguard.git.history import read_revisions
