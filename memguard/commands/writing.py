"""Says what a command has written, and what it has left alone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from memguard.display.quoting import printable
from memguard.display.terminal import paint, runnable

if TYPE_CHECKING:
    from memguard.edit.edits import Edit, Notice


def say_edits(edits: Iterable[Edit]) -> None:
    for edit in edits:
        for done in dict.fromkeys(edit.messages):
            print(f"{paint(printable(edit.path), 'bold')}: {done}")


def say_notices(notices: Iterable[Notice], stream: TextIO | None = None) -> None:
    for notice in notices:
        print(f"{printable(notice.path)}: {runnable(notice.message)}", file=stream)
