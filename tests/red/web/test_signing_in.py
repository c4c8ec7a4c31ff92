"""Switching the web panel on, getting in, and being put out again."""

from lab.web import Browser, link_for


async def test_a_link_signs_in_once(fresh):
    link = await link_for(fresh, fresh.alice)
    browser = Browser(link.parent)
    assert (await browser.get("/")).status == 401
    door = await browser.get(link)
    home = await door.submit("Sign in")
    assert "what your commands can in #general" in home.text
    assert (await browser.get("/nothing")).status == 404
    assert (await home.submit("Sign out everywhere")).status == 401
    assert "has been used" in (await door.submit("Sign in")).text
