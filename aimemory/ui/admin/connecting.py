"""Shows an endpoint, and what came of connecting one."""

from __future__ import annotations

from ...actions import endpoints
from ...actions.endpoints import Wanted
from ...base.i18n import _
from ...base.reasons import Declined, Reason
from ...net.addresses import base_url, origin_of
from ...settings.store import Slot
from ...wording import explain
from ...wording.markup import code
from ..asker import Asker
from ..screen import Field
from .changing import advised
from .waiting import testing

_HOST_ROOM = 30  # a form's label holds 45 characters


async def connect(asker: Asker, slot: Slot, wanted: Wanted) -> str:
    done = await testing(asker, endpoints.connect(asker, slot, wanted))
    lines = [_("Connected to {model} at {url}.", model=code(done.model), url=code(done.url))]
    if slot == "owner":
        lines.append(
            _("Choose who may spend it with `[p]ai owner set servers` and `[p]ai owner set dms`.")
        )
    elif slot == "main":
        lines.append(_("Mention me to talk."))
    elif slot == "fallback":
        lines.append(
            _(
                "It gets members' messages when the main model is down, out of quota, "
                "rate-limited or too slow. If it holds fewer tokens, say so with "
                "`[p]ai set fallbackcontextsize`."
            )
        )
    lines += map(advised, done.advice)
    if done.answered_nothing:
        lines.append(
            _(
                "The model answered the short test with no text. A reasoning model may need "
                "more room, and replies get up to `maxtokens`. If they stay empty, pick "
                "another model."
            )
        )
    if done.directives_off:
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


async def disconnect(asker: Asker, slot: Slot) -> None:
    await endpoints.disconnect(asker, slot)
    await asker.say(_("Removed that endpoint and its key.") + " " + await describe(asker, slot))


async def describe(asker: Asker, slot: Slot) -> str:
    current = await endpoints.in_use(asker, slot)
    if current and not current.url:
        return _("{model}, on the bot owner's default endpoint.", model=code(current.model))
    if current:
        key = _("with a key") if current.has_key else _("without a key")
        return _(
            "{model} at {url}, {key}.", model=code(current.model), url=code(current.url), key=key
        )
    if slot == "owner":
        return _("There is no default endpoint. Set one with `[p]ai owner endpoint <url> <model>`.")
    if slot == "fallback":
        return _("There is no fallback. Set one with `[p]ai fallback endpoint <url> <model>`.")
    if slot == "spontaneous":
        return _("Spontaneous messages use the main model.")
    return explain(Declined(Reason.NO_ENDPOINT))
