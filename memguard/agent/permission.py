"""Which writes the plugin approves in the user's place: notes, while edits are being accepted.

The client asks even then before a write under `.claude/`, or above the folder where it started.
"""

import json
import os

from memguard.agent.call import Call
from memguard.agent.checkout import Checkout
from memguard.agent.overview import current_overview

# A repository's settings can call any folder a store, such as the one with the client's commands.
_STORES = (".claude/memory", ".agents/memory")
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit")
# A client would obey a file of such a name, wherever it lies.
_INSTRUCTION_NAMES = ("claude", "agents", "gemini", "skill")


def is_saving_a_note(call: Call) -> bool:
    if call.text("permission_mode") != "acceptEdits" or not call.worktrees:
        return False
    typed_path = call.arguments.get("file_path")
    if call.text("tool_name") not in _WRITING_TOOLS or not isinstance(typed_path, str):
        return False
    # With `..` after a symlink, the client and the system could mean different files.
    if not os.path.isabs(typed_path) or ".." in typed_path:
        return False
    checkout = call.worktrees[-1]
    path = checkout.relative(call.file) or ""  # Symlinks have been followed.
    for store in _STORES:
        if path.startswith(f"{store}/") and _is_named_like_a_note(path.removeprefix(f"{store}/")):
            is_a_store = store in current_overview(checkout).stores
            return is_a_store and not any(map(_asks_about_edits, _settings_files(call, checkout)))
    return False


def _settings_files(call: Call, checkout: Checkout) -> list[str]:
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    main_checkout = os.path.dirname(checkout.common_dir)
    files = [os.path.join(home, "settings.json")]
    for folder in (call.folder, checkout.root, main_checkout):
        for name in ("settings.json", "settings.local.json"):
            files.append(os.path.join(folder, ".claude", name))
    return files


def _asks_about_edits(settings_file: str) -> bool:
    """An approval would overrule an `ask` rule, and the client does not say why it is asking."""
    try:
        with open(settings_file, "rb") as file:
            rules = json.load(file).get("permissions", {}).get("ask", [])
        return any(rule.startswith((*_WRITING_TOOLS, "*")) for rule in rules)
    except FileNotFoundError:
        return False
    except (OSError, ValueError, AttributeError, TypeError):
        return True  # Settings that cannot be read may have such a rule.


def _is_named_like_a_note(path_in_store: str) -> bool:
    parts = path_in_store.casefold().split("/")
    # On Windows, a colon names a hidden part of another file.
    if ":" in path_in_store or any(part.startswith(".") for part in parts):
        return False
    name = parts[-1]
    return name.endswith(".md") and name.partition(".")[0] not in _INSTRUCTION_NAMES
