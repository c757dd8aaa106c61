"""The sizes at which the client cuts an index. Settings may lower them."""

from typing import NamedTuple


class Budget(NamedTuple):
    lines: int = 200
    units: int = 25_000  # In UTF-16 code units.
    entry: int = 200  # The client asks the model to keep each entry shorter than this.
