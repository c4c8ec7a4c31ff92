"""What Discord lets a member, or the bot, read in a channel."""

from __future__ import annotations

import discord


def can_read(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    allowed = channel.permissions_for(member)
    return (
        allowed.view_channel and allowed.read_message_history and not lacks_connect(member, channel)
    )


def lacks_connect(member: discord.Member, channel: object) -> bool:
    """The history of a voice channel's chat also takes the permission to connect."""
    return (
        isinstance(channel, discord.VoiceChannel | discord.StageChannel)
        and not channel.permissions_for(member).connect
    )
