"""Fetches the part of a conversation that an extraction job may read."""

from __future__ import annotations

import contextlib
import re
from typing import cast

import discord

from ..core import Core
from ..memory.extraction import Line
from ..memory.records import Job
from ..mentions import with_names
from ..reasons import Declined, Reason
from .answer.markdown import cut_outside_code
from .history import Channel
from .speech import said_in

MAX_SCANNED = 500
_BLOCK_QUOTE = re.compile(r"^>>> (?s:.*)|^> .*\n?", re.MULTILINE)


async def channel_of(core: Core, job: Job) -> Channel:
    bot = core.bot
    return cast(Channel, bot.get_channel(job.channel) or await bot.fetch_channel(job.channel))


def check_readable(channel: Channel) -> None:
    """Without this permission Discord gives an empty history, which would pass for nothing new."""
    if channel.guild and not channel.permissions_for(channel.guild.me).read_message_history:
        raise Declined(Reason.NO_HISTORY)


async def fetch(channel: Channel, job: Job) -> tuple[list[discord.Message], bool]:
    """The messages, oldest first, and whether there were more than a job may scan."""
    check_readable(channel)
    if job.until is not None:
        history = channel.history(limit=MAX_SCANNED + 1, before=discord.Object(job.until + 1))
        scanned = [message async for message in history]
        return scanned[:MAX_SCANNED][::-1], len(scanned) > MAX_SCANNED
    messages = []
    for id_ in job.messages:
        with contextlib.suppress(discord.NotFound):
            messages.append(await channel.fetch_message(id_))
    return messages, False


async def lines_of(
    core: Core, channel: Channel, job: Job, messages: list[discord.Message]
) -> list[Line]:
    """The member's own words, and the bot's answers to them. No quote, embed, forward or file."""
    guild, people = channel.guild, core.people
    zone = (await core.settings.of(guild.id if guild else None)).zone
    prefixes = await core.bot.get_valid_prefixes(guild)
    forgotten = people[job.author].forgotten_dm if guild is None else 0
    lines: list[Line] = []
    own_ids: set[int] = set()
    for message in messages:
        own = message.author.id == job.author
        answers_them = message.reference is not None and message.reference.message_id in own_ids
        if not own and not (message.author == core.bot.user and (answers_them or not guild)):
            continue
        if message.id <= forgotten or people.withholds(message.author.id, channel.id, message.id):
            continue
        if said := said_in(core.bot, message, prefixes, quick=False):
            said = cut_outside_code(_BLOCK_QUOTE, said) if own else said
            text = with_names(said, guild, message.mentions)
            lines.append(Line(message.id, message.created_at.astimezone(zone), text, own))
            if own:
                own_ids.add(message.id)
    return lines
