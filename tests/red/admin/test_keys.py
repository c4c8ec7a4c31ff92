"""A key goes to the host that its form names, and a failed or slow test loses nothing."""

import asyncio

from lab.provider import MODELS, FakeProvider, Reply
from lab.world import world_with


def keys_seen(provider):
    return {request.headers.get("Authorization") for request in provider.requests}


async def wizard(world, who, url, key):
    return await (await (await world.say(who, "!ai setup")).choose("other")).submit(
        url=url, key=key
    )


async def key_form(world, who, provider, label="Enter key"):
    form = await (await world.say(who, "!ai key")).click(label)
    assert form.form["key"]["label"].endswith(f":{provider.port}")
    return form


async def test_after_a_wrong_key_in_the_wizard_the_next_key_goes_there(world, llm, second, lock):
    lock(second, "right")
    second.script(Reply(status=401), path=MODELS)
    assert "ai key" in (await wizard(world, world.owner, second.url, "wrong")).text
    picker = await (await key_form(world, world.owner, second)).submit(key="wrong too")
    assert "refused the key" in (await picker.choose("second-model")).text
    done = await (await key_form(world, world.owner, second)).submit(key="right")
    assert "Connected to `second-model`" in done.text and not llm.requests


async def test_each_manager_has_their_own_endpoint_and_doubt_is_a_question(
    world, llm, second, lock, loopback_is_public
):
    async with FakeProvider("third-model") as third:
        lock(second, "for-second")
        lock(third, "for-third")
        await world.manage(f"ai endpoint {second.url} second-model")
        asked = await world.say(world.owner, "!ai key")
        assert llm.url in asked.text and second.url in asked.text and len(asked.labels) == 2

        await world.say(world.owner, f"!ai endpoint {third.url} third-model")
        await (await key_form(world, world.owner, third)).submit(key="for-third")
        await (await key_form(world, world.admin, second)).submit(key="for-second")
        assert keys_seen(second) == {None, "Bearer for-second"}
        assert keys_seen(third) == {None, "Bearer for-third"} and not llm.requests

        label = f"Enter key for 127.0.0.1:{third.port}"
        for group in ("ai spontaneous", "ai owner"):
            await world.say(world.owner, f"!{group} endpoint {third.url} third-model")
            await (await key_form(world, world.owner, third, label)).submit(key="for-third")
            assert "with a key" in (await world.say(world.owner, f"!{group} endpoint")).text
        third.respond = lambda request: Reply(status=500)
        await world.manage(f"ai endpoint {third.url} third-model")
        await key_form(world, world.admin, third, label)
        assert "Bearer for-third" not in keys_seen(second)


async def test_a_long_host_keeps_its_end_in_the_form(fresh, llm, names_are_loopback):
    llm.default = Reply(status=401)
    host = f"api.openai.com.{'x' * 40}.lab.example:{llm.port}"
    offered = await fresh.say(fresh.owner, f"!ai endpoint http://{host}/v1 m")
    label = (await offered.click("Enter key")).form["key"]["label"]
    assert label.endswith(f"lab.example:{llm.port}")


async def test_try_again_keeps_what_was_typed_for_the_same_host_alone(fresh, llm, second, lock):
    llm.script(*[Reply(status=400)] * 2, path=MODELS)
    failed = await wizard(fresh, fresh.owner, llm.url, "first")
    await (await failed.click("Try again")).submit(url=second.url)
    assert keys_seen(second) == {None}
    failed = await wizard(fresh, fresh.owner, llm.url, "first")
    picker = await (await failed.click("Try again")).submit()
    assert keys_seen(llm) == {"Bearer first"}

    llm.script(*[Reply(status=400)] * 2)  # as a stream, and then whole
    failed = await picker.choose("lab-model")
    lock(llm, "second")
    refused = await failed.click("Try again")
    assert "refused the key" in refused.text
    done = await (await refused.click("Try again")).submit(key="second")
    assert "Connected to `lab-model`" in done.text and "Setup 3 of 6" in done.text


async def test_a_slow_test_shows_a_sign_of_life_until_it_ends(llm):
    async with world_with(llm, realtime=True, settle_timeout=20) as world:
        lab = world.lab

        def showing(text):
            return sum(text in each.content for each in lab.sent_after(0))

        async def slowly(start, nth):
            release = asyncio.Event()
            llm.script(Reply("Paris.", hold=release))
            await start
            await lab.until(lambda: showing("Testing…"))
            release.set()
            await lab.until(lambda: showing("Connected") == nth and not showing("Testing…"))

        await slowly(world.say(world.owner, f"!ai endpoint {llm.url} lab-model"), 1)
        first = await world.say(world.owner, "!ai setup", expect=1)
        picker = await (await first.choose("other")).submit(url=llm.url)
        await lab.until(lambda: "Setup 2" in lab.sent_after(0)[-1].embeds[0].title)
        picker.messages = lab.sent_after(0)[-1:]
        await slowly(picker.choose("lab-model"), 2)
