"""What is asked of every request, and said in every response, whoever sent it."""

from __future__ import annotations

import ipaddress
from collections.abc import Hashable

from aiohttp import web
from cachetools import TTLCache
from yarl import URL

from ..base import clock

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Server": "aimemory",
}


def knows_host(request: web.BaseRequest, public: URL) -> bool:
    """A stranger's domain can be pointed at this machine. An IP address cannot be."""
    try:
        host = URL(f"//{request.headers.get('Host', '')}").raw_host or ""
        return host in (public.raw_host, "localhost") or bool(ipaddress.ip_address(host))
    except ValueError:
        return False


def is_from_elsewhere(request: web.BaseRequest) -> bool:
    """Whether the browser says that another site made it send this."""
    return request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")


class Allowance:
    """Requests a minute for each key. Keys are never addresses: behind a proxy, all share one."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._used: TTLCache[Hashable, list[int]] = TTLCache(10_000, 60, clock.now)

    def take(self, key: Hashable) -> bool:
        used = self._used.setdefault(key, [0])  # changed in place, so that the minute runs on
        used[0] += 1
        return used[0] <= self.per_minute
