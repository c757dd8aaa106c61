# ruff: noqa  # MOVED
from memguard.stale.paths.lookup import Reference
from memguard.stale.paths.lookup import find_gone
from memguard.stale.paths.lookup import find_lookalike
from memguard.stale.paths.lookup import find_present
from memguard.stale.paths.lookup import is_in_submodule
from memguard.stale.paths.lookup import look_up
from memguard.stale.paths.lookup import without_exempt
