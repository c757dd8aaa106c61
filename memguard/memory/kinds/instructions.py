"""Instruction files and rule files, which a client loads by their names."""

from memguard.memory.kinds.model import Kind

_FILES = (
    r"(?:\.claude/)?CLAUDE\.md",
    r"AGENTS(?:\.override)?\.md",
    r"(?:\.gemini/)?GEMINI\.md",
    r"\.(?:cursor|windsurf|cline)rules",
    r"\.github/copilot-instructions\.md",
)
_RULE_FOLDERS = (
    r"\.claude/rules",
    r"\.cursor/rules",
    r"\.github/instructions",
    r"\.windsurf/rules",
    r"\.kiro/steering",
    r"\.clinerules",
)
# A file with the wrong one of the two extensions counts, so that `rule-not-loaded` can say so.
_RULE_FILES = [rf"{folder}/.+\.mdc?" for folder in _RULE_FOLDERS]

INSTRUCTIONS = Kind("instructions", "|".join([*_FILES, *_RULE_FILES]), has_imports=True)
