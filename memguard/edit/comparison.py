# ruff: noqa  # MOVED
from memguard.edit.safety import CheckedEdits
from memguard.edit.safety import Line
from memguard.edit.safety import check_edits
from memguard.edit.safety import describe_loss
from memguard.edit.safety import edit_objection
from memguard.edit.safety import evened
from memguard.edit.safety import placed_lines
