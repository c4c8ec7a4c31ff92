"""The main path by text commands alone, on dpytest."""

from __future__ import annotations

from collections.abc import AsyncIterator
from pathlib import Path

import pytest
from lab.provider import FakeProvider, Reply
from text.text_lab import TextLab, text_lab


@pytest.fixture
async def provider() -> AsyncIterator[FakeProvider]:
    async with FakeProvider() as provider:
        yield provider


@pytest.fixture
async def red(tmp_path: Path) -> AsyncIterator[TextLab]:
    async with text_lab(tmp_path) as lab:
        yield lab


@pytest.fixture
async def connected(red: TextLab, provider: FakeProvider) -> TextLab:
    await red.say(red.owner, red.general, f"!ai endpoint {provider.url} {provider.model}")
    provider.requests.clear()
    return red


def last_prompt(provider: FakeProvider) -> str:
    return str(provider.chats[-1].json["messages"])


async def test_endpoint_tests_the_model_and_names_it(red: TextLab, provider: FakeProvider) -> None:
    said = await red.say(red.owner, red.general, f"!ai endpoint {provider.url} {provider.model}")
    assert provider.model in said
    assert provider.chats[0].json["model"] == provider.model


async def test_a_mention_is_answered(connected: TextLab, provider: FakeProvider) -> None:
    red = connected
    provider.script(Reply("Hello, Alice."))
    assert await red.say(red.member, red.general, f"{red.mention} good morning") == "Hello, Alice."
    assert "good morning" in last_prompt(provider)


async def test_a_setting_is_changed_shown_and_used(
    connected: TextLab, provider: FakeProvider
) -> None:
    red = connected
    await red.say(red.owner, red.general, "!ai set maxtokens 321")
    assert "321" in await red.say(red.owner, red.general, "!ai set maxtokens")
    await red.say(red.member, red.general, f"{red.mention} hello")
    assert provider.chats[-1].json["max_tokens"] == 321


async def test_a_member_is_refused_and_told_who_may(red: TextLab) -> None:
    assert "Manage Server" in await red.say(red.member, red.general, "!ai set maxtokens 321")
    assert "321" not in await red.say(red.owner, red.general, "!ai set maxtokens")


async def test_a_memory_is_recalled_only_in_read_channels(
    connected: TextLab, provider: FakeProvider
) -> None:
    red = connected
    await red.say(red.owner, red.general, f"!ai channel add read {red.general.mention}")
    await red.say(red.owner, red.other, "!memory add Reports use Seoul time")
    question = f"{red.mention} which time zone do reports use?"

    await red.say(red.member, red.general, question)
    assert "Reports use Seoul time" in last_prompt(provider)

    await red.say(red.owner, red.general, f"!ai channel remove read {red.general.mention}")
    await red.say(red.owner, red.general, question)
    assert len(provider.chats) == 2
    assert "Seoul" not in last_prompt(provider)


async def test_ordinary_talk_is_not_answered_but_is_context(
    connected: TextLab, provider: FakeProvider
) -> None:
    red = connected
    provider.script(Reply("At noon."), Reply("One answer too many."))
    await red.post(red.member, red.general, "Lunch is at noon.")

    # A channel's replies come in order, so an answer to the first message would come first.
    assert await red.say(red.owner, red.general, f"{red.mention} when is lunch?") == "At noon."
    assert len(provider.chats) == 1
    assert "Lunch is at noon." in last_prompt(provider)
    assert "when is lunch?" in last_prompt(provider)
