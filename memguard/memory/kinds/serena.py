# ruff: noqa  # MOVED
from memguard.memory.kinds import SERENA
from memguard.memory.serena import LINK
from memguard.memory.serena import SHARED_TOPIC
from memguard.memory.serena import STOCK_MEMORY
from memguard.memory.serena import folder_of
