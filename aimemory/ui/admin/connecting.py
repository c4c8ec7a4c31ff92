"""Connecting a model: test first, and save only what works."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ... import clock
from ...chat.probe import probe
from ...errors import Refusal
from ...i18n import _
from ...reasons import Declined, Reason
from ...services.addresses import host_of, url_candidates
from ...services.failures import Cause, ServiceError
from ...services.presets import PRESETS, preset_for
from ...settings.kinds import closest
from ...settings.store import Connection, Slot
from ...wording import explain
from ...wording.markup import code, did_you_mean
from ..asker import Asker
from ..screen import Field, Form, offer
from .changing import after_model_change, cost_warnings

T = TypeVar("T")
_GROUPS: dict[Slot, str] = {"main": "ai", "spontaneous": "ai spontaneous", "owner": "ai owner"}
_LIST_SECONDS = 15
# After this, `ai key` is for the working endpoint again, not for one that was given up.
_HOLD_SECONDS = 900
# Signs that the API may live under another path of the same server.
_WRONG_PATH = (Cause.NOT_AN_API, Cause.REDIRECT, Cause.MODEL)


@dataclass(frozen=True)
class Target:
    """The connection that somebody is changing."""

    asker: Asker
    slot: Slot

    @property
    def guild_id(self) -> int | None:
        return None if self.slot == "owner" else self.asker.server().id

    async def current(self) -> Connection | None:
        return await self.asker.core.settings.connection(self.guild_id, self.slot)

    async def candidates(self, wanted: Connection) -> list[Connection]:
        """The URLs to try. A stored key or trust carries over only to the very same URL."""
        settings = self.asker.core.settings
        stored = [await self.current()]
        if self.slot == "spontaneous":
            stored.append(await settings.connection(self.guild_id, "main"))
        trusted = wanted.trusted or await self.asker.core.bot.is_owner(self.asker.user)
        candidates: list[Connection] = []
        for url in url_candidates(wanted.url):
            same = [each for each in stored if each and each.url == url]
            keys = [wanted.key, *(each.key for each in same)]
            if self.slot == "owner":
                keys.append(await settings.owner_key(url))
            key = next(filter(None, keys), "")
            known = Connection(
                url, wanted.model, key, trusted or any(each.trusted for each in same)
            )
            candidates.insert(0 if same else len(candidates), known)
        return candidates

    async def first_that_works(
        self, wanted: Connection, attempt: Callable[[Connection], Awaitable[T]]
    ) -> T:
        errors: list[ServiceError] = []
        for candidate in await self.candidates(wanted):
            preset = preset_for(candidate.url)
            if preset and preset.needs_key and not candidate.key:
                raise ServiceError(Cause.KEY, sent=False)
            try:
                return await attempt(candidate)
            except ServiceError as error:
                if error.cause not in _WRONG_PATH:
                    raise
                errors.append(error)
        raise next((each for each in errors if each.cause is Cause.MODEL), errors[-1])

    async def models(self, wanted: Connection) -> list[str]:
        core = self.asker.core
        return await self.first_that_works(
            wanted,
            lambda each: core.meter.models.list_models(
                core.settings.endpoint(each), timeout=_LIST_SECONDS
            ),
        )

    async def connect(self, wanted: Connection) -> str:
        """Raises, and changes nothing, unless the live test passes."""
        asker, core = self.asker, self.asker.core
        await asker.defer()
        probed = await self.first_that_works(wanted, lambda each: probe(core, self.guild_id, each))
        tested = probed.connection
        await core.settings.connect(self.guild_id, self.slot, tested)
        asker.app.awaiting_key.pop((self.guild_id, self.slot), None)
        lines = [
            _("Connected to {model} at {url}.", model=code(tested.model), url=code(tested.url))
        ]
        if self.slot == "owner":
            lines.append(
                _(
                    "Choose who may spend it with `[p]ai owner set servers` and "
                    "`[p]ai owner set dms`."
                )
            )
        elif self.slot == "main":
            lines += [_("Mention me to talk."), *await after_model_change(asker)]
        else:
            lines += await cost_warnings(asker)
        if probed.empty:
            lines.append(
                _(
                    "The model answered the short test with no text. A reasoning model may need "
                    "more room, and replies get up to `maxtokens`. If they stay empty, pick "
                    "another model."
                )
            )
        chosen = (await core.settings.stored(self.guild_id)).chosen
        if not tested.directives and self.slot != "spontaneous" and "directives" not in chosen:
            lines.append(
                _(
                    "This model met a plain question with a directive alone, so `directives` is "
                    "off. That costs silence, reactions, outside search and use counts. "
                    "`[p]ai set directives on` overrides it."
                )
            )
        return "\n".join(lines)


async def set_endpoint(asker: Asker, slot: Slot, url: str | None, model: str | None) -> None:
    target = Target(asker, slot)
    if url is None:
        await asker.say(await describe(asker, slot))
    elif url.casefold() in ("off", "default"):
        await disconnect(asker, slot)
    elif model is None:
        usage = f"{_GROUPS[slot]} endpoint <url> <model>"
        await asker.say(
            _("Name the model too: `[p]{usage}`. `[p]ai setup` lists the models.", usage=usage)
        )
    else:
        preset = PRESETS.get(url.casefold())
        wanted = Connection(preset.url if preset else url, model.strip())
        try:
            await asker.say(await target.connect(wanted))
        except ServiceError as error:
            await _explain_failure(target, wanted, error)


async def _explain_failure(target: Target, wanted: Connection, error: ServiceError) -> None:
    asker = target.asker
    if error.cause is Cause.KEY:
        held = replace(wanted, trusted=await asker.core.bot.is_owner(asker.user))
        asker.app.awaiting_key[target.guild_id, target.slot] = held, clock.now()
        form = _key_form(target.slot, held)
        text = _("That endpoint needs a key. I hold its URL and model until you enter one.")
        await offer(asker, form.command, form.open, text, label=_("Enter key"))
        return
    text = explain(error)
    if error.cause is Cause.MODEL:
        with contextlib.suppress(Refusal):
            text += did_you_mean(closest(wanted.model, await target.models(wanted)))
    await asker.say(text + " " + _("Nothing changed."))


async def ask_for_key(asker: Asker, slot: Slot) -> None:
    target = Target(asker, slot)
    held, since = asker.app.awaiting_key.get((target.guild_id, slot), (None, 0.0))
    wanted = held if clock.now() - since < _HOLD_SECONDS else await target.current()
    if wanted is None:
        await asker.say(
            _("First name the endpoint: `[p]{group} endpoint <url> <model>`.", group=_GROUPS[slot])
        )
    else:
        await _key_form(slot, wanted).open(
            asker,
            _("The key for {url} goes into a form, never into the channel.", url=code(wanted.url)),
        )


def key_field(url: str) -> Field:
    """The label names the host: a held endpoint may not be the one that the person has in mind."""
    host = host_of(url_candidates(url)[0])
    label = _("API key for {host}", host=host)
    hint = _("Sent only to {host}, and never shown again", host=host)
    return Field("key", label, most=1000, placeholder=hint, secret=True)


def _key_form(slot: Slot, wanted: Connection) -> Form:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await asker.say(
            await Target(asker, slot).connect(replace(wanted, key=values["key"].strip()))
        )

    return Form(_("Enter key"), f"{_GROUPS[slot]} key", [key_field(wanted.url)], submit)


async def disconnect(asker: Asker, slot: Slot) -> None:
    guild_id = Target(asker, slot).guild_id
    await asker.core.settings.connect(guild_id, slot, None)
    asker.app.awaiting_key.pop((guild_id, slot), None)
    await asker.say(_("Removed that endpoint and its key.") + " " + await describe(asker, slot))


async def describe(asker: Asker, slot: Slot) -> str:
    target = Target(asker, slot)
    if current := await target.current():
        key = _("with a key") if current.key else _("without a key")
        return _(
            "{model} at {url}, {key}.", model=code(current.model), url=code(current.url), key=key
        )
    if slot == "owner":
        return _("There is no default endpoint. Set one with `[p]ai owner endpoint <url> <model>`.")
    if slot == "spontaneous":
        return _("Spontaneous messages use the main model.")
    if route := await asker.core.settings.route(target.guild_id):
        return _("{model}, on the bot owner's default endpoint.", model=code(route.endpoint.model))
    return explain(Declined(Reason.NO_ENDPOINT))
