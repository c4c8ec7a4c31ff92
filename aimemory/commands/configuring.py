"""Commands that show and change settings, and the usage report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import discord
from discord import app_commands
from redbot.core import commands

from ..chat.gate import place_of
from ..i18n import _
from ..reasons import Declined, Reason
from ..settings.declared import LISTS, OWNER_SETTINGS, SERVER_SETTINGS, ListName, Setting, find
from ..ui.admin import changing, controls, usage
from ..ui.admin.panel import panel
from ..ui.asker import Asker, card
from ..ui.screen import show
from ..usage.ledger import KEPT_DAYS
from ..wording.markup import code
from . import options
from .errors import hide_typed_key, not_a_channel
from .groups import Groups, ai, manager


def _here(ctx: commands.Context) -> object:
    return ctx.channel.parent if isinstance(ctx.channel, discord.Thread) else ctx.channel


Listable = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel
Days = commands.Range[int, 1, KEPT_DAYS]

_setting_options = app_commands.describe(name="The setting", value="Its new value, or default")
_setting_choices = app_commands.autocomplete(
    name=options.setting_names, value=options.setting_values
)
_list_options = app_commands.describe(
    list="Which list", channel="The channel; without one, this one"
)
_HERE = commands.parameter(default=_here, displayed_default="this channel")
_days_option = app_commands.describe(days="How many days back")
_PERSONA, _TRIGGERS = SERVER_SETTINGS["persona"], SERVER_SETTINGS["triggers"]


async def _set(asker: Asker, among: Mapping[str, Setting], name: str, value: str | None) -> None:
    setting = find(name, among)
    if among is SERVER_SETTINGS and asker.guild is None:
        await _set_in_dm(asker, setting, value)
    elif value is None:
        await asker.say(await changing.describe(asker, setting))
    elif done := await changing.change_typed(asker, setting, value):
        await asker.say(done)


async def _set_typed(
    ctx: commands.Context, among: Mapping[str, Setting], name: str, value: str | None
) -> None:
    async with Asker(ctx) as asker:
        words, setting = (value or "").split(), name.casefold()
        # `ai set apikey …` and `ai set search brave …` are natural guesses.
        if (
            not ctx.interaction
            and words
            and (setting.endswith("key") or (setting == "search" and words[1:]))
        ):
            await hide_typed_key(ctx, asker)
            value = words[0]
        await _set(asker, among, name, value)


async def _set_in_dm(asker: Asker, setting: Setting, value: str | None) -> None:
    if setting.name != "autoextract":
        raise Declined(Reason.SERVER_ONLY)
    people = asker.core.people
    if value is not None:
        await people.set_autoextract(asker.user.id, await setting.parse(value, None))
    shown = setting.kind.shown(people[asker.user.id].autoextract)
    await asker.say(_("`{name}` is {value}.", name=setting.name, value=shown))


async def _set_list(asker: Asker, name: str, ids: list[int]) -> None:
    # A deleted channel can no longer be named, so it leaves with the next change.
    existing = tuple(filter(asker.server().get_channel, dict.fromkeys(ids)))
    await asker.say(await changing.change(asker, SERVER_SETTINGS[name], existing) or "")


def _refuse_unread_channel(ctx: commands.Context, channel: Listable | None) -> None:
    """A mistyped optional channel is passed over, and the command would act on the server."""
    if channel is None and (typed := ctx.view.read_rest().strip()):
        raise commands.BadArgument(not_a_channel(typed))


async def _set_channel_persona(asker: Asker, channel: Listable, text: str) -> None:
    await asker.core.settings.change(
        asker.server().id,
        lambda old: replace(
            old,
            personas={
                id_: each for id_, each in {**old.personas, channel.id: text}.items() if each
            },
        ),
    )
    done = _("Saved the persona for {channel}.", channel=channel.mention)
    await asker.say(
        done if text else _("{channel} uses the server's persona.", channel=channel.mention)
    )


class ConfiguringCommands:
    @manager
    @ai.command(name="panel")
    async def ai_panel(self, ctx: commands.Context) -> None:
        """View and change every setting."""
        async with Asker(ctx) as asker:
            await show(asker, panel)

    @manager
    @ai.command(name="set")
    @_setting_options
    @_setting_choices
    async def ai_set(self, ctx: commands.Context, name: str, *, value: str | None = None) -> None:
        """Change a setting, or show it.

        Examples: `[p]ai set history 30`, `[p]ai set followup 2m`, `[p]ai set history default`
        """
        await _set_typed(ctx, SERVER_SETTINGS, name, value)

    @manager
    @ai.command(name="usage")
    @_days_option
    async def ai_usage(self, ctx: commands.Context, days: Days = 7) -> None:
        """Show calls, tokens and cost, by day and by model."""
        async with Asker(ctx) as asker:
            await asker.say(embed=await usage.report(asker, asker.server().id, days))

    @manager
    @Groups.ai_channel.command(name="add")
    @_list_options
    async def ai_channel_add(
        self, ctx: commands.Context, list: ListName, *, channel: Listable = _HERE
    ) -> None:
        """Add a channel to a list.

        Example: `[p]ai channel add read #general`
        """
        async with Asker(ctx) as asker:
            await _set_list(asker, list, [*getattr(await asker.settings(), list), channel.id])

    @manager
    @Groups.ai_channel.command(name="remove")
    @_list_options
    async def ai_channel_remove(
        self, ctx: commands.Context, list: ListName, *, channel: Listable = _HERE
    ) -> None:
        """Take a channel off a list."""
        async with Asker(ctx) as asker:
            listed = getattr(await asker.core.settings.of(asker.server().id), list)
            if channel.id in listed:
                await _set_list(asker, list, [id_ for id_ in listed if id_ != channel.id])
            else:
                text = _("{channel} is not in that list.", channel=channel.mention)
                await asker.say(f"{text} {await changing.describe(asker, SERVER_SETTINGS[list])}")

    @manager
    @Groups.ai_channel.command(name="list")
    async def ai_channel_list(self, ctx: commands.Context) -> None:
        """Show the channel lists."""
        async with Asker(ctx) as asker:
            asker.server()
            embed = card(_("Channel lists"))
            await controls.add_settings(embed, asker, [SERVER_SETTINGS[name] for name in LISTS])
            await asker.say(embed=embed)

    @manager
    @Groups.ai_persona.command(name="set")
    @app_commands.describe(text="Who the bot is and how it talks")
    async def ai_persona_set(self, ctx: commands.Context, *, text: str) -> None:
        """Set the server's persona."""
        async with Asker(ctx, typed=text) as asker:
            await _set(asker, SERVER_SETTINGS, "persona", text)

    @manager
    @Groups.ai_persona.command(name="channel")
    @app_commands.describe(channel="The channel", text="Who the bot is there")
    async def ai_persona_channel(
        self, ctx: commands.Context, channel: Listable, *, text: str
    ) -> None:
        """Set a persona for one channel, in place of the server's."""
        async with Asker(ctx, typed=text) as asker:
            await _set_channel_persona(asker, channel, await _PERSONA.parse(text, asker.guild))

    @manager
    @Groups.ai_persona.command(name="show")
    @app_commands.describe(channel="A channel with its own persona")
    async def ai_persona_show(self, ctx: commands.Context, channel: Listable | None = None) -> None:
        """Show the persona of this channel, or of another."""
        async with Asker(ctx) as asker:
            _refuse_unread_channel(ctx, channel)
            personas = (await asker.core.settings.stored(asker.server().id)).personas
            own = personas.get(channel.id if channel else place_of(asker.channel))
            title = _("Persona of that channel") if own else _("Persona of this server")
            text = own or (await asker.settings()).persona or _("not set")
            await asker.say(embed=card(title, text))

    @manager
    @Groups.ai_persona.command(name="reset")
    @app_commands.describe(channel="A channel with its own persona")
    async def ai_persona_reset(
        self, ctx: commands.Context, channel: Listable | None = None
    ) -> None:
        """Remove the server's persona, or a channel's."""
        async with Asker(ctx) as asker:
            _refuse_unread_channel(ctx, channel)
            if channel:
                await _set_channel_persona(asker, channel, "")
            else:
                await _set(asker, SERVER_SETTINGS, "persona", "default")

    @manager
    @Groups.ai_trigger.command(name="add")
    @app_commands.describe(words="A word or phrase; separate several with commas")
    async def ai_trigger_add(self, ctx: commands.Context, *, words: str) -> None:
        """Add a keyword that calls the bot."""
        async with Asker(ctx) as asker:
            known = (await asker.settings()).triggers
            # The last comma keeps a lone "no" or "off" from being read as the switch.
            await _set(asker, SERVER_SETTINGS, "triggers", ",".join([*known, words, ""]))

    @manager
    @Groups.ai_trigger.command(name="remove")
    @app_commands.describe(words="A word or phrase; separate several with commas")
    async def ai_trigger_remove(self, ctx: commands.Context, *, words: str) -> None:
        """Remove a keyword."""
        async with Asker(ctx) as asker:
            known = (await asker.core.settings.of(asker.server().id)).triggers
            gone = await _TRIGGERS.parse(words + ",", None)
            if set(gone).isdisjoint(known):
                await asker.say(
                    _("{words} is no trigger. `[p]ai trigger list` shows them.", words=code(words))
                )
            else:
                kept = [word for word in known if word not in gone]
                await _set(asker, SERVER_SETTINGS, "triggers", ",".join([*kept, ""]))

    @manager
    @Groups.ai_trigger.command(name="list")
    async def ai_trigger_list(self, ctx: commands.Context) -> None:
        """Show the keywords."""
        async with Asker(ctx) as asker:
            known = (await asker.core.settings.of(asker.server().id)).triggers
            text = f"{_TRIGGERS.kind.shown(known, 3000)}\n*{_(_TRIGGERS.help)}*"
            await asker.say(embed=card(_("Triggers"), text))

    @commands.is_owner()
    @Groups.ai_owner.command(name="set")
    @_setting_options
    @_setting_choices
    async def ai_owner_set(
        self, ctx: commands.Context, name: str, *, value: str | None = None
    ) -> None:
        """Change a bot-wide setting, or show it.

        Examples: `[p]ai owner set servers here`, `[p]ai owner set dms on`
        """
        await _set_typed(ctx, OWNER_SETTINGS, name, value)

    @commands.is_owner()
    @Groups.ai_owner.command(name="usage")
    @_days_option
    async def ai_owner_usage(self, ctx: commands.Context, days: Days = 7) -> None:
        """Show what DMs have used."""
        async with Asker(ctx) as asker:
            await asker.say(embed=await usage.report(asker, None, days))
