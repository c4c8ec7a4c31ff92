"""Which messages must stay away from the model."""

from __future__ import annotations

import discord

from ..core import Core


def withholds(core: Core, message: discord.Message, reader: int) -> bool:
    """`reader` is the person whose reply or extraction would read it."""
    people = core.people
    if message.guild is None and message.id <= people[reader].forgotten_dm:
        return True
    return people.withholds(message.author.id, message.channel.id, message.id)


async def withholds_forward(core: Core, message: discord.Message) -> bool:
    """Whether the message that this one forwards is withheld. A forward names no author."""
    original = message.reference.cached_message if message.reference else None
    return original is not None and core.people[original.author.id].opted_out
