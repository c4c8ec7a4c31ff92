"""Getting into the web panel, and being put out again."""

import json
import logging
import re
from types import SimpleNamespace

import jinja2
from lab.web import Browser, link_for, sign_in, switch_on
from red.memory.doings import file_in, opened, seen_by
from red.memory.planting import private_channel
from simcord.backend.models.channel import Overwrite
from yarl import URL


async def test_a_link_is_private_and_signs_in_once(fresh, caplog):
    world = fresh
    caplog.set_level(logging.DEBUG)
    assert "`!ai owner set webport 8470`" in (await world.say(world.alice, "!ai web")).text
    await switch_on(world)
    asked = await world.say(world.alice, "!ai web")
    assert "token" not in (await asked.click("Open", by=world.bob)).text
    link = await link_for(world, world.alice)
    assert "token" not in seen_by(world, world.bob)

    browser = Browser(link.parent)
    assert (await browser.get("/")).status == 401
    assert "로그인" in (await browser.get("/", headers={"Accept-Language": "ko-KR,ko"})).text
    for _preview in range(2):
        door = await browser.get(link)
    assert "This link is for alice" in door.text and len(list(door.root.all("button"))) == 1
    assert door.headers["Referrer-Policy"] == "no-referrer" and "Set-Cookie" not in door.headers

    form = {"token": link.query["token"]}
    forged = await browser.post("/signin", form, headers={"Sec-Fetch-Site": "cross-site"})
    assert forged.status == 403
    cookie = (await browser.post("/signin", form, allow_redirects=False)).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    home = await browser.get("/")
    assert "what your commands can in #general" in home.text
    assert home.headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in home.headers["Content-Security-Policy"]
    assert "has been used" in (await Browser(link.parent).post("/signin", form)).text
    assert "still signed in" in (await browser.get(link)).text

    pair = cookie.partition(";")[0]
    loose = {"Cookie": f'theirs={{"a": [1, 2]}}; a,b=c; {pair}'}
    assert (await Browser(link.parent).get("/", headers=loose)).status == 200
    assert (await browser.get("/nothing")).status == 404
    assert (await browser.get("/signout")).status == 404
    assert (await home.submit("Sign out")).status == 401
    assert (await Browser(link.parent).get("/", headers=loose)).status == 401

    logged = [each.getMessage() for each in caplog.records if not each.name.startswith("discord")]
    secrets = (form["token"], pair.partition("=")[2], home.value("csrf"))
    assert [line for line in logged if any(secret in line for secret in secrets)] == []


async def test_links_and_sessions_expire(fresh):
    world, wait = fresh, fresh.lab.env.advance_time
    link = await link_for(world, world.alice)
    idle, busy = await sign_in(world, world.alice), await sign_in(world, world.alice)
    await wait(590)
    assert (await Browser(link.parent).get(link)).status == 200
    await wait(20)
    assert "has expired" in (await Browser(link.parent).get(link)).text

    statuses = []
    for _hour in range(12):
        await wait(3600)
        statuses.append((await busy.get("/")).status)
        if len(statuses) == 2:
            late = await idle.post("/anything", {"body": "A long text, typed over lunch."})
            assert late.status == 401 and "A long text, typed over lunch." in late.text
    assert statuses == [200] * 11 + [401]


async def test_a_session_ends_with_the_right_to_it(fresh):
    world, guild = fresh, fresh.lab.guild
    here, there = await sign_in(world, world.alice), await sign_in(world, world.alice, dm=True)
    unused, bobs = await link_for(world, world.alice), await sign_in(world, world.bob)
    assert "your direct messages" in (await there.get("/")).text
    mine = json.loads(file_in(await opened(world, world.alice, "ai mydata")))["web"]
    assert sorted(each["kind"] for each in mine) == ["link", "session", "session"]
    assert unused.query["token"] not in str(mine)
    await (await here.get("/")).submit("Sign out everywhere")
    assert [(await each.get("/")).status for each in (here, there, bobs)] == [401, 401, 200]
    assert (await here.get(unused)).status == 401

    await world.say(world.owner, "!command disable server ai web")
    assert (await bobs.get("/")).status == 403
    await world.say(world.owner, "!command enable server ai web")
    assert (await bobs.get("/")).status == 200
    guild.remove_member(world.bob)
    await world.lab.env.settle()
    guild.add_member(world.bob.user)
    await world.lab.env.settle()
    assert (await bobs.get("/")).status == 401

    staff = private_channel(world, "staff", world.carol)
    inside, outside = await sign_in(world, world.carol, staff), await sign_in(world, world.carol)
    world.lab.env.backend.set_overwrite(staff.id, Overwrite(world.carol.id, 1))
    await world.lab.env.settle()
    assert "no longer use the channel" in (await inside.get("/")).text
    assert (await outside.get("/")).status == 200
    await world.cog.red_delete_data_for_user(requester="user", user_id=world.carol.id)
    assert (await outside.get("/")).status == 401


async def test_the_dashboards_page_hands_out_a_link(fresh):
    world, bot, added = fresh, fresh.lab.bot, []
    handler = SimpleNamespace(add_third_party=added.append)
    bot.dispatch(
        "dashboard_cog_add", SimpleNamespace(rpc=SimpleNamespace(third_parties_handler=handler))
    )
    await world.lab.until(lambda: added)
    members = (getattr(added[0], name, None) for name in dir(added[0]))
    (page,) = (each for each in members if hasattr(each, "__dashboard_decorator_params__"))

    async def shown_to(user_id):
        user, guild = SimpleNamespace(id=user_id), bot.get_guild(world.lab.guild.id)
        content = (await page(user=user, guild=guild, method="GET"))["web_content"]
        return jinja2.Template(content.pop("source")).render(content)

    assert "The web panel is off" in await shown_to(world.alice.id)
    base = await switch_on(world)
    staff = private_channel(world, "{{7*7}}<b>", world.carol)
    await world.manage(f"ai channel add read {staff.mention}")
    assert "#{{7*7}}&lt;b&gt;" in await shown_to(world.carol.id)
    assert "href" not in await shown_to(12345)
    link = re.search(r'href="([^"]+)"', await shown_to(world.alice.id))[1]
    home = await (await Browser(base).get(URL(link))).submit("Sign in")
    assert "what your commands can in #general" in home.text
