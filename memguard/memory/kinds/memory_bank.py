"""Memory banks. No client loads one: a rule tells the model to read the whole folder."""

from memguard.basics.places import BANK_FOLDER
from memguard.memory.kinds.model import Kind

# A skill or a command of that name is the tool that keeps a bank, and not the bank.
MEMORY_BANK = Kind("memory-bank", rf"(?<!skills/)(?<!commands/){BANK_FOLDER}/.+\.md")
