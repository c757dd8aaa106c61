"""Shows on a terminal what a long run is doing. A short one shows nothing."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

from memguard.display.terminal import takes_escape_codes

_PATIENCE = 2  # seconds
_START = time.monotonic()
_steps: list[str] = []


@contextlib.contextmanager
def step(doing: str) -> Iterator[None]:
    """Steps may nest. The line is wiped when the outermost ends, before anything is printed."""
    _steps.append(doing)
    done = threading.Event()
    painter = None
    is_outermost = len(_steps) == 1
    if is_outermost and takes_escape_codes(sys.stderr):
        painter = threading.Thread(target=_paint, args=(done,))
        painter.start()
    try:
        yield
    finally:
        done.set()
        if painter:
            painter.join()
        _steps.pop()


def _paint(done: threading.Event) -> None:
    is_shown = False
    while not done.wait(0.2):
        seconds = time.monotonic() - _START
        if seconds >= _PATIENCE:
            _replace_line(f"memguard: {_steps[-1]} ({seconds:.0f} s)")
            is_shown = True
    if is_shown:
        _replace_line("")


def _replace_line(text: str) -> None:
    print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
