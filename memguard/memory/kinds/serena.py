"""Serena's memories. It lists their names to the model, so they have no index."""

import re

from memguard.memory.kinds.model import Kind
from memguard.places import SERENA_FOLDER

SERENA = Kind("serena", rf"{re.escape(SERENA_FOLDER)}/.+\.md", has_memory_links=True)

# The look behind leaves out such an address as `jdbc:h2:mem:test`.
LINK = re.compile(r"(?<![\w:/.-])mem:(?P<name>[\w-]++(?>(?:[./][\w-]++)*))(?![/*<{])")
SHARED_TOPIC = "global/"  # These memories are in someone's home folder.
# Serena writes this memory itself. It tells how to link, and names memories that need not exist.
STOCK_MEMORY = f"{SERENA_FOLDER}/memory_maintenance.md"


def folder_of(path: str) -> str:
    """The folder from which the memory at this path names other memories."""
    above, folder, _ = path.partition(SERENA_FOLDER)
    return above + folder
