"""A real Red on dpytest: a second simulator, independent of simcord, that runs on Python 3.10.

dpytest knows text commands and listeners, but no interactions, threads or reply links.
"""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import discord
from discord.ext import test as dpytest
from discord.ext.test import runner, utils
from redbot.core import _cli, _drivers, commands, config, data_manager
from redbot.core._drivers import json as json_driver
from redbot.core.bot import Red

PATIENCE_SECONDS = 30


@dataclass
class TextLab:
    bot: Red
    owner: discord.Member  # owns the bot, and so manages every server
    member: discord.Member
    general: discord.TextChannel
    other: discord.TextChannel

    @property
    def mention(self) -> str:
        return self.bot.user.mention

    async def post(self, who: discord.Member, where: discord.TextChannel, text: str) -> None:
        """Type `text`, and wait until every listener has returned."""
        with suppress(commands.CheckFailure):  # dpytest raises again what Red has handled
            await dpytest.message(text, where, who)

    async def say(self, who: discord.Member, where: discord.TextChannel, text: str) -> str:
        """Type `text`, and return what a person would read in the bot's next message."""
        await self.post(who, where, text)
        message = await asyncio.wait_for(runner.sent_queue.get(), PATIENCE_SECONDS)
        assert message.channel == where
        return "\n".join([message.content, *(str(e.to_dict()) for e in message.embeds)]).strip()


@asynccontextmanager
async def text_lab(data_dir: Path) -> AsyncIterator[TextLab]:
    """Boot Red with the cog loaded."""
    storage = {"DATA_PATH": str(data_dir), "STORAGE_TYPE": "JSON", "STORAGE_DETAILS": {}}
    basic_config = {**data_manager.basic_config_default, **storage}
    with mock.patch.multiple(data_manager, basic_config=basic_config, _instance_name="textlab"):
        await _drivers.get_driver_class().initialize()
        (data_manager.cog_data_path(raw_name="Downloader") / "lib").mkdir()
        flags = _cli.parse_cli_flags(["textlab", "--no-prompt", "--prefix", "!"])
        bot = Red(cli_flags=flags, description="Red V3", dm_help=None)
        try:
            lab = await _connect(bot)
            await importlib.import_module("aimemory").setup(bot)
            yield lab
        finally:
            for name in list(bot.cogs):
                await bot.remove_cog(name)
            # Red caches Config per process by cog name; the next boot must read its own disk.
            config._config_cache.clear()
            json_driver._shared_datastore.clear()
            json_driver._locks.clear()


async def _connect(bot: Red) -> TextLab:
    """What logging in would have done."""
    await bot._async_setup_hook()
    runner.sent_queue = utils.PeekableQueue()  # a global, which stays bound to the last test's loop
    # dpytest refuses sharded clients, which Red is even with one shard.
    with mock.patch.object(discord, "AutoShardedClient", type("Hidden", (), {})):
        dpytest.configure(
            bot, text_channels=["general", "other"], voice_channels=0, members=["owner", "alice"]
        )
    bot._connection.loop = asyncio.get_running_loop()
    world = dpytest.get_config()
    lab = TextLab(bot, *world.members, *world.channels)
    bot.owner_ids.add(lab.owner.id)
    await bot._pre_login()
    await bot._pre_connect()
    bot._ready.set()
    bot._red_ready.set()
    return lab
