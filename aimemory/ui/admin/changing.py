"""Changing a setting, by command or by panel: check it, save it, and say what follows from it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import discord

from ...base.i18n import _
from ...base.reasons import Declined, Reason
from ...llm.model import supports_native_search
from ...settings import kinds, reach
from ...settings.declared import LISTS, OWNER, Setting, means_default
from ...usage.ledger import Bill
from ...wording import explain
from ...wording.markup import code
from ..asker import Asker
from ..screen import Builder
from . import searching
from .waiting import testing


def member_of(asker: Asker) -> discord.Member:
    if not isinstance(asker.user, discord.Member):
        raise Declined(Reason.SERVER_ONLY)
    return asker.user


async def value_of(asker: Asker, setting: Setting) -> Any:
    source = asker.core.settings.owner if setting.group == OWNER else await asker.settings()
    return getattr(source, setting.name)


async def describe(asker: Asker, setting: Setting) -> str:
    shown = setting.kind.shown(await value_of(asker, setting))
    return _("`{name}` is {value}.", name=setting.name, value=shown) + " " + _(setting.help)


async def change_typed(
    asker: Asker, setting: Setting, typed: str, back: Builder | None = None
) -> str | None:
    """What to tell the person, or None if a dialog has taken over, which then leads `back`."""
    value = await setting.parse(typed, member_of(asker) if asker.guild else None)
    explicit, notes = not means_default(typed), []
    # A select does not show a channel that the person cannot read, so they did not leave it out.
    if isinstance(setting.kind, kinds.Channels) and (value or not typed.strip()):
        listed = await value_of(asker, setting)
        unseen = [id_ for id_ in reach.unreadable(member_of(asker), listed) if id_ not in value]
        if unseen and len(value) + len(unseen) <= setting.kind.most:
            value, explicit = (*value, *unseen), True
            notes.append(_("Kept channels that you cannot read: {count}.", count=len(unseen)))
        elif unseen:
            notes.append(_("Removed channels that you cannot read: {count}.", count=len(unseen)))
    done = await change(asker, setting, value, explicit=explicit, back=back)
    return done and "\n".join([done, *notes])


async def change(
    asker: Asker,
    setting: Setting,
    value: Any,
    *,
    explicit: bool = True,
    back: Builder | None = None,
) -> str | None:
    settings, name = asker.core.settings, setting.name
    if setting.group != OWNER:
        reach.check_change(member_of(asker), await asker.settings(), name, value)
    if name == "search":
        asker.app.awaiting_search_url.discard(asker.server().id)
        if value not in ("off", "native"):
            return await searching.switch_to(asker, value, back)
    if name == "searchurl":
        return await (searching.set_url(asker, value) if value else searching.drop_url(asker))
    if name == "embeddingmodel" and value:
        await _test_embedder(asker, value, on_owner=setting.group == OWNER)
    if setting.group == OWNER:
        await settings.choose_for_owner(**{name: value})
    elif explicit:
        await settings.choose(asker.server().id, **{name: value})
    else:
        await settings.reset(asker.server().id, name)
    shown = setting.kind.shown(await value_of(asker, setting))
    done = _("`{name}` is now {value}.", name=name, value=shown)
    if name == "persona":
        done = _("Saved the persona.") if value else _("Removed the server's persona.")
    return "\n".join([done, *await _consequences(asker, name, value)])


async def _test_embedder(asker: Asker, model: str, *, on_owner: bool) -> None:
    core = asker.core
    guild_id = None if on_owner else asker.guild_id
    connection = await core.settings.connection(guild_id, "owner" if on_owner else "main")
    if connection is None:
        borrowed = not on_owner and await core.settings.route(guild_id)
        raise Declined(Reason.OWNERS_EMBEDDINGS if borrowed else Reason.NO_ENDPOINT)
    bill = Bill("test", guild_id, None, await core.settings.of(guild_id), on_owner=False)
    endpoint = core.settings.endpoint(replace(connection, model=model))
    await testing(asker, core.meter.embed(bill, endpoint, ["test"]))


async def after_model_change(asker: Asker) -> list[str]:
    settings = await asker.settings()
    names = ("dailycost", "search", "embeddingmodel")
    return [
        note for name in names for note in await _consequences(asker, name, getattr(settings, name))
    ]


async def cost_warnings(asker: Asker) -> list[str]:
    """Every model that the server pays for counts, not only the main one."""
    settings, guild_id = asker.core.settings, asker.guild_id
    if (await asker.settings()).dailycost is None:
        return []
    routes = (
        await settings.route(guild_id),
        await settings.route(guild_id, spontaneous=True),
        await settings.embedding_route(guild_id),
    )
    unknown = {
        code(route.endpoint.model): None
        for route in routes
        if route and not await asker.patiently(asker.core.meter.prices.knows(route.endpoint))
    }
    text = _(
        "⚠️ The price of {models} is unknown, so `dailycost` cannot be enforced for it. Use "
        "`dailycalls`.",
        models=", ".join(unknown),
    )
    return [text] if unknown else []


async def _consequences(asker: Asker, name: str, value: Any) -> list[str]:
    core, settings = asker.core, await asker.settings()
    route = await core.settings.route(asker.guild_id)
    if name == "dailycost":
        return await cost_warnings(asker)
    if not value:
        return [_("With an empty `chat` list I answer everywhere.")] if name == "chat" else []
    if name == "threads":
        return [_("⚠️ Memory may now reach people in a thread who cannot see its parent channel.")]
    if (
        value == "native"
        and name == "search"
        and not (route and supports_native_search(route.endpoint))
    ):
        return ["⚠️ " + explain(Declined(Reason.NO_NATIVE_SEARCH))]
    if name == "autoextract" and not settings.write:
        return [_("It works only in `write` channels. Add one with `[p]ai channel add write`.")]
    if name in ("dms", "servers") and core.settings.default_connection is None:
        return [
            _("There is no default endpoint. Set one with `[p]ai owner endpoint <url> <model>`.")
        ]
    if (
        name == "embeddingmodel"
        and asker.guild
        and core.library.exists(asker.guild.id, personal=False)
    ):
        asker.app.recaller.rebuild(await asker.workspace())
        return [_("Memories are sent to that model in the background, and recall works meanwhile.")]
    if name == "reviewchannel" and (channel := asker.server().get_channel(value[0])):
        mine = channel.permissions_for(channel.guild.me)
        if not (mine.send_messages and mine.embed_links):
            return [_("⚠️ I need the Send Messages and Embed Links permissions there.")]
        return [_("Everyone who can see that channel can read the proposals.")]
    if name in LISTS and name != "write" and settings.chat and set(value) - set(settings.chat):
        return [_("⚠️ I speak only in `chat` channels, and not all of these are in that list.")]
    return []
