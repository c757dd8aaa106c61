"""Which writes memguard's plugin approves. The hook imports this, so it imports nothing heavy."""

import os
from collections.abc import Iterable

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.settings import LOCAL, SHARED, SettingsFile
from memguard.places import USUAL_STORES

WRITING_TOOLS = ("Write", "Edit", "MultiEdit")
# A client would obey a file of such a name, wherever it lies.
_INSTRUCTION_NAMES = ("claude", "agents", "gemini", "skill")


def store_of_note(path: str) -> str:
    """Returns the usual store in which this path names a note, or "".

    A repository's settings can call any folder a store, such as the one with the client's commands.
    """
    for store in USUAL_STORES:
        if path.startswith(f"{store}/") and _is_named_like_a_note(path.removeprefix(f"{store}/")):
            return store
    return ""


def settings_paths(starting_folder: str, checkout: str, main_checkout: str) -> list[str]:
    """Returns the settings that may ask for approval. A team's wish holds in a subfolder too."""
    paths = [client_settings.users_settings_path()]
    for folder in filter(None, (starting_folder, checkout, main_checkout)):
        paths += [os.path.join(folder, SHARED), os.path.join(folder, LOCAL)]
    return paths


def wants_to_be_asked(files: Iterable[SettingsFile]) -> bool:
    """Whether any `ask` rule may cover a write. The client does not say why it is asking."""
    for file in files:
        if file.problem:  # Settings that cannot be read may have such a rule.
            return True
        rules = client_settings.strings(file.values, "permissions", "ask")
        if any(rule.startswith((*WRITING_TOOLS, "*")) for rule in rules):
            return True
    return False


def _is_named_like_a_note(path_in_store: str) -> bool:
    parts = path_in_store.casefold().split("/")
    # On Windows, a colon names a hidden part of another file.
    if ":" in path_in_store or any(part.startswith(".") for part in parts):
        return False
    name = parts[-1]
    return name.endswith(".md") and name.partition(".")[0] not in _INSTRUCTION_NAMES
