# ruff: noqa  # MOVED
from memguard.stale.paths.rewriting import Rewrite
from memguard.stale.paths.rewriting import plan_rewrites
