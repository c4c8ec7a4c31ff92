"""Which messages must stay away from the model."""

from __future__ import annotations

import asyncio
from typing import cast

import discord

from ..core import Core
from ..provenance.origins import Origin
from ..provenance.reposts import WITHHELD
from .audiences import includes
from .channels import DISCORD_ERRORS, Channel

_FETCH_SECONDS = 3
_MAX_FORWARDS_OF_FORWARDS = 3


async def prepare(core: Core, channel: Channel, reader: int | None = None) -> None:
    """Load what `withholds` needs to know about this channel. A DM needs its `reader`."""
    guild_id = channel.guild.id if channel.guild else None
    if reader is None and isinstance(channel, discord.DMChannel) and channel.recipient:
        reader = channel.recipient.id
    await core.settings.of(guild_id)
    await core.answers.prepare(guild_id, reader or 0)


def withholds(core: Core, message: discord.Message, reader: int) -> bool:
    """`reader` is the person whose reply or extraction would read it. Needs `prepare`."""
    return is_skipped(core, message) or _withholds(core, _origin_of(message), message, reader)


def is_skipped(core: Core, message: discord.Message) -> bool:
    """`ai ask` is a question even where Red's prefix is the one to skip."""
    prefix = core.settings.loaded(message.guild.id if message.guild else None).skipprefix
    if not prefix or not message.content.startswith(prefix):
        return False
    return message.author != core.bot.user and message.id not in core.asked


async def withholds_forward(core: Core, message: discord.Message) -> bool:
    """Whether the message that this one forwards is withheld. A forward names no author."""
    prefix = core.settings.loaded(message.guild.id if message.guild else None).skipprefix
    if prefix and any(each.content.startswith(prefix) for each in message.message_snapshots):
        return True
    origin = await _forwarded(core, message)
    if origin is None:
        return False
    if origin.author_id is None:
        return _may_be_withheld(core, origin, message)
    if core.bot.user and origin.author_id == core.bot.user.id:
        await core.answers.prepare(origin.guild_id, message.author.id)
    return _withholds(core, origin, message, message.author.id)


def _withholds(core: Core, origin: Origin, posted: discord.Message, reader: int) -> bool:
    """`posted` is the message itself, or a forward of it."""
    people, id_, me = core.people, origin.message_id, core.bot.user
    if origin.guild_id is None and id_ <= people[reader].forgotten_dm:
        return True
    if me and origin.author_id == me.id and _is_outdated(core, origin, posted):
        return True
    member = core.reposts.author_of(id_)
    if member == WITHHELD:
        return True
    return people.withholds(member or origin.author_id or 0, origin.channel_id, id_)


def _is_outdated(core: Core, answer: Origin, posted: discord.Message) -> bool:
    if core.answers.basis_of(answer.guild_id, answer.message_id) is None:  # as for most
        return False
    here = includes(cast(Channel, posted.channel))
    return core.answers.is_outdated(answer.guild_id, answer.message_id, here)


def _may_be_withheld(core: Core, origin: Origin, forward: discord.Message) -> bool:
    """With the author unknown, it is enough that anyone who could have written it objects."""
    if _withholds(core, origin, forward, forward.author.id):
        return True
    if _is_outdated(core, origin, forward):
        return True
    guild = core.bot.get_guild(origin.guild_id or 0) or forward.guild
    return guild is not None and any(
        core.people.withholds(member.id, origin.channel_id, origin.message_id)
        for member in guild.members
    )


def _origin_of(message: discord.Message) -> Origin:
    guild_id = message.guild.id if message.guild else None
    return Origin(guild_id, message.channel.id, message.id, message.author.id)


async def _forwarded(core: Core, forward: discord.Message, depth: int = 0) -> Origin | None:
    reference = forward.reference
    if reference is None or reference.message_id is None:
        return None
    if known := core.forwarded.get(reference.message_id):
        return known
    origin = Origin(reference.guild_id, reference.channel_id, reference.message_id, None)
    try:
        original = reference.cached_message or await _fetch(core, origin)
    except (discord.NotFound, discord.Forbidden):
        original = None
    except DISCORD_ERRORS:  # worth asking again
        return origin
    if original and not original.message_snapshots:
        origin = Origin(origin.guild_id, origin.channel_id, original.id, original.author.id)
    elif original and depth < _MAX_FORWARDS_OF_FORWARDS:
        origin = await _forwarded(core, original, depth + 1) or origin
    core.forwarded[reference.message_id] = origin
    return origin


async def _fetch(core: Core, origin: Origin) -> discord.Message | None:
    if origin.guild_id is not None and core.bot.get_guild(origin.guild_id) is None:
        return None
    channel = core.bot.get_partial_messageable(origin.channel_id, guild_id=origin.guild_id)
    return await asyncio.wait_for(channel.fetch_message(origin.message_id), _FETCH_SECONDS)
