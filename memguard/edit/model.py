# ruff: noqa  # MOVED
from memguard.edit.edits import Declared
from memguard.edit.edits import Edit
from memguard.edit.selection import FindingsSelection
from memguard.edit.selection import NotesSelection
from memguard.edit.edits import Notice
from memguard.edit.selection import Selection
from memguard.edit.edits import combine
