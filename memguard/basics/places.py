"""Where the clients keep their memory, from the top of a project."""

INSTRUCTION_FILES = (
    ".claude/CLAUDE.md",
    "CLAUDE.md",
    "AGENTS.md",
    "AGENTS.override.md",
    ".gemini/GEMINI.md",
    "GEMINI.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
)
RULE_FOLDER_OF = {
    "Claude Code": ".claude/rules",
    "Cursor": ".cursor/rules",
    "Copilot": ".github/instructions",
    "Windsurf": ".windsurf/rules",
    "Kiro": ".kiro/steering",
    "Cline": ".clinerules",
}
SERENA_FOLDER = ".serena/memories"
BANK_FOLDER = "memory-bank"

MARKDOWN_ENDINGS = (".md", ".mdc")
ENDINGS = (*MARKDOWN_ENDINGS, "rules")  # No memory has a name that ends otherwise.

# Without git's listing, only these places are searched: the folder may be a whole home.
USUAL_PLACES = (
    ".claude/memory",
    ".claude/agent-memory",
    ".agents/memory",
    "docs/memory",
    "memory",
    *INSTRUCTION_FILES,
    *RULE_FOLDER_OF.values(),
    SERENA_FOLDER,
    BANK_FOLDER,
)


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"
