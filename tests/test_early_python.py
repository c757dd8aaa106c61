"""memguard gives the same results on the first releases of Python 3.11, such as Debian 12's."""

import re

from tests.support import PROJECT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2 keeps the text of a repeat that failed halfway. Write `(?>(?:…)*)` instead."""
    places = []
    for file in sorted((PROJECT / "memguard").rglob("*")):
        if file.suffix in (".py", ".toml"):
            for match in POSSESSIVE_GROUP.finditer(file.read_text(encoding="utf-8")):
                places.append(f"{file.name}: {match[0]}")
    assert places == []
