"""Who is in a memory's audience: which places, and which members."""

from __future__ import annotations

from collections.abc import Callable

import discord

from ..core import Core
from ..memory.records import Audience
from ..memory.view import Viewer
from .channels import Channel, place_of

Admitted = Callable[[Audience], bool]


def includes(channel: Channel) -> Admitted:
    """For what everyone in the channel gets to see. A thread follows its parent."""
    home = channel.guild.get_channel(place_of(channel)) if channel.guild else None
    places = {home.id, home.category_id} if home else set()
    return lambda audience: not places.isdisjoint(audience)


def can_view_one(member: discord.Member | discord.User | None) -> Admitted:
    """For what one person gets to see. An audience that is gone is left to administrators."""

    def admitted(audience: Audience) -> bool:
        if not isinstance(member, discord.Member):
            return False
        places = filter(None, map(member.guild.get_channel, audience))
        return member.guild_permissions.administrator or any(
            channel.permissions_for(member).view_channel
            for place in places
            for channel in _channels_of(place)
        )

    return admitted


def model_in(core: Core, channel: Channel, user_id: int | None = None) -> Viewer:
    """What the model may be shown in this channel."""
    return Viewer(user_id, includes(channel), current_only=True, opted_out=core.people.opted_out())


def private_place(channel: Channel) -> Audience:
    """The audience "only here", if not everyone can view this channel. A thread's is its parent."""
    home = channel.guild.get_channel(place_of(channel)) if channel.guild else None
    if home is None:
        return ()
    in_private_thread = isinstance(channel, discord.Thread) and channel.is_private()
    is_open = home.permissions_for(home.guild.default_role).view_channel
    return () if is_open and not in_private_thread else (home.id,)


def _channels_of(place: discord.abc.GuildChannel) -> list[discord.abc.GuildChannel]:
    """Discord shows a category to those who can view one of its channels."""
    inside = place.channels if isinstance(place, discord.CategoryChannel) else []
    return [*inside] or [place]
