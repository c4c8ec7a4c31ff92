"""Whether a message calls the bot, and whether the bot may answer. A no comes with its reason."""

from __future__ import annotations

import copy
import re

import discord

from ..base.reasons import Declined, Reason
from ..conversation.call import Call, Summons
from ..conversation.channels import Author, Channel, is_ignored, is_listed, place_of
from ..conversation.history import replied_to
from ..core import COG_NAME, Core
from ..settings.declared import ServerSettings

_MAX_POINTERS = 10
_LINK = re.compile(r"https?://\S+")
_EVERYONE = re.compile(r"(?<!\w)@(?:everyone|here)\b")


def summons_in(
    message: discord.Message, channel: Channel, me: int, settings: ServerSettings
) -> Summons | None:
    """Runs for every message that the bot can see, so the common case is a few tests."""
    if message.mentions and any(user.id == me for user in message.mentions):
        return Summons.ADDRESSED
    if (target := replied_to(message)) and target.author.id == me:
        return Summons.ADDRESSED
    if message.role_mentions and any(_is_role_of(role, me) for role in message.role_mentions):
        return Summons.ADDRESSED
    if is_listed(settings, "always", channel):
        return Summons.OVERHEARD
    triggers = settings.trigger_pattern
    if triggers and triggers.search(_LINK.sub("", message.content).casefold()):
        return Summons.OVERHEARD
    return None


def is_announcement(message: discord.Message) -> bool:
    """By its text, since Discord marks it only if the author may ping everyone."""
    return message.guild is not None and bool(_EVERYONE.search(message.content))


def answers_another(message: discord.Message) -> bool:
    target = replied_to(message)
    return target is not None and target.author != message.author


def _is_role_of(role: discord.Role, bot_id: int) -> bool:
    return role.tags is not None and role.tags.bot_id == bot_id


async def check(core: Core, call: Call) -> None:
    """Raises `Declined` at the first gate that is shut."""
    settings = await core.settings.of(call.guild_id)
    await _check_red(core, call)
    if isinstance(call.channel, discord.DMChannel):
        if not core.settings.owner.dms:
            raise Declined(Reason.DMS_OFF)
    else:
        _check_place(settings, call.channel, call.author)
    if core.people[call.author.id].opted_out:
        raise Declined(Reason.OPTED_OUT)
    if await core.settings.route(call.guild_id, spontaneous=call.spontaneous) is None:
        raise Declined(Reason.NO_ENDPOINT)


def check_can_send(channel: Channel) -> None:
    if isinstance(channel, discord.DMChannel):
        return
    if isinstance(channel, discord.Thread) and channel.parent is None:
        raise Declined(Reason.CANNOT_SEND)
    mine = channel.permissions_for(channel.guild.me)
    if not isinstance(channel, discord.Thread):
        allowed = mine.send_messages
    elif channel.locked and not mine.manage_threads:
        raise Declined(Reason.LOCKED)
    else:
        allowed = mine.send_messages_in_threads
    if not allowed:
        raise Declined(Reason.CANNOT_SEND)


async def _check_red(core: Core, call: Call) -> None:
    bot = core.bot
    if call.guild and await bot.cog_disabled_in_guild_raw(COG_NAME, call.guild.id):
        raise Declined(Reason.DISABLED)
    if call.messages:
        check_can_send(call.channel)
        message = call.messages[-1].message
        if message.webhook_id:  # a proxy's repost, which is judged as its author's own
            message = copy.copy(message)
            message.author = call.author
        eligible = await bot.message_eligible_as_command(message)
    else:
        eligible = await bot.allowed_by_whitelist_blacklist(call.author)
    if not eligible or (call.spontaneous and await is_ignored(core, call.channel)):
        raise Declined(Reason.IGNORED)


def _check_place(settings: ServerSettings, channel: Channel, author: Author) -> None:
    roles = author.roles if settings.roles and isinstance(author, discord.Member) else ()
    if settings.roles and not any(role.id in settings.roles for role in roles):
        raise Declined(Reason.ROLES)
    if is_listed(settings, "chat", channel):
        return
    excluded = isinstance(channel, discord.Thread) and not settings.threads
    visible = [
        id_
        for id_ in settings.chat or (place_of(channel),)
        if isinstance(author, discord.Member)
        and (allowed := author.guild.get_channel(id_))
        and allowed.permissions_for(author).view_channel
    ]
    raise Declined(Reason.THREAD if excluded else Reason.ELSEWHERE, tuple(visible[:_MAX_POINTERS]))
