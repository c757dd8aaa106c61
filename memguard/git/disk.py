# ruff: noqa  # MOVED
from memguard.git.blobs import read_file
