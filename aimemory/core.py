"""The stores and services that the rest of the cog works with."""

from __future__ import annotations

from dataclasses import dataclass

import discord
from redbot.core.bot import Red
from redbot.core.data_manager import cog_data_path

from . import clock, storage
from .directory import Directory, load_directory
from .memory.library import Library
from .memory.workspace import Workspace
from .mentions import with_names
from .people import People
from .services.websearch import WebSearch
from .settings.store import Settings
from .tasks import Tasks
from .usage.ledger import Ledger
from .usage.meter import Meter

COG_NAME = "AIMemory"


@dataclass(frozen=True)
class Core:
    bot: Red
    tasks: Tasks
    directory: storage.Cached[Directory]
    settings: Settings
    people: People
    library: Library
    ledger: Ledger
    meter: Meter
    web: WebSearch

    @classmethod
    async def load(cls, bot: Red) -> Core:
        tasks = Tasks()
        directory = await load_directory()
        settings = await Settings.load(bot, directory)
        people = await People.load()
        library = Library(
            directory,
            cog_data_path(raw_name=storage.MAIN) / "vectors",
            clock.now,
            lambda owner_id, text: with_names(text, bot.get_guild(owner_id)),
        )
        ledger = Ledger(directory, tasks)
        meter = Meter(settings, people, ledger, tasks)
        return cls(bot, tasks, directory, settings, people, library, ledger, meter, WebSearch())

    async def workspace(
        self, guild: discord.Guild | None, user: discord.abc.Snowflake
    ) -> Workspace:
        """The server's workspace or, outside a server, the user's own."""
        return await self.library.open((guild or user).id, personal=guild is None)

    async def close(self) -> None:
        await self.tasks.close()
        await self.ledger.close()
        await storage.drain()
        self.library.close()
        await self.meter.close()
        await self.web.close()
