"""A scoped run finds what the subtraction of two full checks finds, whatever the cache holds.

`SEEDS=200 pytest tests/engine/test_scopes_agree.py` searches further.
"""

import os

import pytest

from tests.engine.story import Story
from tests.support import sample_size


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", sample_size(4)))))
def test_a_generated_history(repo, seed, monkeypatch):
    Story(repo, seed, monkeypatch).tell()
