"""Servers, DMs and archiving."""

import discord
from red.memory.doings import (
    DRAFT,
    FACT,
    allow_dms,
    bodies,
    file_in,
    found,
    make_draft,
    opened,
    upload,
)


async def test_nothing_crosses_between_servers_and_dms(world):
    await allow_dms(world)
    second = world.lab.env.create_guild("Second")
    hall = second.create_text_channel("hall")
    role = second.create_role("Mods", permissions=discord.Permissions(manage_guild=True))
    alice = second.add_member(world.alice.user, roles=[role])
    await world.say(world.owner, f"!ai owner set servers {second.id}")
    await world.say(alice, "!ai channel add read hall", hall)
    await world.manage("ai channel add read general")
    for shown in (
        await world.manage("memory add We like apples"),
        await world.say(alice, "!memory add We like pears", hall),
        await world.dm(world.alice, "!memory add I like plums"),
        await world.dm(world.bob, "!memory add I like figs"),
    ):
        assert "Saved as memory #1" in shown.text

    def fruit():
        return [each for each in ("apples", "pears", "plums", "figs") if each in world.prompt]

    await world.mention(world.alice, "what fruit?")
    assert fruit() == ["apples"]
    await world.mention(alice, "what fruit?", where=hall)
    assert fruit() == ["pears"]
    await world.dm(world.alice, "what fruit?")
    assert fruit() == ["plums"]
    assert "Only managers" in (await world.say(world.alice, "!memory delete 1")).text


async def test_a_dm_has_its_own_extraction(world):
    await allow_dms(world)
    await world.dm(world.alice, "!ai set autoextract on")
    await world.dm(world.alice, FACT)
    world.llm.script(found(DRAFT))
    await world.lab.env.advance_time(301)
    assert "autoextract): off" in (await world.dm(world.bob, "!memory")).text
    assert "no drafts" in (await opened(world, world.alice, "memory drafts")).text
    drafts = await world.dm(world.alice, "!memory drafts")
    assert "Saved as memory #1" in (await (await drafts.choose(DRAFT)).click("Confirm")).text
    assert await bodies(world) == []


async def test_with_dms_off_what_was_stored_is_read_and_exported(world):
    await allow_dms(world)
    await world.dm(world.alice, "!memory add I like plums")
    await world.say(world.owner, "!ai owner set dms off")
    for command in ("add More", "add", "edit 1 Other", "pin 1", "extract"):
        assert "DMs are off" in (await world.dm(world.alice, f"!memory {command}")).text
    assert "DMs are off" in (await world.dm(world.alice, "!memory")).text
    card = await world.dm(world.alice, "!memory show 1")
    assert "plums" in card.text and "Edit" not in card.labels
    assert b"plums" in file_in(await world.dm(world.alice, "!memory export"))
    assert "Deleted" in (await card.click("Delete")).text


async def test_an_archived_workspace_is_only_read_exported_and_erased(world):
    await world.manage("ai channel add read general", "memory add We like apples")
    await world.say(world.alice, "!memory add We like pears")
    await make_draft(world)
    form = await (await world.manage("memory add")).click("Add")
    await world.manage("memory archive on")
    refused = await form.submit(body="Typed too late")
    assert "archived" in refused.text and "Typed too late" in refused.text
    for command in "add", "add X", "edit 1", "pin 1", "delete 1", "approve 1", "extract":
        assert "archived" in (await world.manage(f"memory {command}")).text
    assert "archived" in (await upload(world, "a.txt", "A fact")).text
    assert "archived" in (await world.manage("memory recall apples")).text
    assert (await world.manage("memory show 1")).labels == ["History", "Purge", "Overview"]
    assert await bodies(world) == ["We like apples"]
    await world.mention(world.bob, "what fruit?")
    assert "apples" not in world.prompt
    draft = await (await opened(world, world.alice, "memory drafts")).choose(DRAFT)
    assert "for good" in (await draft.click("Delete for good")).text

    await world.manage("memory archive off")
    await world.mention(world.bob, "what fruit?")
    assert "apples" in world.prompt
