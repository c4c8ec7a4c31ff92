"""Filters, sorts, several memories at once, and finding what is about a member."""

from red.memory.doings import bodies, choices, fill, opened


def ids(shown):
    return [int(each.split()[0][1:]) for each in shown.options()]


def filtered(shown, value):
    return shown.choose(value, nth=-1)


async def test_three_hundred_memories_are_filtered_and_sorted(world):
    await world.sync_slash()
    await fill(world, [f"{n**7:x} {n**5} {n**9:o}"[::-1] for n in range(101, 399)])
    await fill(world, ["The raid starts on Friday at 8", "On Friday the raid starts at 9"])
    await world.manage(
        "ai channel add read general",
        "memory pin 7",
        "memory set 8 expires 1d",
        "memory set 9 expires 3d",
        f"memory set 10 about {world.bob.mention}",
        f"memory set 11 audience <#{world.other.id}>",
    )
    await world.mention(world.alice, "when is the raid?", "At 8\n[used 299]")
    await world.lab.env.advance_time(2 * 86_400)
    listed = await (await world.slash(world.alice, "memory panel")).click("Browse")
    for value, first in {
        "Expired": [8],
        "Pinned": [7],
        "Likely duplicates": [300, 299],
        "Only for some channels": [11],
        "Never used": [7, 300, 298, 297, 296, 295, 294, 293, 292, 291],
        "Sort: oldest": list(range(1, 11)),
        "Sort: most used": [299, 300, *range(298, 290, -1)],
        "Sort: first to expire": [8, 9, *range(300, 292, -1)],
    }.items():
        listed = await filtered(listed, value)
        assert ids(listed) == first and value in listed.text
        assert value != "Expired" or "⌛ Expired" in listed.text
        listed = await filtered(listed, "clear")
    listed = await (await filtered(listed, "Sort: oldest")).click("›")
    assert ids(listed)[0] == 11
    listed = await (await filtered(listed, "pick")).choose(world.bob)
    assert ids(listed) == [10] and "About **bob**" in listed.text
    listed = await (await filtered(listed, "pick")).choose(world.other, nth=1)
    assert "No memory fits" in listed.text
    listed = await filtered(await filtered(listed, "clear"), "pick")
    assert ids(await listed.choose(world.other, nth=1)) == [11]


async def test_several_are_changed_deleted_and_restored_at_once(world):
    await fill(world, ["Apples", "Pears", "Plums", "Figs"])
    listed = await (await world.manage("memory")).click("Browse")
    listed = await (await listed.choose("1", "2", nth=1)).choose(world.bob)
    assert "Changed: #1, #2." in listed.text and listed.text.count("About **bob**") == 2
    listed = await (await listed.choose("all", nth=1)).choose(world.general, nth=1)
    assert listed.text.count("🔒") == 4
    chosen = await listed.choose("2", "3", "4", nth=1)
    await world.manage("memory edit 3 Damsons")
    listed = await chosen.click("Delete these")
    assert "Deleted: #2, #4." in listed.text and "#3 has changed" in listed.text
    deleted = await (await listed.click("Overview")).click("Deleted")
    assert "Restored: #4, #2." in (await deleted.choose("all", nth=1)).text

    await world.sync_slash()
    assert await choices(world, world.bob, "delete") == ["#2 Pears", "#1 Apples"]
    listed = await (await world.slash(world.bob, "memory panel")).click("Browse")
    listed = await (await listed.choose("1", "3", nth=1)).click("Delete these")
    assert "Deleted: #1." in listed.text and "Sent to review: #3." in listed.text
    listed = await (await listed.choose("2", "4", nth=1)).choose(world.carol)
    assert "Sent to review: #2, #4." in listed.text and "carol" not in listed.text
    assert await bodies(world) == ["Pears", "Damsons", "Figs"]


async def test_a_member_is_found_by_mention_or_name_and_recall_says_why(world):
    await world.sync_slash()
    await fill(world, [f"{world.bob.mention} runs the deploys", "Allergic to nuts", "Plays a bard"])
    await fill(world, [f"Locker {n} is assigned to somebody or other" for n in range(300)])
    await world.manage("memory set 2 about bob", "memory set 3 about alice")
    by_prefix = await opened(world, world.alice, f"memory search {world.bob.mention}")
    assert sorted(ids(by_prefix)) == [1, 2] and "Search: @bob" in by_prefix.text
    by_slash = await world.slash(world.alice, "memory search", words="Bob")
    assert sorted(ids(by_slash)) == [1, 2] and "mentioning **bob**: 2" in by_slash.text
    assert ids(await (await by_slash.click("Search again")).submit(words="bob deploys"))[0] == 1
    recalled = await opened(world, world.alice, "memory recall a snack for bob?")
    assert "Plays a bard\n↳ About **alice** · *about you*" in recalled.text
    assert "Allergic to nuts\n↳ About **bob** · *about a named member*" in recalled.text
