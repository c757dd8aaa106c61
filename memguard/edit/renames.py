# ruff: noqa  # MOVED
from memguard.edit.moved_links import follow_renamed_notes as follow
from memguard.edit.moved_links import is_listed_anew
from memguard.edit.moved_links import is_retirement
