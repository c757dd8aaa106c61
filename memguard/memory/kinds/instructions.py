"""Instruction files and rule files, which a client loads by their names."""

import re

from memguard.memory.kinds.model import Kind
from memguard.places import INSTRUCTION_FILES, RULE_FOLDER_OF

_FILES = [re.escape(path) for path in INSTRUCTION_FILES]
# A file with the wrong one of the two extensions counts, so that `rule-not-loaded` can say so.
_RULE_FILES = [rf"{re.escape(folder)}/.+\.mdc?" for folder in RULE_FOLDER_OF.values()]

INSTRUCTIONS = Kind("instructions", "|".join([*_FILES, *_RULE_FILES]), has_imports=True)
