"""Puts answers, reactions and notices into Discord. Nothing here pings anyone."""

from __future__ import annotations

import asyncio
import contextlib
import unicodedata
from collections.abc import AsyncIterator, Iterator
from typing import Any, Protocol

import discord

from ..reasons import Declined, Reason
from ..tasks import Tasks
from .answer import split_message
from .call import Call
from .pace import Pace

NO_PINGS = discord.AllowedMentions.none()
# A faster answer needs no typing indicator, and saves the call.
_TYPING_DELAY = 0.4
_EMOJI_CATEGORIES = {"So", "Sk", "Sm", "Mn", "Me", "Cf", "Cn", "Po", "Pd"}
_UNKNOWN_MESSAGE, _UNKNOWN_EMOJI, _LOCKED_THREAD = 10008, 10014, 160005


class Outlet(Protocol):
    """Where a turn's result goes."""

    def working(self) -> contextlib.AbstractContextManager[None]: ...
    def post(self, text: str, link: discord.Message | None) -> AsyncIterator[discord.Message]: ...
    async def end_without_answer(self, why: str, *, notify: bool) -> None: ...


class ChannelOutlet:
    def __init__(self, call: Call, pace: Pace, tasks: Tasks) -> None:
        self._call = call
        self._pace = pace
        self._tasks = tasks

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        timer = asyncio.get_running_loop().call_later(_TYPING_DELAY, self._start_typing)
        try:
            yield
        finally:
            timer.cancel()

    def _start_typing(self) -> None:
        if not self._call.spontaneous:
            self._tasks.spawn(self._type_once())

    async def _type_once(self) -> None:
        with contextlib.suppress(discord.HTTPException):
            await self._call.channel.typing()

    async def post(self, text: str, link: discord.Message | None) -> AsyncIterator[discord.Message]:
        for number, part in enumerate(split_message(text)):
            yield await self._send(part, None if number else link)

    async def end_without_answer(self, why: str, *, notify: bool) -> None:
        call = self._call
        if notify and self._pace.take_notice(call.channel.id, call.author.id, why):
            with contextlib.suppress(discord.HTTPException):
                await self._send(why, call.messages[-1].message, suppress_embeds=True)

    async def _send(self, text: str, link: discord.Message | None, **more: Any) -> discord.Message:
        channel = self._call.channel
        guild = channel.guild
        if link and (guild is None or channel.permissions_for(guild.me).read_message_history):
            more["reference"] = link.to_reference(fail_if_not_exists=False)
        return await channel.send(text, allowed_mentions=NO_PINGS, **more)


class SlashOutlet:
    """A slash call is always answered: in public with an answer, otherwise privately."""

    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._posted = False

    def working(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    async def post(self, text: str, link: discord.Message | None) -> AsyncIterator[discord.Message]:
        for part in split_message(text):
            yield await self._interaction.followup.send(part, allowed_mentions=NO_PINGS, wait=True)
            self._posted = True

    async def end_without_answer(self, why: str, *, notify: bool) -> None:
        interaction = self._interaction
        private: dict[str, Any] = {"ephemeral": True, "allowed_mentions": NO_PINGS}
        with contextlib.suppress(discord.HTTPException):
            if not interaction.response.is_done():
                await interaction.response.send_message(why, **private)
            elif self._posted:
                await interaction.followup.send(why, **private)
            else:
                # The first follow-up would take the place, and visibility, of the deferred answer.
                await interaction.edit_original_response(content="…")
                await interaction.followup.send(why, **private)
                await interaction.delete_original_response()


def why_not_posted(error: discord.HTTPException) -> Reason:
    if error.code == _LOCKED_THREAD:
        return Reason.LOCKED
    missing_permission = isinstance(error, discord.Forbidden)
    return Reason.CANNOT_SEND if missing_permission else Reason.NOT_POSTED


async def react(message: discord.Message, written: str, pace: Pace) -> None:
    """Raises `Declined` with the cause."""
    emoji = _usable_emoji(written, message.guild)
    if emoji is None:
        raise Declined(Reason.REACTION_UNKNOWN)
    if not pace.take_reaction(message.channel.id):
        raise Declined(Reason.REACTION_TOO_SOON)
    try:
        await message.add_reaction(emoji)
    except discord.HTTPException as error:
        causes = {
            _UNKNOWN_MESSAGE: Reason.REACTION_NO_TARGET,
            _UNKNOWN_EMOJI: Reason.REACTION_UNKNOWN,
        }
        raise Declined(causes.get(error.code, Reason.REACTION_FORBIDDEN)) from error


def _usable_emoji(written: str, guild: discord.Guild | None) -> discord.Emoji | str | None:
    if ":" in written:
        own = guild.emojis if guild else ()
        if id_ := discord.PartialEmoji.from_str(written).id:
            return discord.utils.get(own, id=id_)
        return discord.utils.get(own, name=written.strip(":"))
    # Discord has the last word; this keeps words and paths out of the request.
    keycap = written.endswith("\u20e3") and written[0] in "0123456789#*"
    symbols = written[1:] if keycap else written
    pictorial = all(
        not each.isascii() and (unicodedata.category(each) in _EMOJI_CATEGORIES or each == "ℹ")
        for each in symbols
    )
    return written if pictorial and 0 < len(written) <= 16 else None
