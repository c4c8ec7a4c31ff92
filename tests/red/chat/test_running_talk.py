"""In a running talk a prompt starts as the previous one did, so that a provider can cache it."""

import re


async def says(world, numbers):
    for number in numbers:
        await world.bob.send(world.general, f"line {number}")


def talk(world):
    return re.findall(r"^#\d+ .*", world.prompt, re.MULTILINE)


def up_to_the_talks_end(world):
    return world.prompt[: world.prompt.index(talk(world)[-1])] + talk(world)[-1]


async def test_the_history_moves_in_steps_and_is_whole_after_a_pause_or_a_rush(world):
    await says(world, range(25))
    sizes, repeats, previous = [], [], "nothing"
    for number in range(7):
        await world.mention(world.lab.members[number % 3], f"question {number}", f"answer {number}")
        assert f"answer {number - 1}" in talk(world)[-1] or not number
        sizes.append(len(talk(world)))
        repeats.append(world.prompt.startswith(previous))
        previous = up_to_the_talks_end(world)
    assert sizes == [20, 14, 16, 18, 20, 14, 16]
    assert repeats == [False, False, True, True, True, False, True]

    await world.lab.env.advance_time(301)
    await world.mention(world.alice, "back again")
    assert len(talk(world)) == 20
    await says(world, range(30, 37))
    await world.mention(world.alice, "what a rush")
    assert len(talk(world)) == 20


async def test_a_talk_that_does_not_fit_moves_in_steps_too(world):
    await world.manage("ai set history 100", "ai set contextsize 1400")
    await says(world, range(105))
    repeats, previous = 0, "nothing"
    for number in range(9):
        await world.mention(world.alice, f"question {number}", f"answer {number}")
        assert "(some earlier messages are left out)" in world.prompt
        assert len(world.prompt.encode()) <= 1400 * 3 // 4 * 3
        repeats += world.prompt.startswith(previous)
        previous = up_to_the_talks_end(world)
    assert repeats >= 4


async def test_pins_go_ahead_of_the_talk_and_the_rules_stay_when_nothing_is_recalled(world):
    await world.manage("ai channel add read general", "ai set contextsize 4096")
    for topic in ("Backups", "Deploys", "Raids"):
        await world.manage(f"memory add {topic} happen on Friday. {f'{topic} matter. ' * 75}")
    await says(world, range(20))
    await world.mention(world.alice, "When are backups?")
    system = world.llm.chats[-1].json["messages"][0]
    assert "(memory 1" in world.prompt and "[used" in system["content"]
    await says(world, range(20))
    await world.mention(world.bob, "hello")
    assert "(memory" not in world.prompt and world.llm.chats[-1].json["messages"][0] == system

    await world.manage("memory add Be kind", "memory pin 4")
    await world.mention(world.alice, "When are raids?")
    order = [world.prompt.index(each) for each in ("(memory 4", "Conversation so", "(memory 3")]
    assert order == sorted(order)
    await world.manage("ai set directives off")
    await world.mention(world.alice, "When are raids?")
    assert world.prompt.index("Conversation so") < world.prompt.index("(memory 4")


async def test_what_is_taken_back_leaves_a_running_talk_at_once(world):
    facts = ("Deploys are on Friday", "Code is kumquat", "Tea at five", "Pizza tonight", "Old wiki")
    await world.manage("ai channel add read general", *(f"memory add {each}" for each in facts))
    await world.manage(f"memory set 3 about {world.carol.mention}", "memory set 4 expires 2m")
    await says(world, range(22))
    regretted, mistyped = [await world.bob.send(world.general, each) for each in ("oops", "tpyo")]
    await world.carol.send(world.general, "my own words")
    for _ in range(2):
        await world.mention(world.alice, "When do we deploy?", "On Friday.\n[used 1]")
    taken_back = (*facts[1:], "oops", "tpyo", "my own words")
    assert all(each in world.prompt for each in taken_back)

    await world.bob.delete(regretted)
    await world.bob.edit(mistyped, "typo")
    await world.say(world.carol, "!ai optout")
    await world.manage(f"memory set 2 audience {world.other.mention}", "memory delete 5")
    await world.lab.env.advance_time(150)
    await world.mention(world.alice, "When was that?", "Friday.\n[used 1]")
    assert world.prompt.index("(memory 1") < world.prompt.index("Conversation so far")
    assert [each for each in taken_back if each in world.prompt] == []
    assert "Uses: 3" in (await world.manage("memory show 1")).text
