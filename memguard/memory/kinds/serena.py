"""Serena's memories. It lists their names to the model, so they have no index."""

from memguard.memory.kinds.model import Kind

FOLDER = ".serena/memories"

SERENA = Kind("serena", r"\.serena/memories/.+\.md", has_memory_links=True)
