"""Getting one's data, and having it erased."""

import json

import pytest
from lab.world import world_with
from red.memory.doings import (
    DRAFT,
    allow_dms,
    bodies,
    data_folder,
    file_in,
    give_role,
    in_channel,
    make_draft,
    opened,
    take_role,
)

PRIVATE = ("plums", "telescope", "Still pending", "Was rejected")


async def leave_traces(world):
    """alice uses every part of the cog that stores something about her."""
    alice = world.alice
    await allow_dms(world)
    await world.say(world.owner, "!ai owner set embeddingmodel small")
    await world.manage("ai set reviewchannel other", "ai set embeddingmodel small")
    await world.dm(alice, "!memory add I like plums")
    await world.dm(alice, "hello")
    await make_draft(world)
    await (await world.say(alice, "!memory")).click("Notify me")
    for text in ("Was approved", "Still pending", "Was rejected"):
        await world.say(alice, f"!memory add {text}")
    await world.say(world.bob, "!memory add From bob")
    await world.manage("memory approve 1", "memory reject 3", f"memory add Ask {alice.mention}")
    role = await give_role(world, alice, "Mods", manage_guild=True)
    await world.say(alice, "!memory reject 4 Her note")
    await take_role(world, alice, role)
    await world.manage("ai set autoextract on")
    await world.mention(alice, "an open batch")
    await world.say(alice, "!memory exclude on")
    await world.say(alice, "!ai forget")


async def test_mydata_and_reds_request_give_ones_own_data_alone(world):
    await leave_traces(world)
    await world.dm(world.bob, "!memory add I like figs")
    shown = await opened(world, world.alice, "ai mydata")
    data = file_in(shown).decode()
    assert shown.private
    assert all(text in data for text in (*PRIVATE, DRAFT, "Was approved", "Her note"))
    assert "figs" not in data and "From bob" not in data
    (file,) = (await world.cog.red_get_data_for_user(user_id=world.alice.id)).values()
    assert json.load(file) == json.loads(data)


@pytest.mark.parametrize("requester", ["discord_deleted_user", "owner", "user", "user_strict"])
async def test_deletion_leaves_neither_private_text_nor_the_id(llm, tmp_path, requester):
    async with world_with(llm, tmp_path) as world:
        await world.connect()
        await leave_traces(world)
        alice = world.alice
        await world.manage("memory archive on")
        await world.say(alice, "!ai optout")
        assert all(text in data_folder(world) for text in PRIVATE)
        vectors = len(list(tmp_path.rglob("*.vectors")))

        result = await world.lab.bot.handle_data_deletion_request(
            requester=requester, user_id=alice.id
        )
        await world.say(world.bob, "and so")
        assert not result.failed_cogs
        left = data_folder(world)
        assert not [text for text in PRIVATE if text in left]
        assert left.count(str(alice.id)) == (requester != "discord_deleted_user")
        assert str(alice.user.dm_channel.id) not in left
        assert len(list(tmp_path.rglob("*.vectors"))) == vectors - 1
        cards = in_channel(world, world.admin, world.other).text
        assert "Was approved" in cards
        assert not [text for text in (*PRIVATE, str(alice.id)) if text in cards]
    async with world_with(llm, tmp_path) as world:
        assert await bodies(world) == ["Was approved", "Ask @deleted-user"]
        assert "a former member" in (await opened(world, world.admin, "memory show 1")).text
        assert "Active: 0" in (await world.dm(world.alice, "!memory")).text
        still_out = "opted out" in (await world.mention(world.alice, "hello")).text
        assert still_out == (requester != "discord_deleted_user")
