"""Whether the client runs the hooks of memguard's plugin."""

import os
import shutil
from typing import Literal

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.start import Start

PluginState = Literal["not enabled", "not installed", "hooks disabled", "no program", "runs"]


def plugin_state(start: Start) -> PluginState:
    switches = client_settings.plugin_switches(file.values for file in start.settings)
    enabled = [key for key, is_on in switches.items() if is_on and key.startswith("memguard@")]
    if not enabled:
        return "not enabled"
    if not any(_has_marketplace(key.partition("@")[2]) for key in enabled):
        return "not installed"
    if start.values.get("disableAllHooks") is True:
        return "hooks disabled"
    return "runs" if shutil.which("memguard") else "no program"


def _has_marketplace(name: str) -> bool:
    """The client loads an enabled plugin from its marketplace, even without `plugin install`."""
    path = os.path.join(client_settings.home_folder(), "plugins", "known_marketplaces.json")
    marketplace = client_settings.on_disk(path).values.get(name)
    folder = marketplace.get("installLocation") if isinstance(marketplace, dict) else None
    return isinstance(folder, str) and os.path.exists(folder)
