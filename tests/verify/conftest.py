import pytest

from tests.verify.shop import verified


@pytest.fixture
def shop(wired):
    return verified(wired)
