"""The manual and the cog's own messages name only what exists."""

import re
from pathlib import Path

import pytest
from lab.provider import FakeProvider
from lab.world import world_with
from redbot.core import commands

from aimemory.settings.declared import OWNER_SETTINGS, SERVER_SETTINGS
from tools import catalogue, reference

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_generated_pages_are_current():
    for path, text in reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_images_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def _is_real(bot, words):
    command = bot.all_commands.get(words[0])
    rest = words[1:]
    while rest and isinstance(command, commands.Group):
        command, rest = command.all_commands.get(rest[0]), rest[1:]
    if command is None:
        return False
    settings = {"ai set": SERVER_SETTINGS, "ai owner set": OWNER_SETTINGS}.get(
        command.qualified_name
    )
    return not (settings and rest) or rest[0] in settings


async def test_every_command_that_is_named_exists():
    files = [
        *PAGES,
        *ROOT.glob("aimemory/info.json"),
        ROOT / "info.json",
        ROOT / "aimemory/base/sdk_repair.py",
    ]
    texts = [*catalogue.texts(), *(path.read_text("utf-8") for path in files)]
    named = {match for text in texts for match in re.findall(r"\[p\]([a-z]+(?: [a-z]+)*)", text)}
    assert {"ai setup", "memory mine", "ai set directives off"} <= named
    async with FakeProvider() as llm, world_with(llm, cogs=["downloader", "permissions"]) as world:
        assert not _is_real(world.lab.bot, ["ai", "set", "nonsense"])
        assert [name for name in named if not _is_real(world.lab.bot, name.split())] == []
