"""Argument types and autocomplete."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Annotated, Any, Literal

import discord
from discord import app_commands
from discord.app_commands import Choice
from redbot.core import commands

from ..errors import Refusal
from ..i18n import _
from ..memory.records import Memory, Proposal
from ..settings.declared import OWNER_SETTINGS, SERVER_SETTINGS, Setting
from ..ui.asker import Asker
from ..wording.markup import code, one_line

_MAX_CHOICES = 25
OnOff = Literal["on", "off"]


class _Id(commands.Converter[int], app_commands.Transformer[Any]):
    """A number, typed with or without the `#` that it is shown with."""

    async def convert(self, ctx: Any, argument: str) -> int:
        if not re.fullmatch(r"#?\d{1,18}", argument):
            raise commands.BadArgument(
                _("{typed} is not an id. Ids are numbers, like `3`.", typed=code(argument))
            )
        return int(argument.removeprefix("#"))

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.integer

    async def transform(self, interaction: discord.Interaction[Any], value: int, /) -> int:
        return value


Id = Annotated[int, _Id]


async def ids(interaction: discord.Interaction, typed: str) -> list[Choice[int]]:
    """Offers what the command at hand can act on. Discord runs no checks before autocomplete."""
    asker, name = Asker(interaction), interaction.command.name if interaction.command else ""
    typed = str(typed).strip().removeprefix("#")
    try:
        await asker.require(f"memory {name}")
        space = await asker.core.workspace(asker.guild, asker.user)
    except Refusal:
        return []
    records: Iterable[Memory | Proposal]
    if name in ("approve", "reject"):
        records = space.pending()
    elif name == "withdraw":
        records = [each for each in space.pending() if each.author == asker.user.id]
    elif name == "restore":
        records = space.deleted()
    elif typed and not typed.isdecimal():
        found = (await space.index()).search(typed, _MAX_CHOICES)
        records, typed = [space.active[id_] for id_ in found], ""
    else:
        records = reversed(space.active.values())
    if typed.isdecimal():
        records = sorted(
            (each for each in records if str(each.id).startswith(typed)), key=lambda each: each.id
        )
    elif typed:
        records = (each for each in records if typed.casefold() in _label(each).casefold())
    return [Choice(name=_label(each), value=each.id) for each in islice(records, _MAX_CHOICES)]


def _label(record: Memory | Proposal) -> str:
    return one_line(f"#{record.id} {record.text.title} {record.text.body}", 100)


async def setting_names(interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
    matching = (each for each in _declared(interaction).values() if typed.casefold() in each.name)
    return [
        Choice(name=one_line(f"{each.name}: {_(each.help)}", 100), value=each.name)
        for each in islice(matching, _MAX_CHOICES)
    ]


async def setting_values(interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
    setting = _declared(interaction).get(str(interaction.namespace.name))
    values = [*await asyncio.to_thread(setting.kind.choices), "default"] if setting else []
    matching = (value for value in values if typed.casefold() in value.casefold())
    return [Choice(name=value, value=value) for value in islice(matching, _MAX_CHOICES)]


def _declared(interaction: discord.Interaction) -> Mapping[str, Setting]:
    for_owner = interaction.command is not None and "owner" in interaction.command.qualified_name
    return OWNER_SETTINGS if for_owner else SERVER_SETTINGS
