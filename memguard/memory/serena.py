"""How Serena's memories link each other."""

from memguard.places import SERENA_FOLDER
from memguard.text import regex

# The look behind leaves out such an address as `jdbc:h2:mem:test`.
LINK = regex(r"(?<![\w:/.-])mem:(?P<name>[\w-]++(?>(?:[./][\w-]++)*))(?![/*<{])")
SHARED_TOPIC = "global/"  # These memories are in someone's home folder.
# Serena writes this memory itself. It tells how to link, and names memories that need not exist.
STOCK_MEMORY = f"{SERENA_FOLDER}/memory_maintenance.md"


def folder_of(path: str) -> str:
    """Returns the folder from which the memory at this path names other memories."""
    above, folder, _ = path.partition(SERENA_FOLDER)
    return above + folder
