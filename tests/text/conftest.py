import pytest

from aimemory import storage


@pytest.fixture(autouse=True)
def _writable_afterwards():
    """These tests unload the very modules that the unit tests import."""
    yield
    storage.allow()
