"""A reason for the bot to speak, from the gate to the end of its turn."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

import discord

from ..base.errors import Refusal
from .channels import Author, Channel
from .history import Seen


class Summons(Enum):
    ADDRESSED = auto()  # a mention, a reply or a DM
    OVERHEARD = auto()  # a keyword, an `always` channel or a follow-up
    ASKED = auto()
    QUICK = auto()
    SPONTANEOUS = auto()


@dataclass
class Call:
    channel: Channel
    author: Author
    summons: Summons
    messages: list[Seen] = field(default_factory=list)  # more than one after a burst
    text: str = ""  # a question that left no message: by slash, or from another cog
    notes: list[Refusal] = field(default_factory=list)  # what went wrong on the way, for `ai why`

    @property
    def guild(self) -> discord.Guild | None:
        return self.channel.guild

    @property
    def guild_id(self) -> int | None:
        return self.guild.id if self.guild else None

    @property
    def spontaneous(self) -> bool:
        return self.summons is Summons.SPONTANEOUS

    @property
    def quick(self) -> bool:
        return self.summons is Summons.QUICK
