"""What other cogs may rely on, as `bot.get_cog("AIMemory").api`. See docs/api.md."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

import discord

from .app import App
from .base.errors import Refusal
from .base.i18n import use_locale_of
from .base.reasons import Declined, Reason
from .base.tokens import memory_budget
from .conversation.call import Call, Summons
from .conversation.channels import Author, Channel
from .core import COG_NAME
from .memory import workflow
from .memory.records import Action, Memory, Text
from .memory.view import Viewer
from .memory.workspace import Changed, Workspace
from .wording import explain


class Refused(Exception):
    """`str()` of it is a sentence that can be shown to the member."""


@dataclass(frozen=True)
class SharedMemory:
    id: int
    title: str
    body: str
    pinned: bool


@dataclass(frozen=True)
class MemoryChange:
    """The argument of `on_aimemory_change`. `memory` is None after a delete or a purge."""

    guild_id: int
    memory_id: int
    action: Action | Literal["purge"]
    memory: SharedMemory | None


class Api:
    """Reaches servers' active memories only: never a draft or a personal workspace."""

    Refused = Refused

    def __init__(self, app: App) -> None:
        self._app = app
        app.core.library.observers.append(self._announce)

    async def ask(self, channel: Channel, member: Author, text: str, *, quick: bool = False) -> str:
        """The bot's answer to a member, under the gates and caps of `ai ask`. Nothing is posted."""
        async with self._worded(channel.guild):
            if not text.strip():
                raise Declined(Reason.NO_QUESTION)
            call = Call(channel, member, Summons.QUICK if quick else Summons.ASKED, text=text)
            return await self._app.conductor.answer_cog(call)

    async def recall(self, guild: discord.Guild, question: str) -> list[SharedMemory]:
        """The memories that a reply would be offered, each in full."""
        core = self._app.core
        async with self._worded(guild):
            space = await core.library.open(guild.id, personal=False)
            budget = memory_budget((await core.settings.of(guild.id)).contextsize)
            offers = await self._app.recaller.offers(
                space,
                Viewer(current_only=True, opted_out=core.people.opted_out()),
                question,
                (),
                budget,
            )
        return [_shared(offer.memory) for offer in offers]

    async def propose(self, member: discord.Member, body: str, title: str = "") -> int:
        """Submit a memory for review, even for a manager. Gives the proposal's id."""
        async with self._worded(member.guild):
            space = await self._app.core.workspace(member.guild, member)
            entry = workflow.Entry(Text.checked(body, title))
            return (await workflow.submit(space, entry, member.id)).id

    @asynccontextmanager
    async def _worded(self, guild: discord.Guild | None) -> AsyncIterator[None]:
        bot = self._app.core.bot
        try:
            if guild and await bot.cog_disabled_in_guild_raw(COG_NAME, guild.id):
                raise Declined(Reason.DISABLED)
            yield
        except Refusal as refusal:
            await use_locale_of(bot, guild)
            raise Refused(explain(refusal)) from refusal

    def _announce(self, space: Workspace, changed: Changed) -> None:
        for before, after in () if space.personal else changed.memories:
            if after is None and before is not None:
                change = MemoryChange(space.owner_id, before.id, "purge", None)
            elif after is not None:
                memory = None if after.deleted else _shared(after)
                change = MemoryChange(space.owner_id, after.id, _action(before, after), memory)
            self._app.core.bot.dispatch("aimemory_change", change)


def _action(before: Memory | None, after: Memory) -> Action:
    if before is None:
        return "add" if after.history[-1].action == "add" else "import"
    # Erasing a person rewrites a memory without adding to its history.
    return after.history[-1].action if len(after.history) > len(before.history) else "edit"


def _shared(memory: Memory) -> SharedMemory:
    return SharedMemory(memory.id, memory.text.title, memory.text.body, memory.pinned)
