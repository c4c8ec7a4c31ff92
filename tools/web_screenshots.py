"""Pictures of the web panel with a sample server in it: wide, narrow and dark.

    python -m tools.web_screenshots [--as alice] [--korean] [--empty] FOLDER [PATH ...]

Without paths, it takes every page in the navigation.
"""

from __future__ import annotations

import argparse
import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from lab.provider import FakeProvider
from lab.web import link_for
from lab.web_sample import fill
from lab.world import World, world_with
from playwright.async_api import Page, async_playwright
from simcord import MemberActor

from .playground.screenshot import launch_chromium

LOOKS = {"wide": (1280, "light"), "narrow": (390, "light"), "dark": (1280, "dark")}


@asynccontextmanager
async def signed_in(world: World, who: MemberActor, **options: object) -> AsyncIterator[Page]:
    """Chromium on the home page. `options` are those of Playwright's `new_page`."""
    link = await link_for(world, who)
    async with async_playwright() as playwright, await launch_chromium(playwright) as browser:
        page = await browser.new_page(**options)
        await page.goto(str(link))
        await page.locator("button").click()
        await page.wait_for_selector("nav")
        yield page


async def capture(page: Page, stem: Path, looks: Sequence[str] = tuple(LOOKS)) -> None:
    """Saves the open page, and says if it is wider than the screen."""
    for look in looks:
        width, scheme = LOOKS[look]
        await page.set_viewport_size({"width": width, "height": 800})
        await page.emulate_media(color_scheme=scheme)
        await page.screenshot(path=f"{stem}-{look}.png", full_page=True)
        overflows = await page.evaluate("document.documentElement.scrollWidth") > width
        print(f"{stem}-{look}.png", "is wider than the screen" if overflows else "")


async def main(asked: argparse.Namespace) -> None:
    async with FakeProvider("my-model") as llm, world_with(llm, realtime=True) as world:
        await world.connect()
        if not asked.empty:
            await fill(world)
        if asked.korean:
            await world.manage("set locale server ko-KR")
        async with signed_in(world, getattr(world, asked.who)) as page:
            page.on("console", lambda message: print("console:", message.text))
            base = page.url.rstrip("/")
            listed = [
                await a.get_attribute("href") for a in await page.locator(".side nav a").all()
            ]
            for path in asked.paths or listed:
                await page.goto(base + path)
                name = re.sub(r"\W+", "-", path).strip("-") or "home"
                await capture(page, asked.folder / name, asked.looks.split(","))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--as", dest="who", default="admin", help="admin, owner, alice or bob")
    parser.add_argument("--korean", action="store_true")
    parser.add_argument("--empty", action="store_true", help="leave the server empty")
    parser.add_argument("--looks", default=",".join(LOOKS))
    parser.add_argument("folder", type=Path)
    parser.add_argument("paths", nargs="*")
    asyncio.run(main(parser.parse_args()))
