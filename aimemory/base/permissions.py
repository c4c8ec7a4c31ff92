"""What Discord lets a member, or the bot, read in a channel."""

from __future__ import annotations

import discord


def can_read(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    allowed = channel.permissions_for(member)
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return (
        allowed.view_channel and allowed.read_message_history and (allowed.connect or not is_voice)
    )
