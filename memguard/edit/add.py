# ruff: noqa  # MOVED
from memguard.edit.index.add import KEPT_OUT
from memguard.edit.index.add import NEW_INDEX
from memguard.edit.index.add import add
from memguard.edit.index.add import entries_for
from memguard.edit.index.add import section_at_end
from memguard.edit.index.add import waiting_notes
