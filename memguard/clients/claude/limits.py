"""The sizes at which the client cuts an index. Settings may lower them."""

from typing import NamedTuple


class Budget(NamedTuple):
    lines: int = 200
    units: int = 25_000  # UTF-16 code units
    entry: int = 200  # the length of one entry that the client asks the model to stay under
