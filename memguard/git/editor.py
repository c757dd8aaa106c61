# ruff: noqa  # MOVED
from memguard.git.clone import editor_command
from memguard.git.clone import run_editor
