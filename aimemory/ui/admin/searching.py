"""The dialog that sets up an outside search service, with a live test."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ...base.i18n import _
from ...base.reasons import SearchFailed
from ...net.addresses import base_url
from ...net.failures import ServiceError
from ...net.websearch import SearchService
from ...settings.store import Server
from ..asker import Asker, card
from ..screen import Builder, Field, Form, Screen, Style, opens, show
from .waiting import testing

Service = Literal["brave", "tavily", "searxng"]
_NAMES: dict[Service, str] = {"brave": "Brave", "tavily": "Tavily", "searxng": "SearXNG"}
_TEST_QUERY = "Discord"


async def switch_to(asker: Asker, name: Service, back: Builder | None) -> str | None:
    """Switch on a service that is set up and not in use; otherwise open its dialog."""
    guild, settings = asker.server(), await asker.settings()
    server = await asker.core.settings.stored(guild.id)
    ready = settings.searchurl if name == "searxng" else server.search_keys.get(name)
    if ready and settings.search != name:
        await asker.core.settings.choose(guild.id, search=name)
        return await _switched_on(asker, name)
    if name == "searxng":
        asker.app.awaiting_search_url.add(guild.id)
    await show(asker, lambda asker: _dialog(asker, name, back))
    return None


async def _dialog(asker: Asker, name: Service, back: Builder | None) -> Screen:
    async def finish(asker: Asker, done: str) -> None:
        await (show(asker, back, done) if back else asker.say(done))

    async def forget(asker: Asker) -> None:
        await finish(asker, await _drop_key(asker, name))

    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        if name == "searxng":
            await finish(asker, await set_url(asker, values["url"], switch_on=True))
        else:
            await finish(asker, await _set_key(asker, name, values["key"].strip()))

    title = _("Web search with {service}", service=_NAMES[name])
    hint = _("Sent only to {host}, and never shown again", host=_NAMES[name])
    field = Field("key", _("API key"), most=500, placeholder=hint, secret=True)
    step = _("Enter your API key, and I will test it.")
    if name == "searxng":
        url = (await asker.settings()).searchurl
        field = Field("url", _("The instance's URL"), url, placeholder="https://search.example.org")
        step = _(
            "Enter the URL of an instance that allows JSON, here or with `[p]ai set searchurl`."
        )
    privacy = _("The model writes each query from the conversation, so it can hold members' words.")
    screen = Screen(
        asker, asker.command, card(title, f"{_queries_go_to(name)} {privacy}\n\n{step}")
    )
    screen.button(
        _("Set up and test"), Form(title, asker.command, [field], submit).open, style=Style.primary
    )
    if name in (await asker.core.settings.stored(asker.guild_id)).search_keys:
        screen.button(_("Remove the key"), forget, style=Style.danger)
    if back:
        screen.button(_("Back"), opens(back))
    return screen


async def set_url(asker: Asker, typed: str, *, switch_on: bool = False) -> str:
    core, guild = asker.core, asker.server()
    try:
        url = base_url(typed).removesuffix("/search")
    except ServiceError as error:
        raise SearchFailed(error) from error
    unchanged = url == (await asker.settings()).searchurl
    trusted = await core.bot.is_owner(asker.user) or (
        unchanged and (await core.settings.stored(guild.id)).search_trusted
    )
    private = trusted or core.settings.allows_private(url)
    await _test(asker, SearchService("searxng", url=url, allow_private=private))
    switch_on = switch_on or guild.id in asker.app.awaiting_search_url
    values = {"searchurl": url, "search": "searxng"} if switch_on else {"searchurl": url}
    await core.settings.change(
        guild.id, lambda old: replace(old, chosen={**old.chosen, **values}, search_trusted=trusted)
    )
    asker.app.awaiting_search_url.discard(guild.id)
    if (await asker.settings()).search == "searxng":
        return await _switched_on(asker, "searxng")
    return _("That instance works. Switch it on with `[p]ai set search searxng`.")


async def drop_url(asker: Asker) -> str:
    await asker.core.settings.reset(asker.server().id, "searchurl")
    return _("Removed the instance's URL.") + await _switch_off(asker, "searxng")


async def _drop_key(asker: Asker, name: Service) -> str:
    def without_key(old: Server) -> Server:
        kept = {service: key for service, key in old.search_keys.items() if service != name}
        return replace(old, search_keys=kept)

    await asker.core.settings.change(asker.server().id, without_key)
    return _("Removed the key.") + await _switch_off(asker, name)


async def _switch_off(asker: Asker, name: Service) -> str:
    """Left on without its URL or key, every search would fail in silence."""
    if (await asker.settings()).search != name:
        return ""
    await asker.core.settings.reset(asker.server().id, "search")
    return " " + _("Web search is off.")


async def _set_key(asker: Asker, name: Service, key: str) -> str:
    def with_key(old: Server) -> Server:
        chosen = {**old.chosen, "search": name}
        return replace(old, chosen=chosen, search_keys={**old.search_keys, name: key})

    await _test(asker, SearchService(name, key))
    await asker.core.settings.change(asker.server().id, with_key)
    return await _switched_on(asker, name)


async def _test(asker: Asker, service: SearchService) -> None:
    try:
        await testing(asker, asker.core.web.search(service, _TEST_QUERY))
    except ServiceError as error:
        raise SearchFailed(error) from error


async def _switched_on(asker: Asker, name: Service) -> str:
    lines = [_("Web search is on.") + " " + _queries_go_to(name)]
    if not (await asker.settings()).directives:
        lines.append(_("⚠️ The model cannot ask for a search until `[p]ai set directives on`."))
    return "\n".join(lines)


def _queries_go_to(name: Service) -> str:
    return _("Search queries go to {service}.", service=_NAMES[name])
