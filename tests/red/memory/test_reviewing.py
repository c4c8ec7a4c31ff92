"""Review in bulk, replacing a similar memory, and proposals that delete or change a field."""

from red.memory.doings import bodies, dms_to, fill, in_channel, now, opened

WORDS = ["amber", "birch", "cedar", "dune", "elm", "fern", "grove", "heath", "iris", "jade"]


async def test_sixty_proposals_are_read_whole_and_approved_in_eight_clicks(world):
    texts = [f"Fact {n}: " + f"{WORDS[n % 10]}{n} " * 30 + f"end{n}" for n in range(60)]
    for number, text in enumerate(texts):
        await world.cog.api.propose(world.lab.members[number % 3].member, text)
    screen = await (await opened(world, world.admin, "memory review")).click("Review several")
    clicks, read = 2, ""
    while "No proposal is waiting" not in screen.text and clicks < 15:
        read += screen.text
        screen, clicks = await screen.click("Approve these"), clicks + 1
    assert clicks == 8 and all(text in read for text in texts)
    assert await bodies(world) == texts


async def test_a_conflict_or_duplicate_is_named_and_stops_nothing(world):
    await world.sync_slash()
    await world.manage("memory add Deploys are on Friday")
    texts = ["edit 1 Deploys are on Monday", "add Tea at four", "add Lunch at noon", "add Be kind"]
    for text in (*texts, "add No spam", "add Free stuff"):
        await world.say(world.alice, f"!memory {text}")
    await world.cog.api.propose(world.bob.member, "*_" * 2000)
    batch = await (await world.slash(world.admin, "memory review")).click("Review several")
    assert "- Deploys are on Friday" in batch.text and "too long to show here" in batch.text
    batch = await (await batch.choose("5", "6", nth=2)).submit(note="Not facts")
    assert "Rejected: #5, #6." in batch.text
    batch = await batch.choose("4", nth=1)
    assert "Approved: #4." in batch.text and "Approve these 3" in batch.labels
    await world.manage("memory edit 1 Deploys are on Tuesday")
    await fill(world, ["tea at four"])
    done = await batch.click("Approve these")
    for words in ("Approved: #3.", "Not done: #1, #2.", "#1 has a conflict", "#3 already says"):
        assert words in done.text
    assert [each.split()[0] for each in done.options()] == ["#1", "#7"]
    assert len(await bodies(world)) == 4


async def test_review_goes_on_to_the_next_and_replaces_a_similar_memory(world):
    await world.manage("ai set reviewchannel other")
    await fill(world, ["The raid starts on Friday at 8", "Movie night is on Saturday at 7"])
    for text in ("Be kind", "No spam", "The raid starts on Friday at 9", "Tea at four"):
        await world.say(world.alice, f"!memory add {text}")
    card = await (await opened(world, world.admin, "memory review")).choose("1")
    card = await (await (await card.click("Approve")).click("Reject")).submit()
    assert "Proposal #3" in card.text and "memory #1: The raid starts on Friday at 8" in card.text
    await world.manage("memory edit 1 The raid starts on Friday at 7")
    card = await card.click("Replace #1")
    assert "has changed" in card.text and "Friday at 7" in card.text
    card = await card.click("Replace #1")
    assert "It is now memory #1" in card.text and "Proposal #4" in card.text
    assert "Review queue" in (await card.click("Skip")).text

    await world.say(world.bob, "!memory add Movie night is on Saturday at 6")
    cards = in_channel(world, world.admin, world.other)
    assert "Saturday at 7" in cards.text
    await world.manage("memory delete 2")
    assert "Saturday at 7" not in now(cards).text and "Replace #2" not in now(cards).labels
    await world.manage("memory restore 2")
    await world.say(world.carol, "!memory add Movie night is on Saturday at 5")
    cards = in_channel(world, world.admin, world.other)
    assert "It is now memory #2" in (await cards.click("Replace #2")).text
    assert await bodies(world) == [
        "The raid starts on Friday at 9",
        "Movie night is on Saturday at 5",
        "Be kind",
    ]


async def test_a_proposal_that_deletes_or_changes_a_field_says_so(world):
    await world.manage("ai set reviewchannel other")
    await fill(world, ["The shop opens at nine", "Raids need a healer"])
    await (await world.say(world.alice, "!memory")).click("Notify me")
    listed = await (await world.say(world.alice, "!memory")).click("Browse")
    asked = await (await listed.choose("1", nth=1)).click("Delete these")
    assert "Sent to review: #1." in asked.text
    await world.say(world.alice, "!memory set 2 expires 3d")
    cards = in_channel(world, world.admin, world.other)
    assert "#1: delete memory #1" in cards.text
    assert "#2: change `expires` of memory #2" in cards.text
    queue = await opened(world, world.admin, "memory review")
    assert "deletes #1" in queue.text and "changes `expires` of #2" in queue.text

    await world.manage(
        "memory edit 1 The shop opens at ten", "memory edit 2 Raids need two healers"
    )
    for id_ in "12":
        own = await (await opened(world, world.alice, "memory mine")).choose(id_)
        assert "proposal #" in (await (await own.click("Resubmit")).click("Propose it again")).text
    assert "Memory #1 is deleted" in (await world.manage("memory approve 3")).text
    await world.manage("memory approve 4")
    assert await bodies(world) == ["Raids need two healers"]
    assert "approved. (🗑️ deletes #1)" in dms_to(world, world.alice)
    assert "shop" not in in_channel(world, world.admin, world.other).text
    assert "shop" not in (await opened(world, world.alice, "memory mine")).text
