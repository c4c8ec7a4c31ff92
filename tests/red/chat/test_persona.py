"""What the model is told about who it is, and about how much it sees."""

FLINT = "You are Captain Flint, a long-winded pirate"


def system(world):
    return world.llm.chats[-1].json["messages"][0]["content"]


async def test_a_persona_decides_the_name_and_the_style(world, stage):
    name = stage.lab.bot.user.name
    await world.mention(world.alice, "hi")
    assert system(world).startswith(f"You are {name}, ") and "persona" not in system(world)
    assert "You see only the latest messages" in system(world) and "`!ai catchup`" in system(world)

    await world.manage(f"ai persona set {FLINT} {{name}}")
    await world.mention(world.alice, "who are you?")
    first = system(world)
    assert f"You are {name}" not in first and f"Your persona:\n{FLINT} {{name}}\n" in first
    assert first.index("Only where it leaves them open") < first.index("natural, brief")

    # A name is a prefix only as the conversation shows it. Otherwise it may be a part of the text.
    for written, posted in (
        (f"{name}: Arr.", "Arr."),
        ("#9 Captain Flint (you): Arr.", "Arr."),
        ("Captain Flint: a name to fear.", "Captain Flint: a name to fear."),
    ):
        assert (await world.mention(world.bob, "go on", written)).text == posted
        assert system(world) == first


async def test_passages_leave_the_start_of_the_prompt_alone(world):
    await world.manage(f"ai persona set {FLINT}", "ai channel add read")
    await world.mention(world.alice, "hi")
    start = "".join(system(world).partition(FLINT)[:2])
    file = ("maps.md", b"# Maps\n\nThe treasure is under the palm.")
    await world.say(world.admin, "!memory source add", attachments=[file], expect=1)
    await world.mention(world.alice, "where is the treasure?")
    assert "Passages are quoted" in system(world) and system(world).startswith(start)
