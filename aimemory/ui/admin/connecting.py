"""Connecting a model: test first, and save only what works."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from ...base.i18n import _
from ...base.reasons import Declined, Reason
from ...chat.probe import probe
from ...net.addresses import base_url, origin_of, url_candidates
from ...net.failures import Cause, ServiceError
from ...net.presets import preset_for
from ...settings import reach
from ...settings.attempts import Attempt
from ...settings.store import Connection, Slot
from ...wording import explain
from ...wording.markup import code
from ..asker import Asker
from ..screen import Field
from .changing import after_model_change, cost_warnings, member_of
from .waiting import testing

T = TypeVar("T")
GROUPS: dict[Slot, str] = {"main": "ai", "spontaneous": "ai spontaneous", "owner": "ai owner"}
_LIST_SECONDS = 15
_HOST_ROOM = 30  # a form's label holds 45 characters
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

    async def awaiting_key(self) -> list[tuple[Slot, Connection]]:
        """The endpoints that this person's next key may be for. With several, they must say."""
        user_id = self.asker.user.id
        attempts = self.asker.core.settings.attempts.meant_by(user_id, self.guild_id, self.slot)
        last = attempts[-1] if attempts else None
        if last and last.needs_key and (last.user_id, last.slot) == (user_id, self.slot):
            return [(last.slot, last.wanted)]
        current = await self.current()
        meant = [(self.slot, current)] if current else []
        meant += [(each.slot, each.wanted) for each in attempts]
        return list({(slot, each.url): (slot, each) for slot, each in meant}.values())

    async def _test(self, wanted: Connection, attempt: Callable[[Connection], Awaitable[T]]) -> T:
        asker, core = self.asker, self.asker.core
        base_url(wanted.url)  # what is no URL is not worth remembering
        is_owner = await core.bot.is_owner(asker.user)
        current = await self.current()
        if not is_owner and not (current and same_host(current.url, wanted.url)):
            command = f"{GROUPS[self.slot]} endpoint"
            reach.check_new_host(member_of(asker), await asker.settings(), command)
        held = replace(wanted, key="", trusted=wanted.trusted or is_owner)
        noted = Attempt(asker.user.id, self.guild_id, self.slot, held, needs_key=False)
        core.settings.attempts.add(noted)
        try:
            return await testing(asker, self._first_that_works(wanted, attempt))
        except ServiceError as error:
            core.settings.attempts.add(replace(noted, needs_key=error.cause is Cause.KEY))
            raise

    async def _first_that_works(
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
        return await self._test(
            wanted,
            lambda each: core.meter.models.list_models(
                core.settings.endpoint(each), timeout=_LIST_SECONDS
            ),
        )

    async def connect(self, wanted: Connection) -> str:
        """Raises, and changes nothing, unless the live test passes."""
        asker, core = self.asker, self.asker.core
        probed = await self._test(wanted, lambda each: probe(core, self.guild_id, each))
        tested = probed.connection
        await core.settings.connect(self.guild_id, self.slot, tested)
        for url in (wanted.url, tested.url):
            core.settings.attempts.drop(asker.user.id, self.guild_id, self.slot, url)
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


def host_label(url: str) -> str:
    """With its port. A long one keeps its end, which says whose it is."""
    host = _host(url)
    return host if len(host) <= _HOST_ROOM else "…" + host[1 - _HOST_ROOM :]


def _host(url: str) -> str:
    return origin_of(base_url(url)).partition("://")[2]


def key_field(url: str) -> Field:
    """The label names the host: a held endpoint may not be the one that the person has in mind."""
    label = _("API key for {host}", host=host_label(url))
    hint = _("Sent only to {host}, and never shown again", host=_host(url))
    return Field("key", label, most=1000, placeholder=hint, secret=True)


def same_host(url: str, other: str) -> bool:
    return origin_of(base_url(url)) == origin_of(base_url(other))


async def disconnect(asker: Asker, slot: Slot) -> None:
    guild_id = Target(asker, slot).guild_id
    await asker.core.settings.connect(guild_id, slot, None)
    asker.core.settings.attempts.drop(asker.user.id, guild_id, slot)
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
