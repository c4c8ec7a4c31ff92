"""Commands that show and change settings, and the usage report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from discord import app_commands
from redbot.core import commands

from ..base.i18n import _
from ..base.reasons import Declined, Reason
from ..conversation.channels import place_of
from ..settings import kinds, reach
from ..settings.declared import LISTS, OWNER_SETTINGS, SERVER_SETTINGS, Setting, find
from ..ui.admin import changing, controls, usage
from ..ui.admin.panel import panel
from ..ui.asker import Asker, card
from ..ui.memory.files import with_paste
from ..ui.screen import show
from ..usage.ledger import KEPT_DAYS
from ..wording.markup import code, did_you_mean
from . import options
from .errors import hide_typed_key
from .groups import Groups, ai, manager
from .options import Channel, ChannelList, MaybeChannel

Days = commands.Range[int, 1, KEPT_DAYS]

_setting_options = app_commands.describe(name="The setting", value="Its new value, or default")
_setting_choices = app_commands.autocomplete(
    name=options.setting_names, value=options.setting_values
)
_list_options = app_commands.describe(
    list="Which list", channel="The channel; without one, this one"
)
_LIST_USAGE = f"<{'|'.join(LISTS)}> [channels...]"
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
        await _set(asker, among, name, await with_paste(value, ctx.message))


async def _set_in_dm(asker: Asker, setting: Setting, value: str | None) -> None:
    if setting.name != "autoextract":
        raise Declined(Reason.SERVER_ONLY)
    people = asker.core.people
    if value is not None:
        await people.set_autoextract(asker.user.id, await setting.parse(value, None))
    shown = setting.kind.shown(people[asker.user.id].autoextract)
    await asker.say(_("`{name}` is {value}.", name=setting.name, value=shown))


def _channels(asker: Asker, typed: str | None) -> tuple[int, ...]:
    """The channels that were named, or this one."""
    member = changing.member_of(asker)
    if typed is None:
        return (place_of(asker.channel),)
    try:
        return kinds.Channels().named(typed, member)
    except kinds.Unfit as unfit:
        text = _(
            "{typed} is not a channel of this server that you can read. A thread follows its "
            "parent.",
            typed=code(typed),
        )
        raise commands.BadArgument(text + did_you_mean(unfit.suggestion)) from None


def _persona_channel(asker: Asker, typed: str) -> int:
    ids = _channels(asker, typed)
    if len(ids) > 1:
        raise commands.BadArgument(_("Name one channel at a time. Nothing changed."))
    reach.check_channels(changing.member_of(asker), "ai persona", ids)
    return ids[0]


async def _set_list(asker: Asker, name: str, ids: list[int]) -> str:
    # A deleted channel can no longer be named, so it leaves with the next change.
    existing = tuple(filter(asker.server().get_channel, dict.fromkeys(ids)))
    return await changing.change(asker, SERVER_SETTINGS[name], existing) or ""


async def _set_channel_persona(asker: Asker, channel_id: int, text: str) -> None:
    await asker.core.settings.change(
        asker.server().id,
        lambda old: replace(
            old,
            personas={
                id_: each for id_, each in {**old.personas, channel_id: text}.items() if each
            },
        ),
    )
    mention = f"<#{channel_id}>"
    done = _("Saved the persona for {channel}.", channel=mention)
    await asker.say(done if text else _("{channel} uses the server's persona.", channel=mention))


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
    @Groups.ai_channel.command(name="add", usage=_LIST_USAGE)
    @_list_options
    async def ai_channel_add(
        self, ctx: commands.Context, list: ChannelList, *, channel: MaybeChannel = None
    ) -> None:
        """Add a channel to a list.

        Example: `[p]ai channel add read #general`
        """
        async with Asker(ctx) as asker:
            ids = [*getattr(await asker.settings(), list), *_channels(asker, channel)]
            await asker.say(await _set_list(asker, list, ids))

    @manager
    @Groups.ai_channel.command(name="remove", usage=_LIST_USAGE)
    @_list_options
    async def ai_channel_remove(
        self, ctx: commands.Context, list: ChannelList, *, channel: MaybeChannel = None
    ) -> None:
        """Take a channel off a list."""
        async with Asker(ctx) as asker:
            named, listed = _channels(asker, channel), getattr(await asker.settings(), list)
            lines = [
                _("{channel} is not in that list.", channel=f"<#{id_}>")
                for id_ in named
                if id_ not in listed
            ]
            if len(lines) == len(named):
                lines.append(await changing.describe(asker, SERVER_SETTINGS[list]))
            else:
                kept = [id_ for id_ in listed if id_ not in named]
                lines.append(await _set_list(asker, list, kept))
            await asker.say("\n".join(lines))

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
            await _set(asker, SERVER_SETTINGS, "persona", await with_paste(text, ctx.message))

    @manager
    @Groups.ai_persona.command(name="channel")
    @app_commands.describe(channel="The channel", text="Who the bot is there")
    async def ai_persona_channel(
        self, ctx: commands.Context, channel: Channel, *, text: str
    ) -> None:
        """Set a persona for one channel, in place of the server's."""
        async with Asker(ctx, typed=text) as asker:
            channel_id = _persona_channel(asker, channel)
            persona = await _PERSONA.parse(await with_paste(text, ctx.message) or "", None)
            await _set_channel_persona(asker, channel_id, persona)

    @manager
    @Groups.ai_persona.command(name="show")
    @app_commands.describe(channel="A channel with its own persona")
    async def ai_persona_show(self, ctx: commands.Context, channel: MaybeChannel = None) -> None:
        """Show the persona of this channel, or of another."""
        async with Asker(ctx) as asker:
            personas = (await asker.core.settings.stored(asker.server().id)).personas
            place = _persona_channel(asker, channel) if channel else place_of(asker.channel)
            own = personas.get(place)
            title = _("Persona of that channel") if own else _("Persona of this server")
            text = own or (await asker.settings()).persona or _("not set")
            await asker.say(embed=card(title, text))

    @manager
    @Groups.ai_persona.command(name="reset")
    @app_commands.describe(channel="A channel with its own persona")
    async def ai_persona_reset(self, ctx: commands.Context, channel: MaybeChannel = None) -> None:
        """Remove the server's persona, or a channel's."""
        async with Asker(ctx) as asker:
            if channel:
                await _set_channel_persona(asker, _persona_channel(asker, channel), "")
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
