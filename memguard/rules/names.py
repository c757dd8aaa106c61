"""The names of the rules, for reading the settings without importing a rule."""

import os
from functools import cache

PAGES = os.path.join(os.path.dirname(__file__), "pages")


@cache
def rule_names() -> list[str]:
    """Every rule has a page of its name."""
    return sorted(name.removesuffix(".md") for name in os.listdir(PAGES) if name.endswith(".md"))
