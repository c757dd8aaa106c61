# ruff: noqa  # MOVED
from memguard.setup.instructions import instruct
from memguard.setup.instructions import instruction_file
