"""Words for why the web panel cannot be reached."""

from __future__ import annotations

import errno
import os

from ..base.i18n import _
from ..settings.web_address import CannotListen, WebOff
from .explaining import explain


@explain.register(WebOff)
def _explain_off(refusal: WebOff) -> str:
    return _(
        "The web panel is off. The bot owner can switch it on with `[p]ai owner set webport 8470`."
    )


@explain.register(CannotListen)
def _explain_cannot_listen(refusal: CannotListen) -> str:
    if refusal.errno == errno.EADDRINUSE:
        return _(
            "Port {port} is in use by another program. The bot owner can choose another with "
            "`[p]ai owner set webport <port>`.",
            port=refusal.port,
        )
    return _(
        "The web panel cannot listen on `{host}`, port {port}: {cause}. The bot owner can change "
        "`webhost` or `webport` with `[p]ai owner set`.",
        host=refusal.host,
        port=refusal.port,
        cause=os.strerror(refusal.errno) if refusal.errno else _("no such address"),
    )
