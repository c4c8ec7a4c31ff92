"""Shows an endpoint, and what came of connecting one."""

from __future__ import annotations

from ...actions import endpoints
from ...actions.endpoints import Wanted
from ...base.i18n import _
from ...net.addresses import base_url, origin_of
from ...settings.store import Slot
from ...wording.configuring import describe_connected, describe_endpoint
from ..asker import Asker
from ..screen import Field
from .waiting import testing

_HOST_ROOM = 30  # a form's label holds 45 characters


async def connect(asker: Asker, slot: Slot, wanted: Wanted) -> str:
    done = await testing(asker, endpoints.connect(asker, slot, wanted))
    return describe_connected(slot, done)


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
    return describe_endpoint(slot, await endpoints.in_use(asker, slot))
