"""Memory banks. No client loads one: a rule tells the model to read the whole folder."""

from memguard.memory.kinds.model import Kind
from memguard.places import BANK_FOLDER

# A skill or a command of that name is the tool that keeps a bank, and not the bank.
MEMORY_BANK = Kind("memory-bank", rf"(?<!skills/)(?<!commands/){BANK_FOLDER}/.+\.md")
