"""Where the clients keep their memory, from the top of a project."""

DEFAULT_STORE = ".claude/memory"
# What `init --everywhere` sets up: the store, and a symlink to its index.
EVERYWHERE_STORE = ".agents/memory"
INDEX_LINK = ".claude/CLAUDE.md"
USUAL_STORES = (DEFAULT_STORE, EVERYWHERE_STORE)
SUBAGENT_STORES = ".claude/agent-memory"  # It holds one store for each subagent.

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
    *USUAL_STORES,
    SUBAGENT_STORES,
    "docs/memory",
    "memory",
    *INSTRUCTION_FILES,
    *RULE_FOLDER_OF.values(),
    SERENA_FOLDER,
    BANK_FOLDER,
)


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"
