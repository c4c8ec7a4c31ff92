import pytest
from lab.provider import FakeProvider
from lab.world import world_with


@pytest.fixture
async def llm():
    async with FakeProvider() as provider:
        yield provider


@pytest.fixture
async def fresh(llm):
    """The cog as just loaded."""
    async with world_with(llm) as world:
        yield world


@pytest.fixture
async def world(fresh):
    """The cog connected to the scripted model, with no cooldown."""
    await fresh.connect()
    return fresh
