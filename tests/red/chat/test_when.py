"""What calls the bot, and what does not."""

import discord
from lab.provider import Reply
from simcord.enums import MessageType


async def test_mentions_replies_and_its_own_role_call_it(world, stage):
    for text in ("안녕?", "?", ""):
        answer = await world.mention(world.alice, text, "hello")
        assert answer.text == "hello"
    assert (await world.say(world.bob, "and me", reply_to=answer.messages[0])).text == "ok"

    guild = world.lab.bot.get_guild(world.lab.guild.id)
    own, foreign = guild.me.top_role, world.lab.guild.create_role("Helpers", mentionable=True)
    own.tags = discord.RoleTags({"bot_id": stage.bot_id})  # simcord leaves tags out
    assert (await world.say(world.admin, f"{own.mention} hi")).text == "ok"
    assert not (await world.say(world.admin, f"{foreign.mention} hi")).messages
    assert not stage.answers(await world.bob.forward(answer.messages[0], world.general))


async def test_triggers_match_whole_words_and_korean_particles(world):
    await world.manage("ai trigger add robo, 로보")
    for text, called in {"Hey ROBO!": True, "로보야 안녕": True, "a robot": False}.items():
        assert bool((await world.say(world.alice, text)).messages) is called, text


async def test_an_always_channel_answers_people_and_nothing_else(world, stage):
    await world.manage(f"ai channel add always {world.general.mention}")
    guild, call = world.lab.guild, f"{world.lab.mention} hi"
    await guild.add_member(stage.env.create_user("rival", bot=True)).send(world.general, call)
    await guild.create_webhook(world.general).send(call)
    guild.create_system_message(world.general, MessageType.NEW_MEMBER, author=world.bob)
    for text in ("!ping", f"!pnig {call}", "@everyone meeting at 5"):
        await world.say(world.admin, text)
    await world.say(world.admin, "@everyone meeting at 5", world.other)
    await world.say(world.alice, "plain talk elsewhere", world.other)
    assert not world.llm.chats

    answer = await world.say(world.alice, "!!! plain talk")
    await world.admin.set_pinned(answer.messages[0], True)
    assert (answer.text, len(world.llm.chats)) == ("ok", 1)
    assert (await world.say(world.admin, f"@everyone {call}")).text == "ok"


async def test_a_follow_up_counts_for_that_member_inside_the_window(world, stage):
    await world.mention(world.alice, "hi")
    assert not (await world.say(world.alice, "off by default")).messages
    await world.manage("ai set followup 2m")
    await world.mention(world.alice, "hi")
    await stage.env.advance_time(60)
    assert not (await world.say(world.bob, "not mine")).messages
    assert not (await world.say(world.alice, "not here", world.other)).messages
    assert (await world.say(world.alice, "and then?")).text == "ok"
    await stage.env.advance_time(121)
    await world.say(world.alice, "too late")
    assert len(world.llm.chats) == 3


async def test_reds_gates_hold_in_silence(world, stage):
    general, alice = world.general.mention, world.alice.id
    for shut, reopen in (
        ("command disablecog AIMemory", "command enablecog AIMemory"),
        (f"ignore channel {general}", f"unignore channel {general}"),
        ("ignore server", "unignore server"),
        (f"blocklist add {alice}", "blocklist clear"),
        (f"localblocklist add {alice}", "localblocklist clear"),
        (f"allowlist add {world.bob.id}", "allowlist clear"),
    ):
        await world.say(world.owner, f"!{shut}", expect=1)
        assert not (await world.mention(world.alice, "hi")).messages, shut
        if "disablecog" not in shut:  # there Red itself says that the command is disabled
            assert not (await world.say(world.alice, "!ai ask hi")).messages, shut
        assert not world.llm.chats, shut
        await world.say(world.owner, f"!{reopen}", expect=1)
        assert (await world.mention(world.alice, "hi")).text == "ok", reopen
        world.llm.requests.clear()


async def test_roles_limit_who_may_call(world, stage):
    role = world.lab.guild.create_role("Regulars")
    dora = stage.member("dora", roles=[role])
    await world.manage(f"ai set roles {role.id}")
    assert not (await world.mention(world.alice, "hi")).messages
    assert "Only certain roles" in (await world.say(world.alice, "!ai ask hi")).text
    assert "`!ai set roles`" in await stage.why(world.alice)
    assert not world.llm.chats
    assert (await world.mention(dora, "hi")).text == "ok"


async def test_a_mention_outside_the_chat_list_gets_one_pointer(world, stage):
    staff = world.lab.guild.create_text_channel("staff")
    stage.deny(staff, "view_channel", to=world.alice)
    await world.manage(
        f"ai channel add chat {world.other.mention}",
        f"ai channel add chat {staff.mention}",
        "ai trigger add robo",
    )
    assert not (await world.say(world.alice, "robo?")).messages
    pointer = (await world.mention(world.alice, "hi")).text
    assert world.other.mention in pointer and staff.mention not in pointer
    assert not (await world.mention(world.alice, "hi!")).messages
    await stage.env.advance_time(61)
    assert (await world.mention(world.alice, "hi")).text == pointer
    assert "`!ai channel add chat`" in await stage.why(world.alice)
    assert not world.llm.chats


async def test_dms_wait_for_the_owner_and_have_their_own_cap(world, stage):
    assert not (await world.dm(world.alice, "hello")).messages
    assert "DMs are off" in (await world.dm(world.alice, "!ai ask hello")).text
    assert "ai owner set dms on" in (await world.dm(world.alice, "!ai why")).text
    for command in (f"endpoint {world.llm.url} owners-model", "set dms on", "set dmcalls 3"):
        await world.say(world.owner, f"!ai owner {command}", expect=1)
    await world.manage("ai persona set A pirate.", "memory add The server's secret")
    await world.dm(world.alice, "!memory add My cat is Nabi")
    world.llm.requests.clear()

    async def dm(who, text):
        sent = await who.send_dm(text)
        await stage.env.advance_time(31)  # past the default cooldown
        return [message.content for message in world.lab.sent_after(sent.id)]

    world.llm.script(Reply("Nabi"))
    assert await dm(world.alice, "my cat?") == ["Nabi"]
    assert world.llm.chats[-1].json["model"] == "owners-model"
    assert "My cat is Nabi" in world.prompt
    assert "secret" not in world.prompt and "pirate" not in world.prompt
    await dm(world.alice, "again")
    assert "my cat?" in world.prompt
    await world.dm(world.alice, "!ai forget")
    await dm(world.alice, "anew")
    assert "Conversation so far" not in world.prompt
    assert "daily cap" in (await dm(world.alice, "a fourth"))[0]
    assert await dm(world.bob, "hi") == ["ok"]
    assert "Nabi" not in world.prompt


async def test_links_announcements_and_replies_to_others_are_no_calls(world):
    await world.manage('ai trigger add "ai"', "ai set followup 1m", "ai channel add always other")
    await world.say(world.bob, "see https://example.ai/page")
    await world.say(world.bob, "@everyone meeting at 5", world.other)
    assert world.llm.chats == []
    assert (await world.say(world.alice, "hey AI")).text == "ok"
    await world.say(world.alice, "sure", reply_to=await world.bob.send(world.general, "lunch?"))
    assert len(world.llm.chats) == 1
