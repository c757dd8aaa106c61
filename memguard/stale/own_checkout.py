# ruff: noqa  # MOVED
from memguard.stale.paths.lookup import is_the_repositorys_name
