"""Shows on a terminal what a long run is doing. A short one shows nothing."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator

_PATIENCE = 2  # seconds
_START = time.monotonic()
_steps: list[str] = []


@contextlib.contextmanager
def step(doing: str) -> Iterator[None]:
    """Steps may nest. The line is wiped when the outermost ends, before anything is printed."""
    _steps.append(doing)
    done, painter = threading.Event(), None
    if len(_steps) == 1 and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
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
        if (seconds := time.monotonic() - _START) >= _PATIENCE:
            print(
                f"\r\x1b[Kmemguard: {_steps[-1]} ({seconds:.0f} s)",
                end="",
                file=sys.stderr,
                flush=True,
            )
            is_shown = True
    if is_shown:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
