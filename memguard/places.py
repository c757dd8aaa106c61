"""Where stores and the memory of tools are, from the repository root.

Each client's own files are named in its module in `clients/`.
"""

DEFAULT_STORE = ".claude/memory"
# What `init --everywhere` sets up: the store, and a symlink to its index.
EVERYWHERE_STORE = ".agents/memory"
INDEX_LINK = ".claude/CLAUDE.md"
USUAL_STORES = (DEFAULT_STORE, EVERYWHERE_STORE)
SUBAGENT_STORES = ".claude/agent-memory"  # It holds one store for each subagent.
SERENA_FOLDER = ".serena/memories"
BANK_FOLDER = "memory-bank"
# Ruler and rulesync generate the clients' files from the Markdown in these.
RULER_FOLDER = ".ruler"
RULESYNC_FOLDER = ".rulesync/rules"
MEMORY_FOLDERS = (
    *USUAL_STORES,
    SUBAGENT_STORES,
    "docs/memory",
    "memory",
    SERENA_FOLDER,
    BANK_FOLDER,
)

MEMORY_HEADING = "## Memory"  # Of the section that `init` adds to an instruction file.
RECORDS = ".memguard/verified/"  # What `verify --confirm` has recorded.

MARKDOWN_ENDINGS = (".md", ".mdc")
ENDINGS = (*MARKDOWN_ENDINGS, "rules")  # No memory has a name that ends otherwise.


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"
