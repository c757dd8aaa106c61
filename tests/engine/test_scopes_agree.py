"""A scoped run finds what the subtraction of two full checks finds, whatever the cache holds.

`SEEDS=200 pytest tests/engine/test_scopes_agree.py` searches further.
"""

import os

import pytest

from tests.engine.story import Story


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "4"))))
def test_a_generated_history(repo, seed, monkeypatch):
    Story(repo, seed, monkeypatch).tell()
