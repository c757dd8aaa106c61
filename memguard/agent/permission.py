"""Judges a request for permission: the plugin approves notes, while edits are being accepted.

The client asks even then before a write under `.claude/`, or above the folder where it started.
"""

import os

from memguard.agent.call import Call
from memguard.agent.checkout import Checkout
from memguard.agent.overview import current_overview
from memguard.clients.claude import approval
from memguard.clients.claude.settings import on_disk


def is_saving_a_note(call: Call) -> bool:
    if call.text("permission_mode") != "acceptEdits" or not call.worktrees:
        return False
    typed_path = call.arguments.get("file_path")
    if call.text("tool_name") not in approval.WRITING_TOOLS or not isinstance(typed_path, str):
        return False
    # With `..` after a symlink, the client and the system could mean different files.
    if not os.path.isabs(typed_path) or ".." in typed_path:
        return False
    checkout = call.worktrees[-1]
    path = checkout.relative(call.file) or ""  # Symlinks have been followed.
    store = approval.store_of_note(path)
    if not store or store not in current_overview(checkout).stores:
        return False
    paths = approval.settings_paths(call.folder, checkout.root, _main_checkout(checkout))
    return not approval.wants_to_be_asked(map(on_disk, paths))


def _main_checkout(checkout: Checkout) -> str:
    """It is "" for a bare repository."""
    parent, name = os.path.split(checkout.common_dir)
    return parent if name == ".git" else ""
