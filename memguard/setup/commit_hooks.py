# ruff: noqa  # OBSOLETE
from memguard.setup.installed import CONFIG
from memguard.setup.installed import _LEFTHOOK_FILES as LEFTHOOK_FILES
from memguard.setup.installed import other_hook_runner as other_manager
