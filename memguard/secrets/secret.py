"""A credential that was found in a text."""

from typing import NamedTuple


class Secret(NamedTuple):
    """Characters `start` to `end` of a text. The first `shown` only say what kind it is."""

    start: int
    end: int
    kind: str  # such as "a GitHub token"
    shown: int = 0
    is_sure: bool = True  # False where it may as well be a sample, a term or a public value
