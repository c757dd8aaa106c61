import os

import pytest

from tests.support import store

collect_ignore = ["test_keys.py", "test_screen.py", "test_editor.py"] if os.name == "nt" else []

SOURCE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(20))


@pytest.fixture
def review():
    """Starts `memguard review` in a pseudo-terminal, and waits for its first screen."""
    from tests.terminal import Terminal

    started = []

    def start(repo, *args, **options):
        started.append(Terminal(repo.root, "review", *args, **options))
        return started[-1].wait_for("quit")

    yield start
    for terminal in started:
        terminal.process.close(force=True)


@pytest.fixture
def bakery(wired):
    """Two notes name a file that one commit deleted."""
    notes = store(oven="Heat is set in `src/heat.py`.\n", tray="Trays warm in `src/heat.py`.\n")
    wired.commit(notes | {"src/heat.py": "heat = 1\n", "src/mix.py": SOURCE})
    wired.commit({"src/heat.py": None}, "Drop the heater", date="2031-03-01T12:00:00Z")
    return wired
