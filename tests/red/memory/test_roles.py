"""Members, reviewers and managers get one result by prefix, slash and button."""

import pytest
from lab.world import world_with
from red.memory.doings import (
    bodies,
    choices,
    file_in,
    give_role,
    in_channel,
    opened,
    take_role,
)

REFUSED = "Only managers"


async def add_rule(world, verdict, command, who):
    added = await world.manage(f'permissions addserverrule {verdict} "{command}" {who.id}')
    assert added.text == "Rule added."


@pytest.fixture
async def world(llm):
    """bob is a reviewer."""
    async with world_with(llm, cogs=["permissions"]) as world:
        await world.sync_slash()
        world.reviewers = await give_role(world, world.bob, "Reviewers")
        await add_rule(world, "allow", "memory approve", world.reviewers)
        yield world


async def test_only_managers_keep_memories(world):
    await world.manage("memory add Deploys are on Friday")
    commands = [(name, {"id": 1}) for name in ("pin", "unpin", "delete", "restore", "purge")]
    commands += [("export", {}), ("archive", {"state": "on"})]
    for name, options in commands:
        typed = f"!memory {name} {' '.join(map(str, options.values()))}"
        for who in (world.alice, world.bob):
            assert REFUSED in (await world.say(who, typed)).text
            refused = await world.slash(who, f"memory {name}", **options)
            assert REFUSED in refused.text and refused.private
        assert REFUSED not in (await world.slash(world.admin, f"memory {name}", **options)).text
    await world.manage("memory archive off")
    file = [("a.txt", b"A fact")]
    assert REFUSED in (await world.say(world.bob, "!memory import", attachments=file)).text
    for who in (world.alice, world.bob):
        card = await world.slash(who, "memory show", id=1)
        assert card.labels == ["Edit", "History", "About, audience, expiry", "Overview"]
    card = await world.slash(world.admin, "memory show", id=1)
    for label in ("Pin", "Unpin", "Delete", "Restore"):
        card = await card.click(label)
    assert "Restored memory #1" in card.text


async def test_a_members_text_waits_and_a_reviewers_applies_at_once(world):
    for who, result in ((world.alice, "Submitted"), (world.bob, "Saved"), (world.admin, "Saved")):
        panel = await world.slash(who, "memory panel")
        for shown in (
            await (await panel.click("Add")).submit(body=f"{who.name} clicked"),
            await world.say(who, f"!memory add {who.name} typed"),
            await world.slash(who, "memory add", text=f"{who.name} slashed"),
        ):
            assert result in shown.text
    assert "Submitted" in (await world.slash(world.alice, "memory edit", id=1, text="alice")).text
    assert "Updated" in (await world.slash(world.bob, "memory edit", id=2, text="bob")).text
    saved = await bodies(world)
    assert len(saved) == 6 and not any("alice" in each for each in saved)


async def test_a_reviewer_decides_in_every_way_and_a_member_in_none(world):
    await world.manage("ai set reviewchannel other")
    for number in range(1, 8):
        await world.say(world.alice, f"!memory add Fact {number}")
    cards = in_channel(world, world.carol, world.other)
    for name, options in (("review", {}), ("approve", {"id": 1}), ("reject", {"id": 1})):
        assert REFUSED in (await world.say(world.carol, f"!memory {name} 1")).text
        assert REFUSED in (await world.slash(world.carol, f"memory {name}", **options)).text
    for label in ("Approve", "Reject"):
        assert REFUSED in (await cards.click(label)).text
    assert await choices(world, world.carol, "approve") == []
    assert "Review queue" not in (await world.say(world.carol, "!memory")).labels

    bob = world.bob
    assert len(await choices(world, bob, "reject")) == 7
    labels = (await world.say(bob, "!memory")).labels
    assert "Review queue" in labels and "Deleted" not in labels
    assert "Approved" in (await world.say(bob, "!memory approve 1")).text
    assert "Approved" in (await world.slash(bob, "memory approve", id=2)).text
    assert "Rejected" in (await world.say(bob, "!memory reject 3 no")).text
    assert "Rejected" in (await world.slash(bob, "memory reject", id=4)).text
    card = await (await (await opened(world, bob, "memory review")).choose("5")).click("Approve")
    assert "Proposal #6" in card.text and "Fact 6" in card.text  # the next one opens
    assert "Approved proposal #7" in (await cards.click("Approve", by=bob)).text

    await take_role(world, bob, world.reviewers)
    assert REFUSED in (await card.click("Approve")).text
    assert await bodies(world) == ["Fact 1", "Fact 2", "Fact 5", "Fact 7"]


async def test_a_rule_against_adding_holds_at_every_door(world):
    message = await world.carol.send(world.general, "Deploys are on Friday")
    await add_rule(world, "deny", "memory add", world.alice)
    alice = world.alice
    for shown in (
        await world.say(alice, "!memory add A fact"),
        await world.slash(alice, "memory add", text="A fact"),
        await (await world.say(alice, "!memory")).click("Add"),
        await world.act(
            alice, None, lambda _: alice.context_menu(world.general, "Remember this", message)
        ),
    ):
        assert "permission rule" in shown.text


async def test_a_rule_that_allows_export_does_not_open_deleted_memories(world):
    await world.manage("memory add Kept", "memory add Hidden", "memory delete 2")
    await add_rule(world, "allow", "memory export", world.alice)
    data = file_in(await world.slash(world.alice, "memory export"))
    assert b"Kept" in data and b"Hidden" not in data


async def test_a_slash_text_that_a_rule_refuses_is_handed_back(world):
    await add_rule(world, "deny", "memory add", world.alice)
    refused = await world.slash(world.alice, "memory add", text="Careful words")
    assert "Careful words" in refused.text
